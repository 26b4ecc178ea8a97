#include "python/bindings.h"
#include "recognizer/prefix_search.h"

namespace tilmach::python {

void bind_recognizer(nb::module_& module) {
  nb::class_<TermTrie>(module, "TermTrie")
      .def(nb::init<const std::vector<std::vector<WordId>>&>(), "terms"_a);

  module.def(
      "prefix_search",
      [](Matrix<const float> scores, const NgramModel& lm, Indexes lm_words, WordId space,
         const TermTrie& terms, std::size_t width, float lm_weight, float lm_floor,
         float label_bonus, float term_bonus, float threshold) {
        check_argument(scores.shape(1) == lm_words.size(), "one score per label");
        auto [labels, frames] =
            prefix_search(view(scores), lm, view(lm_words), space, terms,
                          {width, lm_weight, lm_floor, label_bonus, term_bonus, threshold});
        return std::pair(std::move(labels), std::move(frames));
      },
      "scores"_a, "lm"_a, "lm_words"_a, "space"_a, "terms"_a, nb::kw_only(), "width"_a,
      "lm_weight"_a, "lm_floor"_a, "label_bonus"_a, "term_bonus"_a, "threshold"_a, ReleaseGil(),
      "The best labels, and the frame at which each begins.");
}

}  // namespace tilmach::python
