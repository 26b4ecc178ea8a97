#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>

#include "completion/predictor.h"
#include "python/bindings.h"

namespace tilmach::python {
namespace {

using Position = std::tuple<float, int, int>;

PhraseSource phrase_source(Matrix<const std::uint32_t, 2> spans, Indexes symbols, Indexes offsets,
                           Floats scores, Matrix<const float, 2 * kOrientations> reorderings,
                           const std::vector<Position>& positions, float weight,
                           const AlignmentOptions& options,
                           std::optional<AlignmentOptions> finishing) {
  const Ragged<Symbol> rows{view(symbols), view(offsets)};
  check_argument(spans.shape(0) == rows.size() && scores.size() == rows.size() &&
                     reorderings.shape(0) == rows.size(),
                 "each phrase needs a span and scores");
  PhraseSource source{{}, {}, weight, options, finishing};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    source.phrases.push_back({view_as<const Span>(spans)[i], to_vector(rows[i]), view(scores)[i],
                              view_as<const ReorderingScores>(reorderings)[i]});
  }
  for (const auto& [importance, zone, closes_from] : positions) {
    source.positions.push_back({importance, zone, closes_from});
  }
  return source;
}

}  // namespace

void bind_completion(nb::module_& module) {
  module.attr("FIRST_FIXED") = kFirstFixed;

  nb::class_<AlignmentOptions>(module, "AlignmentOptions")
      .def(nb::init<float, float, float, float, float, float, float, float, float, float, float,
                    float, float, float, std::size_t>(),
           nb::kw_only(), "scale"_a, "lm_weight"_a, "adaptation_weight"_a, "reordering_scale"_a,
           "forward_jump"_a, "backward_jump"_a, "jump_power"_a, "zone_break"_a, "omission"_a,
           "omission_per_importance"_a, "insertion"_a, "substitution"_a, "late_start"_a,
           "early_end"_a, "beam_size"_a);

  nb::class_<PhraseSource>(module, "PhraseSource")
      .def(nb::new_(&phrase_source), "spans"_a, "symbols"_a, "offsets"_a, "scores"_a,
           "reorderings"_a, "positions"_a, "weight"_a, "options"_a, "finishing"_a.none());

  nb::class_<PrefixState>(module, "PrefixState");

  nb::class_<Predictor>(module, "Predictor")
      .def(
          "__init__",
          [](Predictor* self, const NgramModel& lm, Indexes successors, const Evidence& evidence,
             std::vector<std::vector<WordId>> stand_ins, std::vector<PhraseSource> sources) {
            evidence.check(evidence.sentence.size());
            const nb::gil_scoped_release released;
            new (self)
                Predictor(lm, view(successors), evidence, std::move(stand_ins), std::move(sources));
          },
          "lm"_a, "successors"_a.noconvert(), "evidence"_a, "stand_ins"_a, "sources"_a,
          nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
      .def("start", &Predictor::start)
      .def(
          "advance",
          [](const Predictor& self, const PrefixState& state,
             const std::vector<std::pair<Symbol, float>>& token) {
            std::vector<Likeness> readings;
            for (const auto& [symbol, weight] : token) readings.push_back({symbol, weight});
            return self.advance(state, readings);
          },
          "state"_a, "token"_a)
      .def(
          "candidates",
          [](const Predictor& self, const PrefixState& state, const std::vector<Symbol>& wanted,
             std::size_t count) {
            std::vector<std::pair<Symbol, float>> found;
            for (const auto [symbol, probability] : self.candidates(state, wanted, count)) {
              found.emplace_back(symbol, probability);
            }
            return found;
          },
          "state"_a, "wanted"_a, "count"_a)
      .def("finish", &Predictor::finish, "state"_a, "source"_a, ReleaseGil());
}

}  // namespace tilmach::python
