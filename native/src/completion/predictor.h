// Mixes what each alignment and the n-gram model say of the token that follows a prefix.
#pragma once

#include <optional>
#include <vector>

#include "completion/prefix_alignment.h"

namespace tilmach {

// A source and its phrases: a system's options, or a known translation a token at a time.
struct PhraseSource {
  std::vector<Phrase> phrases;
  std::vector<SourcePosition> positions;
  float weight;  // its share of the prediction
  AlignmentOptions options;
  std::optional<AlignmentOptions> finishing;  // if sentences are to be finished with it
};

// All that is known after some tokens. It never changes, so any prefix of it can be gone on from.
struct PrefixState {
  TargetState target;
  std::vector<PrefixAlignment::Beam> beams;
};

struct Candidate {
  Symbol symbol;
  float probability;
};

class Predictor {
 public:
  // `successors` is what `best_successors` gave for the model.
  Predictor(const NgramModel& lm, Words successors, const Evidence& evidence,
            std::vector<std::vector<WordId>> stand_ins, std::vector<PhraseSource> sources);

  PrefixState start() const;

  // The first of `token` is what was written.
  PrefixState advance(const PrefixState& state, std::span<const Likeness> token) const;

  // The best `count` among `wanted`, or among all symbols and the sentence's end if that is empty.
  std::vector<Candidate> candidates(const PrefixState& state, std::span<const Symbol> wanted,
                                    std::size_t count) const;

  // The rest of the translation, by one of the sources that have options for that.
  std::vector<Symbol> finish(const PrefixState& state, std::size_t source) const;

 private:
  void add_column(Symbol symbol);

  AdaptedLm lm_;
  Words successors_;
  IndexMap columns_;
  std::vector<Symbol> symbols_;  // by column; the first is the sentence's end
  std::vector<float> floors_;    // by column: the least that a supported symbol scores in context
  std::vector<PrefixAlignment> alignments_;
  std::vector<float> weights_;
  std::vector<std::optional<PrefixAlignment>> finishers_;
};

}  // namespace tilmach
