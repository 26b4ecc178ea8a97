// Aligns hypotheses to a backbone by edit distance with shifts, as TER does (Snover et al. 2006).
#pragma once

#include <vector>

#include "combiner/alignment.h"
#include "combiner/ballots.h"
#include "common/deadline.h"

namespace tilmach {

// Returns an alignment for each ballot.
std::vector<Alignment> align_ter(const Ballots& ballots, std::size_t backbone,
                                 const Deadline& deadline);

}  // namespace tilmach
