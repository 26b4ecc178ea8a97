// Sentence pairs that travel with a sentence, to help in translating it.
#pragma once

#include <algorithm>
#include <vector>

#include "common/types.h"

namespace tilmach {

struct ExampleWeights {
  float similarity;  // of its source to the sentence, from 0 to 1
  float recency;     // from 0 to 1
  float count;       // how many of the table's occurrences it is worth; 0 if the table has it
};

// A word that the user translates otherwise than training does.
struct UserChoice {
  int position;  // of its first token
  std::vector<WordId> chosen, usual;
  float firmness;  // from 0 to 1
};

inline bool contains(Words whole, Words part) { return !std::ranges::search(whole, part).empty(); }

struct Evidence {
  std::vector<WordId> sentence;  // its tokens, numbered as the examples' sources are
  Rows<WordId> sources, targets;
  Rows<Link> links;
  std::vector<ExampleWeights> weights;
  float trust = 0;                  // how far the learnt examples are to be followed, from 0 to 1
  std::vector<std::uint8_t> flags;  // of the words that follow the table's vocabulary
  std::vector<UserChoice> choices;

  void check(std::size_t sentence_length) const {
    for (const UserChoice& choice : choices) {
      check_argument(0 <= choice.position && choice.position < static_cast<int>(sentence_length) &&
                         !choice.chosen.empty() && 0 <= choice.firmness && choice.firmness <= 1,
                     "a choice is empty or out of range");
    }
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
