#include "recognizer/prefix_search.h"

#include <algorithm>
#include <cmath>

#include "common/index_map.h"

namespace tilmach {
namespace {

constexpr WordId kBlank = 0;
constexpr std::size_t kMostLabels = 12;  // tried in one frame, however flat its scores are
constexpr float kBeamMargin = 20;        // a hypothesis so far below the best is dropped

float log_add(float a, float b) {
  if (a < b) std::swap(a, b);
  return b == kImpossible ? a : a + std::log1p(std::exp(b - a));
}

// A node of the tree of all prefixes that have been in the beam.
struct Prefix {
  std::uint32_t parent, frame;
  WordId label;
  LmState lm_state;
  TermTrie::State term_state;
  float prior;  // the weighted scores of the n-gram model and the terms
};

struct Hypothesis {
  Prefix prefix;
  std::uint32_t node;                                    // kAbsent until it has survived a frame
  float in_blank = kImpossible, in_label = kImpossible;  // ln p of the paths that end so
  float score = kImpossible;

  float acoustic() const { return log_add(in_blank, in_label); }
};

class Search {
 public:
  Search(const NgramModel& lm, Words lm_words, WordId space, const TermTrie& terms,
         const PrefixSearchOptions& options)
      : lm_(lm), lm_words_(lm_words), space_(space), terms_(terms), options_(options) {
    Prefix root{IndexMap::kAbsent, 0, space, NgramModel::kNoContext, TermTrie::kRoot, 0};
    lm_.advance(root.lm_state, lm_words_[space]);
    terms_.advance(root.term_state, lm_words_[space]);
    tree_.push_back(root);
    beam_.push_back({root, 0, 0});
  }

  void advance(std::span<const float> scores, std::uint32_t frame) {
    choose_labels(scores);
    next_.clear();
    places_.clear();
    // Those that stay come first, so that one that is also reached anew keeps its frame.
    for (const Hypothesis& from : beam_) {
      places_.emplace({from.prefix.parent, from.prefix.label}, next_.size());
      const float before = from.prefix.label == space_ ? from.acoustic() : from.in_label;
      next_.push_back({from.prefix, from.node, from.acoustic() + scores[kBlank],
                       before + scores[from.prefix.label]});
    }
    for (const Hypothesis& from : beam_) {
      for (WordId label : labels_) {
        const bool repeats = label == from.prefix.label;
        if (repeats && label == space_) continue;  // spaces in a row are one
        const auto [place, is_new] = places_.emplace({from.node, label}, next_.size());
        if (is_new) next_.push_back({extended(from, label, frame), IndexMap::kAbsent});
        const float before = repeats ? from.in_blank : from.acoustic();
        next_[place].in_label = log_add(next_[place].in_label, before + scores[label]);
      }
    }
    prune();
  }

  Labelling best() const {
    const auto closed = [this](const Hypothesis& each) {
      const Prefix last = each.prefix.label == space_ ? each.prefix : extended(each, space_, 0);
      return each.acoustic() + last.prior - options_.term_bonus * terms_.unearned(last.term_state);
    };
    Labelling result;
    for (std::uint32_t at = std::ranges::max(beam_, {}, closed).node; at; at = tree_[at].parent) {
      result.labels.push_back(tree_[at].label);
      result.frames.push_back(tree_[at].frame);
    }
    std::ranges::reverse(result.labels);
    std::ranges::reverse(result.frames);
    return result;
  }

 private:
  void choose_labels(std::span<const float> scores) {
    const float least = std::ranges::max(scores) - options_.threshold;
    labels_.clear();
    for (WordId label = kBlank + 1; label < scores.size(); ++label) {
      if (scores[label] >= least && lm_words_[label] != NgramModel::kSkipped) {
        labels_.push_back(label);
      }
    }
    if (labels_.size() <= kMostLabels) return;
    std::ranges::nth_element(labels_, labels_.begin() + kMostLabels, std::ranges::greater(),
                             [&](WordId label) { return scores[label]; });
    labels_.resize(kMostLabels);
  }

  Prefix extended(const Hypothesis& from, WordId label, std::uint32_t frame) const {
    Prefix prefix = from.prefix;
    prefix.parent = from.node;
    prefix.frame = frame;
    prefix.label = label;
    const float likelihood = lm_.advance(prefix.lm_state, lm_words_[label]);
    prefix.prior += options_.label_bonus +
                    options_.lm_weight * std::max(likelihood, options_.lm_floor) +
                    options_.term_bonus * terms_.advance(prefix.term_state, lm_words_[label]);
    return prefix;
  }

  void prune() {
    float best = kImpossible;
    for (Hypothesis& each : next_) {
      each.score = each.acoustic() + each.prefix.prior;
      best = std::max(best, each.score);
    }
    check_model(std::isfinite(best), "a score is not a number");
    std::erase_if(next_,
                  [&](const Hypothesis& each) { return !(each.score >= best - kBeamMargin); });
    if (next_.size() > options_.width) {
      std::ranges::nth_element(next_, next_.begin() + options_.width, std::ranges::greater(),
                               &Hypothesis::score);
      next_.resize(options_.width);
    }
    for (Hypothesis& each : next_) {
      if (each.node != IndexMap::kAbsent) continue;
      // A prefix that left the beam and returns is the same node, so its children still merge.
      const auto [node, is_new] =
          nodes_.emplace({each.prefix.parent, each.prefix.label}, tree_.size());
      if (is_new) tree_.push_back(each.prefix);
      each.node = node;
    }
    std::swap(beam_, next_);
  }

  const NgramModel& lm_;
  Words lm_words_;
  WordId space_;
  const TermTrie& terms_;
  PrefixSearchOptions options_;
  std::vector<Prefix> tree_;
  std::vector<Hypothesis> beam_, next_;
  IndexMap nodes_, places_;  // in the tree and in `next_`, by parent and label
  std::vector<WordId> labels_;
};

}  // namespace

Labelling prefix_search(std::span<const float> scores, const NgramModel& lm, Words lm_words,
                        WordId space, const TermTrie& terms, const PrefixSearchOptions& options) {
  const std::size_t size = lm_words.size();
  check_argument(kBlank < space && space < size, "the space must be a label");
  check_argument(scores.size() % size == 0, "one score per label");
  check_argument(options.width > 0, "the beam must keep at least the best");
  Search search(lm, lm_words, space, terms, options);
  for (std::uint32_t frame = 0; frame < scores.size() / size; ++frame) {
    search.advance(scores.subspan(frame * size, size), frame);
  }
  return search.best();
}

}  // namespace tilmach
