#include "combiner/backbone.h"
#include "combiner/ihmm.h"
#include "combiner/network_search.h"
#include "combiner/ter.h"
#include "python/bindings.h"

namespace tilmach::python {
namespace {

// Keeps a sentence's alignments in C++ on their way from an aligner to a network.
struct Alignments {
  std::vector<Alignment> links;
};

void bind_votes(nb::module_& module) {
  nb::class_<Ballots>(module, "Ballots")
      .def(
          "__init__",
          [](Ballots* self, Records<const BallotToken> tokens, Indexes hypotheses, Indexes offsets,
             Indexes systems, Floats posteriors, Floats priors, std::size_t word_count) {
            new (self)
                Ballots(view_as<const BallotToken>(tokens), {view(hypotheses), view(offsets)},
                        view(systems), view(posteriors), view(priors), word_count);
          },
          "tokens"_a, "hypotheses"_a, "offsets"_a, "systems"_a, "posteriors"_a, "priors"_a,
          "word_count"_a);

  nb::class_<NgramVotes>(module, "NgramVotes")
      .def(nb::init<const Ballots&>(), "ballots"_a, ReleaseGil());
  module.attr("VOTE_ORDER") = NgramVotes::kOrder;
  module.def("consensus_bleu", &consensus_bleu, "ballots"_a, "votes"_a, ReleaseGil());
}

void bind_alignment(nb::module_& module) {
  nb::class_<Alignments>(module, "Alignments")
      .def(nb::init<std::vector<Alignment>>(), "links"_a)
      .def_ro("links", &Alignments::links);

  const IhmmOptions defaults;
  nb::class_<IhmmOptions>(module, "IhmmOptions")
      .def(nb::init<float, float, float>(), nb::kw_only(),
           "jump_exponent"_a = defaults.jump_exponent,
           "null_transition"_a = defaults.null_transition,
           "null_emission"_a = defaults.null_emission);

  module.def(
      "align_ihmm",
      [](const Ballots& ballots, std::size_t backbone, Matrix<const float> similarity,
         const IhmmOptions& options, const Deadline& deadline) {
        return Alignments{align_ihmm(ballots, backbone, view(similarity), options, deadline)};
      },
      "ballots"_a, "backbone"_a, "similarity"_a, "options"_a, "deadline"_a, ReleaseGil());

  module.def(
      "align_ter",
      [](const Ballots& ballots, std::size_t backbone, const Deadline& deadline) {
        return Alignments{align_ter(ballots, backbone, deadline)};
      },
      "ballots"_a, "backbone"_a, "deadline"_a, ReleaseGil());
}

void bind_networks(nb::module_& module) {
  nb::class_<Arc>(module, "Arc")
      .def_ro("token", &Arc::token)
      .def_ro("votes", &Arc::votes)
      .def_ro("confidence", &Arc::confidence);
  module.attr("KEPT_NEGATION_BIT") = kKeptNegationBit;
  module.attr("ADDED_NEGATION_BIT") = kAddedNegationBit;
  module.attr("EMPTY_ARC") = Arc::kEmpty;

  nb::class_<ConfusionNetwork>(module, "ConfusionNetwork")
      .def(
          "__init__",
          [](ConfusionNetwork* self, const Ballots& ballots, std::size_t backbone,
             const Alignments& alignments) {
            new (self) ConfusionNetwork(ballots, backbone, alignments.links);
          },
          "ballots"_a, "backbone"_a, "alignments"_a, ReleaseGil())
      .def_ro("backbone_system", &ConfusionNetwork::backbone_system)
      .def_ro("slots", &ConfusionNetwork::slots);

  const NetworkSearchOptions defaults;
  nb::class_<NetworkSearchOptions>(module, "NetworkSearchOptions")
      .def(nb::init<std::size_t, float>(), nb::kw_only(), "stack_size"_a = defaults.stack_size,
           "beam_threshold"_a = defaults.beam_threshold);

  nb::class_<NetworkPath>(module, "NetworkPath")
      .def_ro("network", &NetworkPath::network)
      .def_ro("arcs", &NetworkPath::arcs)
      .def_ro("words", &NetworkPath::words)
      .def_ro("features", &NetworkPath::features)
      .def_ro("score", &NetworkPath::score);

  using Phrases = std::vector<std::vector<WordId>>;
  nb::class_<SentenceLm>(module, "SentenceLm")
      .def(nb::init<const NgramModel*, std::vector<WordId>, Phrases>(), "model"_a, "words"_a,
           "phrases"_a = Phrases(), nb::keep_alive<1, 2>());
  module.attr("FIRST_PHRASE") = SentenceLm::kFirstPhrase;
  nb::class_<SentenceCache>(module, "SentenceCache")
      .def(
          "__init__",
          [](SentenceCache* self, const Evidence& evidence, std::vector<WordId> words) {
            evidence.check(evidence.sentence.size());
            new (self) SentenceCache{NgramCache(evidence), std::move(words)};
          },
          "evidence"_a, "words"_a, ReleaseGil());

  module.def("network_feature_names", &network_feature_names, "lms"_a, "systems"_a);
  module.def("search_networks", &search_networks, "networks"_a, "votes"_a, "lms"_a, "cache"_a,
             "word_scores"_a, "importances"_a, "weights"_a, "options"_a, "nbest_size"_a,
             "deadline"_a, ReleaseGil());
}

}  // namespace

void bind_combiner(nb::module_& module) {
  bind_votes(module);
  bind_alignment(module);
  bind_networks(module);
}

}  // namespace tilmach::python
