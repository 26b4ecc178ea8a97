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
  using Cube = typename Space::Cube;

  CubePruning(const Space& space, std::size_t pop_limit) : space_(space), pop_limit_(pop_limit) {}

  void fill(typename Space::Stack& stack, std::span<const Cube> cubes) {
    seed(cubes);
    for (std::size_t pops = 0; pops < pop_limit_ && !heap_.empty(); ++pops) {
      if (!stack.within_beam(heap_[0].estimate)) return;
      const std::uint32_t index = heap_[0].cell;
      const auto [cube, row, column, extension] = cells_[index];
      space_.add(stack, *cube, cube->hypotheses[row], cube->options[column], extension);
      // Every cell has one predecessor, so none is queued twice.
      if (column + 1 < cube->options.size()) {
        replace_top(score(index, *cube, row, column + 1));
      } else {
        std::pop_heap(heap_.begin(), heap_.end());
        heap_.pop_back();
      }
      if (column == 0 && row + 1 < cube->hypotheses.size()) {
        heap_.push_back(score(new_cell(), *cube, row + 1, 0));
        std::push_heap(heap_.begin(), heap_.end());
      }
    }
  }

 private:
  static constexpr std::size_t kPopsPerCorner = 4, kFewestCorners = 30;
  static constexpr std::size_t kPrefetchDistance = 8;

  struct Cell {
    const Cube* cube;
    std::uint32_t row, column;
    typename Space::Extension extension;
  };

  struct Queued {
    float estimate;
    std::uint32_t cell;

    bool operator<(const Queued& other) const { return estimate < other.estimate; }
  };

  // Scores the corners. Most of them would never be popped, so an estimate that needs no n-gram
  // lookup first chooses among them.
  void seed(std::span<const Cube> cubes) {
    heap_.clear();
    for (std::uint32_t i = 0; i < cubes.size(); ++i) {
      heap_.push_back({space_.estimate_corner(cubes[i]), i});
    }
    const std::size_t limit = std::max(pop_limit_ / kPopsPerCorner, kFewestCorners);
    if (heap_.size() > limit) {
      std::nth_element(heap_.begin(), heap_.end() - limit, heap_.end());
      heap_.erase(heap_.begin(), heap_.end() - limit);
    }
    cells_.resize(heap_.size());
    for (std::uint32_t i = 0; i < heap_.size(); ++i) {
      if (i + kPrefetchDistance < heap_.size()) {
        space_.prefetch(cubes[heap_[i + kPrefetchDistance].cell], 0, 0);
      }
      heap_[i] = score(i, cubes[heap_[i].cell], 0, 0);
    }
    std::make_heap(heap_.begin(), heap_.end());
  }

  std::uint32_t new_cell() {
    cells_.emplace_back();
    return static_cast<std::uint32_t>(cells_.size() - 1);
  }

  Queued score(std::uint32_t index, const Cube& cube, std::uint32_t row, std::uint32_t column) {
    if (column + 1 < cube.options.size()) space_.prefetch(cube, row, column + 1);
    const auto extension = space_.extend(cube, cube.hypotheses[row], cube.options[column]);
    cells_[index] = {&cube, row, column, extension};
    return {extension.score + cube.future_cost, index};
  }

  // Half the work of a pop and a push.
  void replace_top(Queued item) {
    std::size_t hole = 0;
    for (std::size_t child = 1; child < heap_.size(); child = 2 * hole + 1) {
      child += child + 1 < heap_.size() && heap_[child] < heap_[child + 1];
      if (!(item < heap_[child])) break;
      heap_[hole] = heap_[child];
      hole = child;
    }
    heap_[hole] = item;
  }

  const Space& space_;
  std::size_t pop_limit_;
  std::vector<Cell> cells_;
  std::vector<Queued> heap_;
};

}  // namespace tilmach
