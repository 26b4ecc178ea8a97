// Lazy k-best paths (Huang and Chiang 2005, algorithm 3).
#pragma once

#include <vector>

#include "common/deadline.h"
#include "common/search_graph.h"

namespace tilmach {

struct Path {
  std::vector<Label> labels;
  float score;
};

// Returns up to `count` paths from the start to `goal`, best first. `yields[label]` is the
// words that an edge writes.
//
// With `distinct`, every node keeps only its best path for each string, so the list is distinct
// by construction and is short only if the graph has no more strings.
std::vector<Path> kbest_paths(const SearchGraph& graph, NodeId goal, std::span<const Words> yields,
                              std::size_t count, bool distinct, const Deadline& deadline);

}  // namespace tilmach
