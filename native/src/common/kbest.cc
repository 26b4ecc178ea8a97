#include "common/kbest.h"

#include <algorithm>
#include <deque>
#include <optional>

#include "common/index_map.h"

namespace tilmach {
namespace {

// An edge, after the rank-th best path to its tail.
struct Derivation {
  float score;
  std::uint32_t rank;
  const Edge* edge;
  std::uint64_t yield_hash = 0;

  bool operator<(const Derivation& other) const { return score < other.score; }
};

struct Frontier {
  std::vector<Derivation> found;
  std::vector<Derivation> heap;
  std::optional<Derivation> last_popped;  // its successor is pushed only when needed
};

struct Wanted {
  NodeId node;
  std::size_t rank;
};

class KBest {
 public:
  KBest(const SearchGraph& graph, std::span<const Words> yields, bool distinct,
        const Deadline& deadline)
      : graph_(graph),
        yields_(yields),
        distinct_(distinct),
        deadline_(deadline),
        frontier_of_(graph.node_count(), nullptr) {
    frontier(SearchGraph::kStart).found.push_back({0, 0, nullptr});
  }

  // Whether the node has a path of that rank; finds it if so. A confusion network may have more
  // slots than a thread's stack has room for calls, so the paths that are waited for are in a list.
  bool reach(NodeId node, std::size_t rank) {
    std::vector<Wanted> wanted{{node, rank}};
    while (!wanted.empty()) {
      if (++steps_ % 4096 == 0) deadline_.check();
      if (is_settled(wanted.back())) {
        wanted.pop_back();
      } else if (const auto earlier = advance(wanted.back().node)) {
        wanted.push_back(*earlier);
      }
    }
    return rank < frontier(node).found.size();
  }

  Path path(NodeId node, std::size_t rank) {
    const Derivation* step = &frontier(node).found[rank];
    Path path{{}, step->score};
    for (; step->edge; step = &frontier(step->edge->tail).found[step->rank]) {
      path.labels.push_back(step->edge->label);
    }
    std::reverse(path.labels.begin(), path.labels.end());
    return path;
  }

 private:
  Frontier& frontier(NodeId node) {
    if (!frontier_of_[node]) {
      Frontier& fresh = frontiers_.emplace_back();
      const auto incoming = graph_.incoming(node);
      fresh.heap.reserve(incoming.size());
      for (const Edge& edge : incoming) fresh.heap.push_back({edge.score, 0, &edge});
      std::make_heap(fresh.heap.begin(), fresh.heap.end());
      frontier_of_[node] = &fresh;
    }
    return *frontier_of_[node];
  }

  // Whether the path is found, or is known not to exist.
  bool is_settled(Wanted path) {
    const Frontier& here = frontier(path.node);
    return path.rank < here.found.size() || (here.heap.empty() && !here.last_popped);
  }

  // Takes the node's next best derivation, or returns a path that must be settled first.
  std::optional<Wanted> advance(NodeId node) {
    Frontier& here = frontier(node);
    if (here.last_popped) {
      const Wanted next{here.last_popped->edge->tail, here.last_popped->rank + 1};
      if (!is_settled(next)) return next;
      push_successor(here);
    }
    if (here.heap.empty()) return std::nullopt;
    Derivation best = here.heap.front();
    if (const Wanted before{best.edge->tail, best.rank}; !is_settled(before)) return before;
    std::pop_heap(here.heap.begin(), here.heap.end());
    here.heap.pop_back();
    here.last_popped = best;
    best.yield_hash = frontier(best.edge->tail).found[best.rank].yield_hash;
    for (WordId word : yields_[best.edge->label])
      best.yield_hash = hash_step(best.yield_hash, word);
    if (!distinct_ || seen_.emplace({best.yield_hash, node}, 0).second) here.found.push_back(best);
    return std::nullopt;
  }

  void push_successor(Frontier& here) {
    const Derivation last = *std::exchange(here.last_popped, std::nullopt);
    const auto& to_tail = frontier(last.edge->tail).found;
    if (last.rank + 1 >= to_tail.size()) return;
    const float loss = to_tail[0].score - to_tail[last.rank + 1].score;
    here.heap.push_back({last.edge->score - loss, last.rank + 1, last.edge});
    std::push_heap(here.heap.begin(), here.heap.end());
  }

  const SearchGraph& graph_;
  std::span<const Words> yields_;
  bool distinct_;
  const Deadline& deadline_;
  std::deque<Frontier> frontiers_;  // a deque keeps references valid as it grows
  std::vector<Frontier*> frontier_of_;
  IndexMap seen_;
  std::size_t steps_ = 0;
};

}  // namespace

std::vector<Path> kbest_paths(const SearchGraph& graph, NodeId goal, std::span<const Words> yields,
                              std::size_t count, bool distinct, const Deadline& deadline) {
  KBest kbest(graph, yields, distinct, deadline);
  std::vector<Path> paths;
  while (paths.size() < count && kbest.reach(goal, paths.size())) {
    paths.push_back(kbest.path(goal, paths.size()));
  }
  return paths;
}

}  // namespace tilmach
