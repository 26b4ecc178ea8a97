// Chooses a pair's word links from the posteriors of the two directions.
//
// It is competitive linking (Melamed 2000), grown as in grow-diag-final-and (Koehn et al. 2005).
// A link too many costs more than one too few, since it forbids every phrase that it crosses.
#pragma once

#include <vector>

#include "common/types.h"

namespace tilmach {

struct LinkPosterior {
  Link link;
  float of_target, of_source;  // that the target token chooses the source token, and the reverse
};

// `word_lengths` has the number of tokens in each target word. The links come back sorted.
std::vector<Link> symmetrise(std::vector<LinkPosterior> posteriors, Words source,
                             std::span<const std::uint32_t> word_lengths);

}  // namespace tilmach
