// Finds the phrase pairs that are consistent with a word alignment (Koehn, Och and Marcu 2003).
#pragma once

#include <vector>

#include "common/types.h"

namespace tilmach {

struct Link {
  std::uint32_t source, target;  // positions in their sentences
};

// One occurrence of a phrase pair. Python reads these as a structured array.
struct PhraseInstance {
  std::uint32_t source_start, target_start;  // positions in the whole corpus
  std::uint32_t alignment_hash;              // tells apart alignments inside the same pair
  std::uint8_t source_length, target_length;
  std::uint8_t backward, forward;  // word-based orientations
};

// The offsets say where each sentence starts in its side of the corpus.
std::vector<PhraseInstance> extract_phrases(std::span<const std::uint32_t> source_offsets,
                                            std::span<const std::uint32_t> target_offsets,
                                            Ragged<Link> alignments, int max_length);

}  // namespace tilmach
