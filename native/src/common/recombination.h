// A stack of hypotheses, with recombination and beam pruning.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/index_map.h"
#include "common/search_graph.h"

namespace tilmach {

template <class State>
struct Hypothesis {
  State state;
  float score;
  float future_cost;  // the estimated score of what is left to do
  NodeId node;        // in the search graph, once the stack is closed

  float estimate() const { return score + future_cost; }
};

// Hypotheses with the same key have the same future, so only the best goes on. The others
// stay in the graph as edges into its node, where k-best search finds them.
template <class State>
class RecombinationStack {
 public:
  RecombinationStack(std::size_t size, float beam_threshold, bool keep_losers)
      : size_(size), beam_threshold_(beam_threshold), keep_losers_(keep_losers) {
    check_argument(size > 0 && beam_threshold <= 0, "the beam must keep at least the best");
  }

  bool within_beam(float estimate) const { return estimate >= best_ + beam_threshold_; }

  void add(Key key, const State& state, float future_cost, const Edge& edge) {
    const float estimate = edge.score + future_cost;
    check_model(std::isfinite(estimate), "a score is not finite");
    if (!within_beam(estimate)) return;
    best_ = std::max(best_, estimate);
    const auto [index, is_new] = indexes_.emplace(key, entries_.size());
    if (is_new) {
      entries_.push_back({state, future_cost, edge});
      return;
    }
    Edge& winner = entries_[index].edge;
    const Edge loser = edge.score > winner.score ? std::exchange(winner, edge) : edge;
    if (keep_losers_) losers_.push_back({index, loser});
  }

  // Prunes, adds a node for each survivor and empties the stack. Returns them, best first.
  std::vector<Hypothesis<State>> close(SearchGraph& graph) {
    rank_survivors();
    std::vector<Hypothesis<State>> survivors;
    survivors.reserve(ranking_.size());
    next_edge_.assign(entries_.size(), kPruned);
    loser_counts_.assign(entries_.size(), 0);
    for (const Loser& loser : losers_) ++loser_counts_[loser.entry];
    for (const Ranked& ranked : ranking_) {
      const Entry& entry = entries_[ranked.entry];
      survivors.push_back({entry.state, entry.edge.score, entry.future_cost, graph.node_count()});
      graph.edges.push_back(entry.edge);
      next_edge_[ranked.entry] = static_cast<std::uint32_t>(graph.edges.size());
      graph.edges.resize(graph.edges.size() + loser_counts_[ranked.entry]);
      graph.first_edge.push_back(static_cast<std::uint32_t>(graph.edges.size()));
    }
    for (const Loser& loser : losers_) {
      if (next_edge_[loser.entry] != kPruned) graph.edges[next_edge_[loser.entry]++] = loser.edge;
    }
    indexes_.clear();
    entries_.clear();
    losers_.clear();
    best_ = kImpossible;
    return survivors;
  }

 private:
  static constexpr std::uint32_t kPruned = ~0U;

  struct Entry {
    State state;
    float future_cost;
    Edge edge;
  };
  struct Loser {
    std::uint32_t entry;
    Edge edge;
  };
  struct Ranked {
    float estimate;
    std::uint32_t entry;
  };

  void rank_survivors() {
    ranking_.clear();
    for (std::uint32_t i = 0; i < entries_.size(); ++i) {
      const float estimate = entries_[i].edge.score + entries_[i].future_cost;
      if (within_beam(estimate)) ranking_.push_back({estimate, i});
    }
    const auto better = [](const Ranked& a, const Ranked& b) { return a.estimate > b.estimate; };
    if (ranking_.size() > size_) {
      std::nth_element(ranking_.begin(), ranking_.begin() + size_, ranking_.end(), better);
      ranking_.resize(size_);
    }
    std::sort(ranking_.begin(), ranking_.end(), better);
  }

  std::size_t size_;
  float beam_threshold_;
  bool keep_losers_;
  float best_ = kImpossible;
  IndexMap indexes_;
  std::vector<Entry> entries_;
  std::vector<Loser> losers_;
  // Scratch space, kept between stacks to avoid allocation.
  std::vector<Ranked> ranking_;
  std::vector<std::uint32_t> next_edge_, loser_counts_;
};

}  // namespace tilmach
