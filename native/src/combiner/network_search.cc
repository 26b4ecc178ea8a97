#include "combiner/network_search.h"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "common/kbest.h"
#include "common/recombination.h"

namespace tilmach {
namespace {

constexpr float kConfidenceFloor = 1e-3F;  // keeps the logarithm of a tiny vote bounded

struct State {
  std::array<LmState, kMostLms> lms{};
  NgramVotes::Node votes;
  NgramCache::Node cached;
  std::uint64_t content = 0;  // what has been translated
};

// Each feature is defined once, as calls of add(index, value). The search passes an `add` that
// sums weighted values, and the n-best list one that collects them.
class NetworkFeatures {
 public:
  NetworkFeatures(const NgramVotes& votes, const std::vector<SentenceLm>& lms,
                  const SentenceCache& cache, const std::vector<WordScores>& word_scores,
                  std::span<const float> importances)
      : votes_(votes),
        lms_(lms),
        cache_(cache),
        word_scores_(word_scores),
        importances_(importances) {
    check_argument(lms.size() <= kMostLms, "too many language models");
  }

  std::size_t of_system(std::size_t system, std::size_t offset) const {
    return kFirstLanguageModel + lms_.size() + system * kFeaturesPerSystem + offset;
  }

  template <class Add>
  void of_arc(const Arc& arc, Add add) const {
    add(kLogConfidence, std::log(arc.confidence + kConfidenceFloor));
    add(arc.word == Arc::kEmpty ? kEmptyArcs : kWords, 1);
    if (arc.word != Arc::kEmpty) {
      const WordScores& scores = word_scores_.at(arc.word);
      for (std::size_t i = 0; i < scores.size(); ++i) add(kLetters + i, scores[i]);
    }
    for (std::size_t s = 0; s < arc.votes.size(); ++s) add(of_system(s, kSlotVotes), arc.votes[s]);
  }

  // Each thing counts once, however many words translate it.
  template <class Add>
  void cover(State& state, const Arc& arc, Add add) const {
    for (std::uint64_t fresh = arc.content & ~state.content; fresh; fresh &= fresh - 1) {
      const int bit = std::countr_zero(fresh);
      if (bit >= kKeptNegationBit) {
        add(bit == kKeptNegationBit ? kKeptNegation : kAddedNegation, 1);
      } else if (static_cast<std::size_t>(bit) < importances_.size()) {
        add(kCoverage, importances_[bit]);
      }
    }
    state.content |= arc.content;
  }

  // For one n-gram, without its suffixes.
  template <class Add>
  void of_ngram(NgramVotes::Node node, Add add) const {
    const auto counts = votes_.expected_counts(node);
    for (std::size_t s = 0; s < counts.size(); ++s) {
      add(of_system(s, kNgramVotes + votes_.order(node) - 1), std::min(1.F, counts[s]));
    }
  }

  State initial() const {
    State state{.votes = votes_.advance(NgramVotes::kRoot, NgramVotes::kBoundary),
                .cached = cache_.ngrams.sentence_start()};
    for (std::size_t i = 0; i < lms_.size(); ++i) {
      state.lms[i] = lms_[i].model->sentence_start();
    }
    return state;
  }

  // Moves the automata past a word, or the closing boundary, and adds the language models' scores.
  template <class Add>
  void advance(State& state, WordId word, Add add) const {
    state.votes = votes_.advance(state.votes, word);
    const auto id = [&](const std::vector<WordId>& words) {
      return word == NgramVotes::kBoundary ? NgramModel::kSentenceEnd : words.at(word);
    };
    const NgramCache::Node before = state.cached;
    for (std::size_t i = 0; i < lms_.size(); ++i) {
      const float score = lms_[i].advance(state.lms[i], id(lms_[i].words));
      state.cached = before;
      add(kFirstLanguageModel + i,
          score + cache_.ngrams.gain(state.cached, id(cache_.words), score));
    }
  }

  std::vector<float> of_path(const ConfusionNetwork& network, std::span<const std::uint32_t> arcs,
                             std::size_t feature_count) const {
    std::vector<float> values(feature_count);
    const auto add = [&](std::size_t feature, float value) { values[feature] += value; };
    State state = initial();
    const auto write = [&](WordId word) {
      advance(state, word, add);
      for (auto n = state.votes; n != NgramVotes::kRoot; n = votes_.suffix(n)) of_ngram(n, add);
    };
    add(of_system(network.backbone_system, kBackbone), 1);
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      const Arc& arc = network.slots[i][arcs[i]];
      of_arc(arc, add);
      cover(state, arc, add);
      if (arc.word != Arc::kEmpty) write(arc.word);
    }
    write(NgramVotes::kBoundary);
    return values;
  }

 private:
  const NgramVotes& votes_;
  const std::vector<SentenceLm>& lms_;
  const SentenceCache& cache_;
  const std::vector<WordScores>& word_scores_;
  std::span<const float> importances_;
};

class NetworkSearch {
 public:
  // What an edge of the search graph stands for. A path's last edge has no arc.
  struct Step {
    std::uint32_t network, arc;
  };

  NetworkSearch(const NetworkFeatures& features, const NgramVotes& votes,
                std::span<const float> weights, const NetworkSearchOptions& options,
                bool keep_losers)
      : features_(features),
        votes_(votes),
        weights_(weights),
        stack_(options.stack_size, options.beam_threshold, keep_losers),
        ngram_scores_(votes.size()) {
    for (NgramVotes::Node node = 1; node < votes.size(); ++node) {
      float& score = ngram_scores_[node] = ngram_scores_[votes.suffix(node)];
      features.of_ngram(node, [&](std::size_t i, float value) { score += weights[i] * value; });
    }
  }

  void search(const ConfusionNetwork& network, std::uint32_t index, const Deadline& deadline) {
    const float prior = weights_[features_.of_system(network.backbone_system, kBackbone)];
    std::vector<Hypothesis<State>> beam = {{features_.initial(), prior, 0, SearchGraph::kStart}};
    std::vector<std::uint64_t> ahead(network.slots.size() + 1);  // the content from each slot on
    for (std::size_t s = network.slots.size(); s-- > 0;) {
      ahead[s] = ahead[s + 1];
      for (const Arc& arc : network.slots[s]) ahead[s] |= arc.content;
    }
    for (std::size_t s = 0; s < network.slots.size(); ++s) {
      deadline.check();
      const Slot& slot = network.slots[s];
      for (std::uint32_t i = 0; i < slot.size(); ++i)
        extend(beam, slot[i], {index, i}, ahead[s + 1]);
      beam = stack_.close(graph);
    }
    const Label end = add_step({index, 0}, {});
    for (Hypothesis<State>& last : beam) {
      const float score = last.score + write(last.state, NgramVotes::kBoundary);
      final_edges.push_back({last.node, end, score});
    }
  }

  SearchGraph graph;
  std::vector<Edge> final_edges;
  std::vector<Step> steps;  // by label
  std::vector<Words> yields;

 private:
  Label add_step(Step step, Words words) {
    steps.push_back(step);
    yields.push_back(words);
    return static_cast<Label>(steps.size() - 1);
  }

  float write(State& state, WordId word) const {
    float score = 0;
    features_.advance(state, word,
                      [&](std::size_t i, float value) { score += weights_[i] * value; });
    score += ngram_scores_[state.votes];
    state.votes = votes_.context(state.votes);
    return score;
  }

  void extend(std::span<const Hypothesis<State>> beam, const Arc& arc, Step step,
              std::uint64_t ahead) {
    const bool empty = arc.word == Arc::kEmpty;
    const Label label = add_step(step, Words(&arc.word, empty ? 0 : 1));
    float arc_score = 0;
    features_.of_arc(arc, [&](std::size_t i, float value) { arc_score += weights_[i] * value; });
    for (const Hypothesis<State>& from : beam) {
      State state = from.state;
      float score = from.score + arc_score + (empty ? 0 : write(state, arc.word));
      features_.cover(state, arc,
                      [&](std::size_t i, float value) { score += weights_[i] * value; });
      // Only what a later slot could translate again has a bearing on the future.
      const Key key{pack(state.lms[0], state.lms[1]),
                    hash_step(state.content & ahead, state.cached) + state.votes};
      stack_.add(key, state, 0, {from.node, label, score});
    }
  }

  const NetworkFeatures& features_;
  const NgramVotes& votes_;
  std::span<const float> weights_;
  RecombinationStack<State> stack_;
  std::vector<float> ngram_scores_;  // weighted, with those of each n-gram's suffixes
};

}  // namespace

std::vector<std::string> network_feature_names(const std::vector<std::string>& lms,
                                               const std::vector<std::string>& systems) {
  std::vector<std::string> names(kFirstLanguageModel);
  names[kLogConfidence] = "log_confidence";
  names[kEmptyArcs] = "empty_arcs";
  names[kWords] = "words";
  names[kLetters] = "letters";
  names[kLexicalTargetGivenSource] = "lexical_target_given_source";
  names[kLexicalSourceGivenTarget] = "lexical_source_given_target";
  names[kUnsupportedWords] = "unsupported_words";
  names[kCoverage] = "coverage";
  names[kKeptNegation] = "kept_negation";
  names[kAddedNegation] = "added_negation";
  names.insert(names.end(), lms.begin(), lms.end());
  for (const std::string& system : systems) {
    const auto block = names.insert(names.end(), kFeaturesPerSystem, system + ".");
    block[kBackbone] += "backbone";
    block[kSlotVotes] += "slot_votes";
    for (std::size_t n = 1; n <= NgramVotes::kOrder; ++n) {
      block[kNgramVotes + n - 1] += std::to_string(n) + "gram_votes";
    }
  }
  return names;
}

std::vector<NetworkPath> search_networks(
    const std::vector<const ConfusionNetwork*>& networks, const NgramVotes& votes,
    const std::vector<SentenceLm>& lms, const SentenceCache& cache,
    const std::vector<WordScores>& word_scores, const std::vector<float>& importances,
    const std::vector<float>& weights, const NetworkSearchOptions& options, std::size_t nbest_size,
    const Deadline& deadline) {
  const std::size_t systems = votes.expected_counts(NgramVotes::kRoot).size();
  const NetworkFeatures features(votes, lms, cache, word_scores, importances);
  check_argument(weights.size() == features.of_system(systems, 0), "one weight per feature");
  NetworkSearch search(features, votes, weights, options, nbest_size > 1);
  for (std::uint32_t i = 0; i < networks.size(); ++i) search.search(*networks[i], i, deadline);
  const NodeId goal = search.graph.add_node(search.final_edges);

  std::vector<NetworkPath> paths;
  for (Path& path : kbest_paths(search.graph, goal, search.yields, nbest_size, true, deadline)) {
    NetworkPath& result = paths.emplace_back();
    result.network = search.steps[path.labels.back()].network;
    path.labels.pop_back();
    for (Label label : path.labels) result.arcs.push_back(search.steps[label].arc);
    for (std::size_t i = 0; i < result.arcs.size(); ++i) {
      const Arc& arc = networks[result.network]->slots[i][result.arcs[i]];
      if (arc.word != Arc::kEmpty) result.words.emplace_back(arc.token, arc.confidence);
    }
    result.features = features.of_path(*networks[result.network], result.arcs, weights.size());
    result.score = std::inner_product(weights.begin(), weights.end(), result.features.begin(), 0.0);
  }
  return paths;
}

}  // namespace tilmach
