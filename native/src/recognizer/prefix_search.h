// Prefix beam search over the frames of a CTC network (Hannun et al., 2014).
#pragma once

#include <vector>

#include "common/ngram_model.h"
#include "recognizer/term_trie.h"

namespace tilmach {

struct PrefixSearchOptions {
  std::size_t width;
  float lm_weight;
  float lm_floor;     // the least ln p of a label, or a small text would forbid every new word
  float label_bonus;  // or the n-gram model would favour leaving labels out
  float term_bonus;   // for each label of a term
  float threshold;    // how far below a frame's best label another may be, in ln p
};

struct Labelling {
  std::vector<WordId> labels;
  std::vector<std::uint32_t> frames;  // at which each label begins
};

// `scores` has a row for each frame, with ln p of every label. Label 0 is the blank.
// `lm_words` gives each label's word in `lm` and `terms`, or kSkipped for one that is never
// written. The text follows a `space` and ends in one, as far as those two can tell.
Labelling prefix_search(std::span<const float> scores, const NgramModel& lm, Words lm_words,
                        WordId space, const TermTrie& terms, const PrefixSearchOptions& options);

}  // namespace tilmach
