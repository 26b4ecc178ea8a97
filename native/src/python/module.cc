#include "common/deadline.h"
#include "common/ngram_model.h"
#include "python/bindings.h"

using namespace tilmach;
using namespace tilmach::python;

NB_MODULE(tilmach_native, module) {
  module.doc() = "Tilmach's hot loops. Long calls release the GIL and watch a Deadline.";
  // gRPC's threads may still hold objects at exit, which is no leak.
  nb::set_leak_warnings(false);

  nb::exception<DamagedModel>(module, "DamagedModel");
  nb::exception<DeadlineExceeded>(module, "DeadlineExceeded", PyExc_TimeoutError);

  nb::class_<Deadline>(module, "Deadline")
      .def(nb::init<>())
      .def(nb::init<double>(), "seconds"_a)
      .def("cancel", &Deadline::cancel)
      .def("remaining", &Deadline::remaining)
      .def("check", &Deadline::check);

  // Models point into their arrays, so those may not be converted copies, and are kept alive.
  nb::class_<NgramModel>(module, "NgramModel")
      .def(
          "__init__",
          [](NgramModel* self, Records<const NgramTransition> unigrams,
             Records<const NgramContext> contexts, Records<const NgramTransition> table) {
            new (self) NgramModel(view_as<const NgramTransition>(unigrams),
                                  view_as<const NgramContext>(contexts),
                                  view_as<const NgramTransition>(table));
          },
          "unigrams"_a.noconvert(), "contexts"_a.noconvert(), "table"_a.noconvert(),
          nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>())
      .def(
          "score_sentence",
          [](const NgramModel& self, const std::vector<WordId>& words) {
            return self.score_sentence(words);
          },
          "words"_a)
      .def("best_successors",
           [](const NgramModel& self) {
             std::vector<WordId> words = (nb::gil_scoped_release(), self.best_successors());
             const std::size_t size = words.size();
             return to_array<Vector<WordId>>(std::move(words), {size});
           })
      .def_prop_ro("sentence_start", &NgramModel::sentence_start)
      .def(
          "advance",
          [](const NgramModel& self, LmState state, const std::vector<WordId>& words) {
            std::vector<std::pair<float, LmState>> steps(words.size(), {0, state});
            for (std::size_t i = 0; i < words.size(); ++i) {
              steps[i].first = self.advance(steps[i].second, words[i]);
            }
            return steps;
          },
          "state"_a, "words"_a, "For each word, its ln p in this state, and the state after it.")
      .def(
          "score_phrases",
          [](const NgramModel& self, Indexes words, Indexes offsets) {
            const Ragged<WordId> phrases{view(words), view(offsets)};
            std::vector<float> scores(phrases.size());
            for (std::size_t i = 0; i < scores.size(); ++i)
              scores[i] = self.score_phrase(phrases[i]);
            return scores;
          },
          "words"_a, "offsets"_a, ReleaseGil());

  module.attr("SKIPPED_WORD") = NgramModel::kSkipped;

  module.def(
      "hash_transitions",
      [](Records<const NgramTransition> transitions, Records<NgramContext> contexts,
         Records<NgramTransition> table) {
        hash_transitions(view_as<const NgramTransition>(transitions),
                         view_as<NgramContext>(contexts), view_as<NgramTransition>(table));
      },
      "transitions"_a, "contexts"_a.noconvert(), "table"_a.noconvert(), ReleaseGil());

  bind_language_models(module);
  bind_decoder(module);
  bind_combiner(module);
  bind_completion(module);
  bind_evidence(module);
  bind_recognizer(module);
  bind_seq2seq(module);
  bind_training(module);
}
