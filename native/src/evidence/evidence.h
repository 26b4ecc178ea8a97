// Sentence pairs that travel with a sentence, to help in translating it.
#pragma once

#include <vector>

#include "common/types.h"

namespace tilmach {

struct ExampleWeights {
  float similarity;  // of its source to the sentence, from 0 to 1
  float recency;     // from 0 to 1
  float count;       // how many of the table's occurrences it is worth; 0 if the table has it
};

struct Evidence {
  std::vector<WordId> sentence;  // its tokens, numbered as the examples' sources are
  Rows<WordId> sources, targets;
  Rows<Link> links;
  std::vector<ExampleWeights> weights;
  float trust = 0;                  // how far the learnt examples are to be followed, from 0 to 1
  std::vector<std::uint8_t> flags;  // of the words that follow the table's vocabulary

  void check(std::size_t sentence_length) const {
    if (weights.empty()) return;
    check_argument(sentence.size() == sentence_length && sources.size() == weights.size() &&
                       targets.size() == weights.size() && links.size() == weights.size(),
                   "the evidence's parts differ in size");
    for (std::size_t i = 0; i < weights.size(); ++i) {
      for (const Link& link : links[i]) {
        check_argument(link.source < sources[i].size() && link.target < targets[i].size(),
                       "a link is outside its example");
      }
    }
  }
};

}  // namespace tilmach
