#include <nanobind/stl/tuple.h>

#include "common/lm_combination.h"
#include "python/bindings.h"

namespace tilmach::python {
namespace {

template <class Model>
void make_member(LmMember* self, const Model& model, Indexes words) {
  new (self) LmMember{&model, view(words)};
}

NgramModel combine_models(const std::vector<std::tuple<LmMember, float, float>>& members) {
  std::vector<WeightedLm> models;
  for (const auto& [member, weight, unknown_weight] : members) {
    models.push_back({member, weight, unknown_weight});
  }
  return NgramModel(std::make_shared<LmCombination>(std::move(models)));
}

}  // namespace

void bind_language_models(nb::module_& module) {
  using Place = std::uint64_t;
  using Bits = std::uint8_t;
  nb::class_<KenlmLevel>(module, "KenlmLevel")
      .def(nb::init<Place, Place, Place, Bits, Bits, Bits, Bits, Place, Place, Place, Place>(),
           "start"_a, "size"_a, "record_bits"_a, "word_bits"_a = 0, "child_bits"_a = 0,
           "probability_bits"_a = 0, "backoff_bits"_a = 0, "probability_bins"_a = 0,
           "backoff_bins"_a = 0, "high_bits_start"_a = 0, "high_bits_count"_a = 0);

  nb::class_<KenlmModel>(module, "KenlmModel")
      .def(
          "__init__",
          [](KenlmModel* self, Vector<const std::uint8_t> file, std::vector<KenlmLevel> levels,
             bool is_trie) { new (self) KenlmModel(view(file), std::move(levels), is_trie); },
          "file"_a.noconvert(), "levels"_a, nb::kw_only(), "is_trie"_a, nb::keep_alive<1, 2>());

  nb::class_<LmMember>(module, "LmMember")
      .def("__init__", &make_member<NgramModel>, "model"_a, "words"_a.noconvert(),
           nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
      .def("__init__", &make_member<KenlmModel>, "model"_a, "words"_a.noconvert(),
           nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>());

  module.def("combine_models", &combine_models, "members"_a, nb::keep_alive<0, 1>(),
             "Sums members, each with its weight and that of its unknown words. The result is for "
             "one thread.");
}

}  // namespace tilmach::python
