// The features of the phrase-based model: their order, and those that depend on context.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "decoder/phrase_table.h"

namespace tilmach {

// Indexes into a vector of feature values or weights. Translation scores come last, and then the
// features of senses, because their numbers depend on the model.
enum Feature : std::size_t {
  kUnknownWord,
  kWordPenalty,
  kPhrasePenalty,
  kDistortion,
  kLanguageModel,
  kReorderingBackward,
  kReorderingForward = kReorderingBackward + kOrientations,
  kOmission = kReorderingForward + kOrientations,  // minus the importance of unlinked source words
  kShortfall,      // minus the tokens that a phrase lacks of its source words' fertility
  kLostNegation,   // -1 for a phrase that negates in the source only
  kAddedNegation,  // -1 for a phrase that negates, in a sentence that does not
  // What the evidence adds to the language model's score, shared out between its two kinds.
  kNearNgrams,
  kLearntNgrams,
  // Of phrases that the evidence has. The first two count the joints between source tokens, by the
  // example's similarity, so that a near match is kept in long pieces. The others count the tokens.
  kNearPhrase,
  kLearntNearPhrase,
  kLearntPhrase,
  kRecentPhrase,
  // -1 for such a phrase that the table lacks.
  kNearNewPhrase,
  kLearntNewPhrase,
  kDictionaryNewPhrase,  // the same for a dictionary's
  kOverruledChoice,  // minus how far a phrase goes against the user's or the table's firm choices
  kTranslation,
};

// The name of each feature before the translation scores. Models store their weights by name.
inline std::vector<std::string> decoder_feature_names() {
  std::vector<std::string> names(kTranslation);
  names[kUnknownWord] = "unknown_word";
  names[kWordPenalty] = "word_penalty";
  names[kPhrasePenalty] = "phrase_penalty";
  names[kDistortion] = "distortion";
  names[kLanguageModel] = "language_model";
  names[kOmission] = "omission";
  names[kShortfall] = "shortfall";
  names[kLostNegation] = "lost_negation";
  names[kAddedNegation] = "added_negation";
  names[kNearNgrams] = "evidence_near_ngrams";
  names[kLearntNgrams] = "evidence_learnt_ngrams";
  names[kNearPhrase] = "evidence_near_phrase";
  names[kLearntNearPhrase] = "evidence_learnt_near_phrase";
  names[kLearntPhrase] = "evidence_learnt_phrase";
  names[kRecentPhrase] = "evidence_learnt_recent_phrase";
  names[kNearNewPhrase] = "evidence_near_new_phrase";
  names[kLearntNewPhrase] = "evidence_learnt_new_phrase";
  names[kDictionaryNewPhrase] = "dictionary_new_phrase";
  names[kOverruledChoice] = "evidence_overruled_choice";
  const std::array<std::string, kOrientations> turns = {"monotone", "swap", "discontinuous"};
  for (std::size_t i = 0; i < kOrientations; ++i) {
    names[kReorderingBackward + i] = "reordering_previous_" + turns[i];
    names[kReorderingForward + i] = "reordering_next_" + turns[i];
  }
  return names;
}

inline constexpr float kUnknownWordScore = -100;

// Source positions from `start` up to, but not including, `end`.
struct Span {
  int start = 0, end = 0;
};

// The sentence starts with the empty span at 0.
inline int jump(Span previous, int start) { return std::abs(start - previous.end); }

inline Orientation orientation(Span previous, Span current) {
  if (current.start == previous.end) return kMonotone;
  return current.end == previous.start ? kSwap : kDiscontinuous;
}

}  // namespace tilmach
