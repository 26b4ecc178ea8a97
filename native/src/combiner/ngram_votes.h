// How often each system expects each n-gram to occur in the translation.
#pragma once

#include <vector>

#include "combiner/ballots.h"
#include "common/index_map.h"

namespace tilmach {

// A trie of the ballots' n-grams with suffix links, so that a search can follow it as an automaton.
class NgramVotes {
 public:
  using Node = std::uint32_t;
  static constexpr Node kRoot = 0;
  static constexpr std::size_t kOrder = 4;
  static constexpr WordId kBoundary = ~0U;  // stands before and after every sentence

  explicit NgramVotes(const Ballots& ballots);

  std::size_t size() const { return nodes_.size(); }
  std::size_t order(Node node) const { return nodes_[node].order; }
  Node suffix(Node node) const { return nodes_[node].suffix; }  // always a lower number

  std::span<const float> expected_counts(Node node) const {
    return std::span(counts_).subspan(node * systems_, systems_);
  }

  // The longest listed n-gram that ends with `word`, given that for the word before.
  Node advance(Node node, WordId word) const {
    for (node = context(node);; node = suffix(node)) {
      const Node child = children_.find({pack(node, word)});
      if (child != IndexMap::kAbsent) return child;
      if (node == kRoot) return kRoot;
    }
  }

  // The part of an n-gram that later words can still extend.
  Node context(Node node) const { return order(node) == kOrder ? suffix(node) : node; }

 private:
  struct NodeInfo {
    Node suffix;
    std::uint32_t order;
  };

  Node insert(Node prefix, WordId word);

  std::size_t systems_;
  IndexMap children_;
  std::vector<NodeInfo> nodes_ = {{kRoot, 0}};
  std::vector<float> counts_;
};

}  // namespace tilmach
