#include "python/bindings.h"
#include "training/bleu_statistics.h"
#include "training/phrase_extraction.h"

namespace tilmach::python {

void bind_training(nb::module_& module) {
  module.def(
      "extract_phrases",
      [](Indexes source_offsets, Indexes target_offsets, Records<const Link> links,
         Indexes link_offsets, int max_length) {
        std::vector<PhraseInstance> instances;
        {
          nb::gil_scoped_release release;
          instances = extract_phrases(view(source_offsets), view(target_offsets),
                                      {view_as<const Link>(links), view(link_offsets)}, max_length);
        }
        return to_records(std::move(instances));
      },
      "source_offsets"_a, "target_offsets"_a, "links"_a, "link_offsets"_a, "max_length"_a);

  module.def(
      "ngram_matches",
      [](Indexes words, Indexes offsets, Indexes reference) {
        return to_records(ngram_matches({view(words), view(offsets)}, view(reference)));
      },
      "words"_a, "offsets"_a, "reference"_a);
}

}  // namespace tilmach::python
