// Minimum Bayes risk, in time linear in the ballots (DeNero, Chiang and Knight 2009).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "combiner/ngram_votes.h"

namespace tilmach {

// Each ballot's smoothed BLEU against the expected n-gram counts of all ballots.
inline std::vector<float> consensus_bleu(const Ballots& ballots, const NgramVotes& votes) {
  std::vector<float> expected(votes.size());
  for (NgramVotes::Node node = 0; node < votes.size(); ++node) {
    const auto counts = votes.expected_counts(node);
    expected[node] = std::inner_product(counts.begin(), counts.end(), ballots.priors.begin(), 0.F);
  }
  // The closing boundary counts as a word, so no length is 0.
  const float expected_length = expected[NgramVotes::kRoot];
  std::vector<float> scores, unused;
  for (const Ballot& ballot : ballots.all) {
    unused = expected;
    std::array<float, NgramVotes::kOrder> matches{}, totals{};
    auto last = votes.advance(NgramVotes::kRoot, NgramVotes::kBoundary);
    for (std::size_t i = 0; i <= ballot.words.size(); ++i) {
      last = votes.advance(last, i < ballot.words.size() ? ballot.words[i] : NgramVotes::kBoundary);
      for (auto node = last; node != NgramVotes::kRoot; node = votes.suffix(node)) {
        const float match = std::min(1.F, unused[node]);
        unused[node] -= match;
        matches[votes.order(node) - 1] += match;
        totals[votes.order(node) - 1] += 1;
      }
    }
    float log_bleu = std::min(0.F, 1 - expected_length / totals[0]);
    for (std::size_t n = 0; n < NgramVotes::kOrder; ++n) {
      log_bleu += std::log((matches[n] + 1) / (totals[n] + 1)) / NgramVotes::kOrder;
    }
    scores.push_back(std::exp(log_bleu));
  }
  return scores;
}

}  // namespace tilmach
