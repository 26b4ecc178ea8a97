// Cube pruning (Huang and Chiang 2007): fills a stack from the cubes' best corners outward.
#pragma once

#include <algorithm>
#include <vector>

#include "decoder/search_space.h"

namespace tilmach {

template <std::size_t Window>
class CubePruning {
 public:
  using Space = SearchSpace<Window>;

  CubePruning(const Space& space, std::size_t pop_limit) : space_(space), pop_limit_(pop_limit) {}

  void fill(typename Space::Stack& stack, std::span<const typename Space::Cube> cubes) {
    heap_.clear();
    for (const auto& cube : cubes) heap_.push_back(score(cube, 0, 0));
    std::make_heap(heap_.begin(), heap_.end());
    for (std::size_t pops = 0; pops < pop_limit_ && !heap_.empty(); ++pops) {
      std::pop_heap(heap_.begin(), heap_.end());
      const Cell cell = heap_.back();
      heap_.pop_back();
      if (!stack.within_beam(cell.estimate)) return;
      const auto& cube = *cell.cube;
      space_.add(stack, cube, cube.hypotheses[cell.row], cube.options[cell.column], cell.extension);
      // Every cell has one predecessor, so none is queued twice.
      if (cell.column + 1 < cube.options.size()) push(score(cube, cell.row, cell.column + 1));
      if (cell.column == 0 && cell.row + 1 < cube.hypotheses.size()) {
        push(score(cube, cell.row + 1, 0));
      }
    }
  }

 private:
  struct Cell {
    float estimate;
    std::uint32_t row, column;
    typename Space::Extension extension;
    const typename Space::Cube* cube;

    bool operator<(const Cell& other) const { return estimate < other.estimate; }
  };

  Cell score(const typename Space::Cube& cube, std::uint32_t row, std::uint32_t column) const {
    const auto extension = space_.extend(cube, cube.hypotheses[row], cube.options[column]);
    return {extension.score + cube.future_cost, row, column, extension, &cube};
  }

  void push(const Cell& cell) {
    heap_.push_back(cell);
    std::push_heap(heap_.begin(), heap_.end());
  }

  const Space& space_;
  std::size_t pop_limit_;
  std::vector<Cell> heap_;
};

}  // namespace tilmach
