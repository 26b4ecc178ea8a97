// A confusion network: the ballots reordered to one backbone, with their votes added up.
#pragma once

#include <vector>

#include "combiner/alignment.h"
#include "combiner/ballots.h"

namespace tilmach {

struct Arc {
  static constexpr std::uint32_t kEmpty = ~0U;

  std::uint32_t token = kEmpty;  // of the weightiest ballot for the word that has any content
  WordId word = kEmpty;
  std::vector<float> votes;   // each system's posterior
  float confidence = 0;       // the votes, weighted by the systems' priors
  std::uint64_t content = 0;  // its token's bits
};

using Slot = std::vector<Arc>;

struct ConfusionNetwork {
  // `alignments` has one for each ballot. The backbone's own is ignored.
  ConfusionNetwork(const Ballots& ballots, std::size_t backbone,
                   const std::vector<Alignment>& alignments);

  std::uint32_t backbone_system;
  std::vector<Slot> slots;
};

}  // namespace tilmach
