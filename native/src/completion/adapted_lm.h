// The n-gram model as one sentence's completion reads it: adapted to the sentence's examples.
#pragma once

#include <vector>

#include "decoder/translation_options.h"

namespace tilmach {

// A symbol is a word's number or, from kFirstFixed on, a text that must be written as it is.
using Symbol = std::uint32_t;
inline constexpr Symbol kFirstFixed = 1U << 30;

class AdaptedLm {
 public:
  // `stand_ins` has the words that the model reads for each fixed text.
  AdaptedLm(const NgramModel& lm, const Evidence& evidence,
            std::vector<std::vector<WordId>> stand_ins)
      : lm_(lm), cache_(evidence), stand_ins_(std::move(stand_ins)) {}

  TargetState sentence_start() const { return {lm_.sentence_start(), cache_.sentence_start()}; }

  TargetScores advance(TargetState& state, Symbol symbol) const {
    if (symbol < kFirstFixed) return advance_word(state, symbol);
    TargetScores scores;
    for (WordId word : stand_ins_.at(symbol - kFirstFixed)) scores += advance_word(state, word);
    return scores;
  }

  const NgramModel& model() const { return lm_; }

 private:
  TargetScores advance_word(TargetState& state, WordId word) const {
    const float log_probability = lm_.advance(state.lm, word);
    return {log_probability, cache_.gain(state.cached, word, log_probability)};
  }

  const NgramModel& lm_;
  NgramCache cache_;
  std::vector<std::vector<WordId>> stand_ins_;
};

}  // namespace tilmach
