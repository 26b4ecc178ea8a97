// Finds the phrase pairs that are consistent with a word alignment (Koehn, Och and Marcu 2003).
#pragma once

#include <array>
#include <vector>

#include "decoder/phrase_table.h"

namespace tilmach {

// One occurrence of a phrase pair. Python reads these as a structured array.
struct PhraseInstance {
  std::uint32_t source_start, target_start;  // positions in the whole corpus
  std::uint32_t first_link;                  // of its inner alignment, in the extraction's links
  std::uint8_t source_length, target_length;
  std::uint8_t alignment;  // the first that it is consistent with, which gave the links
  std::uint8_t support;    // how many it is consistent with
  std::array<std::uint8_t, 2 * kOrientations> orientations;  // word-based, counted over those
};

struct ExtractionOptions {
  int max_source_length, max_target_length;
  int max_unaligned;  // tokens at the four edges of a pair, together
};

struct Extraction {
  std::vector<PhraseInstance> instances;
  // Each distinct inner alignment once: for each target word, a bit for each source token.
  std::vector<std::uint32_t> links;
};

// The offsets say where each sentence starts in its side of the corpus. Each of `alignments`
// covers the whole corpus.
Extraction extract_phrases(std::span<const std::uint32_t> source_offsets,
                           std::span<const std::uint32_t> target_offsets,
                           std::span<const Ragged<Link>> alignments,
                           const ExtractionOptions& options);

}  // namespace tilmach
