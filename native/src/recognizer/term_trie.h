// Follows a text through the terms that it may be spelling (Aho and Corasick, 1975).
//
// A search needs its reward early, or a term's first letters fall out of the beam. So each letter
// of a possible term is credited at once, and the credit is taken back if the term is not finished.
#pragma once

#include <vector>

#include "common/index_map.h"

namespace tilmach {

class TermTrie {
 public:
  using State = std::uint32_t;
  static constexpr State kRoot = 0;

  // Each term begins with the space before it, which earns nothing.
  explicit TermTrie(const std::vector<std::vector<WordId>>& terms) : nodes_(1) {
    // Level by level, so that a node's fallback exists before it does.
    std::vector<std::pair<Words, State>> growing;
    for (const auto& term : terms) growing.emplace_back(term, kRoot);
    for (int depth = 0;; ++depth) {
      std::erase_if(growing, [](const auto& each) { return each.first.empty(); });
      if (growing.empty()) break;
      for (auto& [rest, state] : growing) {
        const State fallback = state == kRoot ? kRoot : follow(nodes_[state].fallback, rest[0]);
        const auto [child, is_new] = children_.emplace({state, rest[0]}, nodes_.size());
        if (is_new) nodes_.push_back({fallback, depth, nodes_[state].earned});
        rest = rest.subspan(1);
        if (rest.empty()) nodes_[child].earned = depth;
        state = child;
      }
    }
  }

  // Moves the state on, and returns the change in the number of letters credited.
  int advance(State& state, WordId letter) const {
    const State before = std::exchange(state, follow(state, letter));
    const bool goes_on = nodes_[state].letters == nodes_[before].letters + 1;
    return goes_on ? 1 : nodes_[state].letters - unearned(before);
  }

  // The credit for letters that no finished term covers.
  int unearned(State state) const { return nodes_[state].letters - nodes_[state].earned; }

 private:
  struct Node {
    State fallback = kRoot;  // the longest proper suffix that also begins a term
    int letters = 0;
    int earned = 0;  // the letters of the longest term that ends on the way here
  };

  State follow(State state, WordId letter) const {
    for (;; state = nodes_[state].fallback) {
      const State child = children_.find({state, letter});
      if (child != IndexMap::kAbsent) return child;
      if (state == kRoot) return kRoot;
    }
  }

  std::vector<Node> nodes_;
  IndexMap children_;
};

}  // namespace tilmach
