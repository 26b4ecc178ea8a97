// The hypotheses of all systems for one sentence, each with the weight of its vote.
#pragma once

#include <vector>

#include "common/types.h"

namespace tilmach {

// A word with a history: two tokens are the same word if they come from different source words.
struct BallotToken {
  WordId word;        // numbered within the sentence
  std::uint32_t pin;  // nonzero if the vote may not drop or repeat it; equal within one term
  std::int32_t zone;  // N if it opens zone N, and -N if it closes it; such a mark is pinned
  std::uint32_t
      content[2];  // a bit for each thing of the source that it translates, low half first

  std::uint64_t content_bits() const { return pack(content[1], content[0]); }
};

struct Ballot {
  std::vector<std::uint32_t> tokens;
  std::vector<WordId> words;
  std::uint32_t system;
  float posterior;  // within its system
};

struct Ballots {
  Ballots(std::span<const BallotToken> token_list, Ragged<std::uint32_t> hypotheses,
          std::span<const std::uint32_t> systems, std::span<const float> posteriors,
          std::span<const float> system_priors, std::size_t words)
      : tokens(token_list.begin(), token_list.end()),
        priors(system_priors.begin(), system_priors.end()),
        word_count(words) {
    check_argument(systems.size() == hypotheses.size() && posteriors.size() == hypotheses.size(),
                   "one system and posterior per hypothesis");
    for (const BallotToken& token : tokens) {
      check_argument(token.word < word_count, "word out of range");
    }
    for (std::size_t i = 0; i < hypotheses.size(); ++i) {
      check_argument(systems[i] < priors.size(), "system out of range");
      Ballot& ballot = all.emplace_back(
          Ballot{{hypotheses[i].begin(), hypotheses[i].end()}, {}, systems[i], posteriors[i]});
      ballot.words.reserve(ballot.tokens.size());
      for (std::uint32_t token : ballot.tokens) {
        check_argument(token < tokens.size(), "a hypothesis refers to a token that is not listed");
        ballot.words.push_back(tokens[token].word);
      }
    }
  }

  std::size_t system_count() const { return priors.size(); }
  float weight(const Ballot& ballot) const { return priors[ballot.system] * ballot.posterior; }

  std::vector<BallotToken> tokens;
  std::vector<float> priors;  // of each system; they sum to 1
  std::size_t word_count;
  std::vector<Ballot> all;
};

}  // namespace tilmach
