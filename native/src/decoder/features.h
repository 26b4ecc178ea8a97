// The features of the phrase-based model: their order, and those that depend on context.
#pragma once

#include <cstdlib>
#include <vector>

#include "decoder/phrase_table.h"

namespace tilmach {

// Indexes into a vector of feature values or weights. Translation scores come last because
// their number depends on the table.
enum Feature : std::size_t {
  kUnknownWord,
  kWordPenalty,
  kPhrasePenalty,
  kDistortion,
  kLanguageModel,
  kReorderingBackward,
  kReorderingForward = kReorderingBackward + kOrientations,
  kTranslation = kReorderingForward + kOrientations,
};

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
