// Aligns hypotheses to a backbone with an indirect HMM (He et al. 2008).
#pragma once

#include <vector>

#include "combiner/alignment.h"
#include "combiner/ballots.h"
#include "common/deadline.h"

namespace tilmach {

struct IhmmOptions {
  // A jump of d has weight (1 + |d - 1|)^-jump_exponent, with d clipped to -4..6.
  float jump_exponent = 2;
  // The probability of entering a null state, where words with no counterpart are emitted.
  float null_transition = 0.1F;
  // What a null state gives any word; compare it with the similarity of unrelated words.
  float null_emission = 0.05F;
};

// `similarity` is a square matrix over the sentence's words: p(column word | backbone's row word).
// Returns an alignment for each ballot.
std::vector<Alignment> align_ihmm(const Ballots& ballots, std::size_t backbone,
                                  std::span<const float> similarity, const IhmmOptions& options,
                                  const Deadline& deadline);

}  // namespace tilmach
