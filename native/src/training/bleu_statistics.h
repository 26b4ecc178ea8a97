// BLEU's clipped n-gram matches, for the many hypotheses that tuning compares.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "common/index_map.h"

namespace tilmach {

inline constexpr std::size_t kBleuOrder = 4;
using NgramMatches = std::array<std::uint32_t, kBleuOrder>;

inline std::vector<NgramMatches> ngram_matches(Ragged<WordId> hypotheses, Words reference) {
  // The reference's n-grams as a trie; node 0 is the root.
  IndexMap children;
  std::vector<int> counts = {0};
  for (std::size_t start = 0; start < reference.size(); ++start) {
    std::uint32_t node = 0;
    for (WordId word : reference.subspan(start, std::min(kBleuOrder, reference.size() - start))) {
      const auto [child, is_new] = children.emplace({pack(node, word)}, counts.size());
      if (is_new) counts.push_back(0);
      ++counts[node = child];
    }
  }
  std::vector<NgramMatches> matches(hypotheses.size());
  std::vector<int> unused;
  for (std::size_t h = 0; h < hypotheses.size(); ++h) {
    const Words words = hypotheses[h];
    unused = counts;
    for (std::size_t start = 0; start < words.size(); ++start) {
      std::uint32_t node = 0;
      for (std::size_t n = 0; n < kBleuOrder && start + n < words.size(); ++n) {
        node = children.find({pack(node, words[start + n])});
        if (node == IndexMap::kAbsent) break;
        if (unused[node]-- > 0) ++matches[h][n];
      }
    }
  }
  return matches;
}

}  // namespace tilmach
