#include "common/ngram_model.h"

namespace tilmach {

NgramModel::NgramModel(std::span<const NgramTransition> unigrams,
                       std::span<const NgramContext> contexts,
                       std::span<const NgramTransition> table)
    : unigrams_(unigrams), contexts_(contexts), table_(table) {
  check_model(unigrams.size() > kSentenceEnd && !contexts.empty(), "n-gram model is empty");
}

float NgramModel::score_sentence(Words words) const {
  LmState state = sentence_start();
  float total = 0;
  for (WordId word : words) total += advance(state, word);
  return total + advance(state, kSentenceEnd);
}

float NgramModel::score_phrase(Words words) const {
  LmState state = kNoContext;
  float total = 0;
  for (WordId word : words) total += advance(state, word);
  return total;
}

std::vector<WordId> NgramModel::best_successors() const {
  std::vector<WordId> words(contexts_.size(), kSentenceEnd);
  std::vector<float> best(contexts_.size(), kImpossible);
  for (const NgramTransition& ngram : table_) {
    if (ngram.context == kNoContext) continue;
    check_model(ngram.context < best.size(), "n-gram state out of range");
    if (ngram.log_probability > best[ngram.context]) {
      best[ngram.context] = ngram.log_probability;
      words[ngram.context] = ngram.word;
    }
  }
  return words;
}

void hash_transitions(std::span<const NgramTransition> transitions,
                      std::span<NgramContext> contexts, std::span<NgramTransition> table) {
  check_argument(transitions.size() < table.size(), "the table needs a spare bucket");
  for (const NgramTransition& transition : transitions) {
    check_argument(transition.context < contexts.size(), "context out of range");
    contexts[transition.context].successors |= NgramModel::successor_bit(transition.word);
    std::size_t at = NgramModel::home_bucket(transition.context, transition.word, table.size());
    while (table[at].context != NgramModel::kNoContext) at = (at + 1) % table.size();
    table[at] = transition;
  }
}

}  // namespace tilmach
