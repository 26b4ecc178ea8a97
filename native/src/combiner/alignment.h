// What every aligner returns.
#pragma once

#include <vector>

namespace tilmach {

// For each word of a hypothesis, its backbone position or kUnaligned. No position is used twice.
using Alignment = std::vector<int>;
inline constexpr int kUnaligned = -1;

}  // namespace tilmach
