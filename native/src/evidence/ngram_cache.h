// Adapts a language model to the translations of a sentence's examples (Kuhn and De Mori 1990).
//
// The examples' weighted n-grams are smoothed as Witten and Bell do, down to the language model.
// So the result is a probability too, and repeating an example's words earns nothing.
#pragma once

#include <cmath>
#include <vector>

#include "common/ngram_model.h"
#include "common/ngram_trie.h"
#include "evidence/evidence.h"

namespace tilmach {

class NgramCache : public NgramTrie {
 public:
  explicit NgramCache(const Evidence& evidence);

  // Of the examples' weight, the part that the model was not trained on.
  float learnt_share() const { return learnt_share_; }

  Node sentence_start() const { return advance(kRoot, NgramModel::kSentenceStart); }

  // ln of the word's adapted probability over the language model's own. Moves the state on.
  float gain(Node& state, WordId word, float log_probability) const {
    if (size() == 1 || word == NgramModel::kSkipped) return 0;
    const Node found = advance(state, word);
    const float log_backoff = log_backoffs_[std::exchange(state, context(found))];
    if (found == kRoot) return log_backoff;
    return log_backoff + std::log(1 + shares_[found] * std::exp(-log_probability));
  }

 private:
  struct Count {
    float total = 0, highest = 0;
  };

  void count(const Evidence& evidence, std::size_t example, float weight,
             std::vector<Count>& counts);
  void estimate(const std::vector<Count>& counts);

  float learnt_share_ = 0;
  std::vector<float> log_backoffs_;  // ln of what a context leaves to the language model
  std::vector<float> shares_;        // what the examples give an n-gram, over that
};

}  // namespace tilmach
