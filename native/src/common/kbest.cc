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

  // Whether the node has a path of that rank; finds it if so.
  bool reach(NodeId node, std::size_t rank) {
    Frontier& here = frontier(node);
    while (here.found.size() <= rank) {
      if (++pops_ % 4096 == 0) deadline_.check();
      push_successor(here);
      if (here.heap.empty()) return false;
      std::pop_heap(here.heap.begin(), here.heap.end());
      Derivation best = here.heap.back();
      here.heap.pop_back();
      here.last_popped = best;
      reach(best.edge->tail, best.rank);
      best.yield_hash = frontier(best.edge->tail).found[best.rank].yield_hash;
      for (WordId word : yields_[best.edge->label]) {
        best.yield_hash = hash_step(best.yield_hash, word);
      }
      if (!distinct_ || seen_.emplace({best.yield_hash, node}, 0).second) {
        here.found.push_back(best);
      }
    }
    return true;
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

  void push_successor(Frontier& here) {
    const auto last = std::exchange(here.last_popped, std::nullopt);
    if (!last || !reach(last->edge->tail, last->rank + 1)) return;
    const auto& to_tail = frontier(last->edge->tail).found;
    const float loss = to_tail[0].score - to_tail[last->rank + 1].score;
    here.heap.push_back({last->edge->score - loss, last->rank + 1, last->edge});
    std::push_heap(here.heap.begin(), here.heap.end());
  }

  const SearchGraph& graph_;
  std::span<const Words> yields_;
  bool distinct_;
  const Deadline& deadline_;
  std::deque<Frontier> frontiers_;  // a deque keeps references valid as it grows
  std::vector<Frontier*> frontier_of_;
  IndexMap seen_;
  std::size_t pops_ = 0;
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
