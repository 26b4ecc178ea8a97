// Rewards the n-grams of the evidence's translations (Bertoldi et al. 2014).
#pragma once

#include <algorithm>
#include <array>

#include "common/ngram_model.h"
#include "common/ngram_trie.h"
#include "decoder/evidence.h"
#include "decoder/features.h"

namespace tilmach {

class NgramCache : public NgramTrie {
 public:
  // The features from kNearShortNgrams on, for an n-gram with its suffixes.
  using Scores = std::array<float, kNearPhrase - kNearShortNgrams>;

  NgramCache(const Evidence& evidence, std::span<const float> weights) {
    std::vector<float> nearness(1), learnt(1);
    for (std::size_t example = 0; example < evidence.weights.size(); ++example) {
      const auto [similarity, recency, count] = evidence.weights[example];
      nearness_ = std::max(nearness_, similarity * similarity);
      learnt_ += count > 0;
      const Words words = evidence.targets[example];
      const std::vector<bool> differs = differing_words(evidence, example);
      int run = 1;  // of the last words that do not differ
      Node node = insert(kRoot, NgramModel::kSentenceStart);
      for (std::size_t i = 0; i <= words.size(); ++i) {
        node = insert(context(node), i < words.size() ? words[i] : NgramModel::kSentenceEnd);
        run = i < words.size() && differs[i] ? 0 : run + 1;
        nearness.resize(size());
        learnt.resize(size());
        for (Node part = node; part != kRoot; part = suffix(part)) {
          if (static_cast<int>(order(part)) <= run)
            nearness[part] = std::max(nearness[part], similarity * similarity);
          learnt[part] += count > 0;
        }
      }
    }
    scores_.resize(size());
    weighted_.resize(size());
    for (Node node = 1; node < size(); ++node) {
      Scores& scores = scores_[node] = scores_[suffix(node)];
      const bool is_long = order(node) > kOrder / 2;
      scores[(is_long ? kNearLongNgrams : kNearShortNgrams) - kNearShortNgrams] += nearness[node];
      // One correction counts for half as much as many.
      scores[(is_long ? kLearntLongNgrams : kLearntShortNgrams) - kNearShortNgrams] +=
          evidence.trust * learnt[node] / (learnt[node] + 1);
      for (std::size_t i = 0; i < scores.size(); ++i) {
        weighted_[node] += weights[kNearShortNgrams + i] * scores[i];
      }
    }
  }

  bool empty() const { return size() == 1; }
  float nearness() const { return nearness_; }
  float learnt_share() const { return learnt_ / (learnt_ + kManyExamples); }
  const Scores& scores(Node node) const { return scores_[node]; }
  float weighted(Node node) const { return weighted_[node]; }

  // As `advance`, but a word that is not written changes nothing and earns nothing.
  Node follow(Node& state, WordId word) const {
    if (word == NgramModel::kSkipped) return kRoot;
    const Node found = advance(state, word);
    state = context(found);
    return found;
  }

 private:
  static constexpr float kManyExamples = 8;

  // Marks an example's target words that translate only what the sentence lacks.
  static std::vector<bool> differing_words(const Evidence& evidence, std::size_t example) {
    const auto is_shared = [&](const Link& link) {
      return std::ranges::count(evidence.sentence, evidence.sources[example][link.source]) > 0;
    };
    std::vector<bool> differs(evidence.targets[example].size());
    for (const Link& link : evidence.links[example]) differs[link.target] = true;
    for (const Link& link : evidence.links[example]) {
      if (is_shared(link)) differs[link.target] = false;
    }
    return differs;
  }

  float nearness_ = 0, learnt_ = 0;
  std::vector<Scores> scores_;
  std::vector<float> weighted_;
};

}  // namespace tilmach
