// How often each system expects each n-gram to occur in the translation.
#pragma once

#include <vector>

#include "combiner/ballots.h"
#include "common/ngram_trie.h"

namespace tilmach {

class NgramVotes : public NgramTrie {
 public:
  static constexpr std::size_t kOrder = 4;
  static constexpr WordId kBoundary = ~0U;  // stands before and after every sentence

  explicit NgramVotes(const Ballots& ballots);

  std::span<const float> expected_counts(Node node) const {
    return std::span(counts_).subspan(node * systems_, systems_);
  }

 private:
  std::size_t systems_;
  std::vector<float> counts_;
};

}  // namespace tilmach
