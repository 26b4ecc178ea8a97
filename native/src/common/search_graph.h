// The lattice that a beam search leaves behind. The decoder and the combiner both build one.
#pragma once

#include <vector>

#include "common/types.h"

namespace tilmach {

using NodeId = std::uint32_t;
using Label = std::uint32_t;  // what an edge stands for: a translation option or a network arc

struct Edge {
  NodeId tail;
  Label label;
  float score;  // of the best path from the start that ends with this edge
};

// Nodes are numbered in topological order, and node 0 is the start.
struct SearchGraph {
  static constexpr NodeId kStart = 0;

  std::vector<Edge> edges;
  std::vector<std::uint32_t> first_edge = {0, 0};  // of each node's incoming edges, then the end

  NodeId node_count() const { return static_cast<NodeId>(first_edge.size() - 1); }

  std::span<const Edge> incoming(NodeId node) const {
    return std::span(edges).subspan(first_edge[node], first_edge[node + 1] - first_edge[node]);
  }

  NodeId add_node(std::span<const Edge> incoming) {
    edges.insert(edges.end(), incoming.begin(), incoming.end());
    first_edge.push_back(static_cast<std::uint32_t>(edges.size()));
    return node_count() - 1;
  }
};

}  // namespace tilmach
