// Log-linear beam search over all the confusion networks of one sentence.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "combiner/confusion_network.h"
#include "combiner/ngram_votes.h"
#include "common/deadline.h"
#include "common/ngram_model.h"
#include "evidence/ngram_cache.h"

namespace tilmach {

// Indexes into a vector of feature values or weights. After the language models, each system has a
// block.
enum NetworkFeature : std::size_t {
  kLogConfidence,
  kEmptyArcs,
  kWords,
  kLetters,  // this and the next three are the sums of the words' WordScores
  kLexicalTargetGivenSource,
  kLexicalSourceGivenTarget,
  kUnsupportedWords,
  kCoverage,       // the importance of the source words that the path translates
  kKeptNegation,   // 1 if both the source and the path negate
  kAddedNegation,  // 1 if only the path does
  kFirstLanguageModel,
};

// Offsets within a system's block.
enum SystemFeature : std::size_t {
  kBackbone,    // 1 if the system gave the word order
  kSlotVotes,   // its posteriors for the chosen arcs
  kNgramVotes,  // its posteriors for the path's n-grams, for n from 1
  kFeaturesPerSystem = kNgramVotes + NgramVotes::kOrder,
};

// The name of each feature, given those of the language models and the systems.
std::vector<std::string> network_feature_names(const std::vector<std::string>& lms,
                                               const std::vector<std::string>& systems);

// A language model, with its number for each of the sentence's words.
struct SentenceLm {
  const NgramModel* model;
  std::vector<WordId> words;
  // What it reads in place of a term. The number of such a word is kFirstPhrase plus an index here.
  std::vector<std::vector<WordId>> phrases = {};

  static constexpr WordId kFirstPhrase = 1U << 31;

  float advance(LmState& state, WordId id) const {
    if (id < kFirstPhrase || id == NgramModel::kSkipped) [[likely]] {
      return model->advance(state, id);
    }
    float total = 0;
    for (WordId word : phrases.at(id - kFirstPhrase)) total += model->advance(state, word);
    return total;
  }
};

// The evidence's n-grams, with their number for each of the sentence's words.
struct SentenceCache {
  NgramCache ngrams;
  std::vector<WordId> words;
};

inline constexpr std::size_t kMostLms = 2;

// The feature values that a word has wherever it stands.
using WordScores = std::array<float, kCoverage - kLetters>;

// The lower bits of a token's content stand for source words, and the top two for negation.
inline constexpr int kKeptNegationBit = 62, kAddedNegationBit = 63;

struct NetworkSearchOptions {
  // Hypotheses kept after each slot.
  std::size_t stack_size = 30;
  // Hypotheses this far below the best are dropped.
  float beam_threshold = -11.512925F;
};

struct NetworkPath {
  std::uint32_t network;
  std::vector<std::uint32_t> arcs;                     // the index of the arc taken in each slot
  std::vector<std::pair<std::uint32_t, float>> words;  // their tokens, with their confidence
  std::vector<float> features;
  float score;
};

// Returns the best paths with distinct words. `importances` has one for each bit in use.
std::vector<NetworkPath> search_networks(
    const std::vector<const ConfusionNetwork*>& networks, const NgramVotes& votes,
    const std::vector<SentenceLm>& lms, const SentenceCache& cache,
    const std::vector<WordScores>& word_scores, const std::vector<float>& importances,
    const std::vector<float>& weights, const NetworkSearchOptions& options, std::size_t nbest_size,
    const Deadline& deadline);

}  // namespace tilmach
