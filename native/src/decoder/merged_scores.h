// Scores a phrase pair as if the table had been trained on the learnt examples too.
#pragma once

#include <array>
#include <bit>
#include <cmath>

#include "decoder/example_phrases.h"

namespace tilmach {

// The columns of a table that training built.
enum TableScore : std::size_t {
  kSourceGivenTarget,
  kLexicalSource,
  kTargetGivenSource,
  kLexicalTarget,
  kRarity,  // -1 / sqrt(count), which gives the table's counts back
  kTableScores,
};

using TableScores = std::array<float, kTableScores>;

inline float table_count(std::span<const float> scores) {
  return 1 / (scores[kRarity] * scores[kRarity]);
}

// The smoothed count of the side that is given.
inline float table_total(std::span<const float> scores, TableScore conditional) {
  return table_count(scores) / std::exp(scores[conditional]);
}

// `count` is the pair's own in the examples, and `span_count` that of all its source's pairs.
inline TableScores merged_scores(std::span<const float> scores, float count, float span_count) {
  const float sum = table_count(scores) + count;
  return {std::log(sum / (table_total(scores, kSourceGivenTarget) + count)), scores[kLexicalSource],
          std::log(sum / (table_total(scores, kTargetGivenSource) + span_count)),
          scores[kLexicalTarget], -1 / std::sqrt(sum)};
}

// For a pair that the table lacks. The totals are the table's, for its source and its target.
inline TableScores example_scores(const ExamplePhrase& phrase, int source_length, float span_count,
                                  float source_total, float target_total) {
  constexpr float kLinked = -2.0F, kUnlinked = -3.0F;  // typical lexical weights of a word
  std::uint32_t linked = 0;
  float of_target = 0;
  for (std::uint32_t links : phrase.links) {
    linked |= links;
    of_target += links ? kLinked : kUnlinked;
  }
  const int count_linked = std::popcount(linked);
  const float count = std::max(phrase.count, 1.F);
  return {std::log(count / (target_total + count)),
          count_linked * kLinked + (source_length - count_linked) * kUnlinked,
          std::log(count / (source_total + std::max(span_count, count))), of_target,
          -1 / std::sqrt(count)};
}

inline ReorderingScores example_reordering(const ExamplePhrase& phrase) {
  constexpr float kSmoothing = 0.5F;
  const auto& counts = phrase.orientations;
  const float total = counts[0] + counts[1] + counts[2] + kOrientations * kSmoothing;
  ReorderingScores scores;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    scores[i] = std::log((counts[i] + kSmoothing) / total);
  }
  return scores;
}

}  // namespace tilmach
