// The phrase pairs that the evidence has for each span of a sentence (Germann 2014).
#pragma once

#include <vector>

#include "common/index_map.h"
#include "decoder/features.h"
#include "evidence/evidence.h"

namespace tilmach {

struct ExamplePhrase {
  Words words;
  std::vector<std::uint32_t> links;   // as the table has them, from the most similar example
  float count = 0;                    // in the table's terms, of learnt examples only
  float uses = 0;                     // by learnt examples
  float similarity = 0, recency = 0;  // the highest
  ReorderingScores orientations{};    // counts
};

struct SpanPhrases {
  std::vector<ExamplePhrase> phrases;
  float count = 0;  // of them all
  float uses = 0;   // of the source phrase by learnt examples, with a translation or without
};

class ExamplePhrases {
 public:
  explicit ExamplePhrases(const Evidence& evidence);

  // Null if no example has the span.
  const SpanPhrases* of(Span span) const {
    const std::uint32_t index = spans_.empty() ? IndexMap::kAbsent : indexes_.find(key(span));
    return index == IndexMap::kAbsent ? nullptr : &spans_[index];
  }

  // No span from `start` ends later.
  int reach(int start) const { return reaches_.empty() ? 0 : reaches_[start]; }

 private:
  class Extractor;

  static Key key(Span span) { return {pack(span.start, span.end)}; }
  SpanPhrases& at(Span span);

  IndexMap indexes_;
  std::vector<SpanPhrases> spans_;
  std::vector<int> reaches_;
};

}  // namespace tilmach
