// Finds the words of a sentence that the user keeps translating otherwise than training does.
#pragma once

#include <utility>
#include <vector>

#include "evidence/evidence.h"
#include "evidence/examples.h"

namespace tilmach {

// `worths` has some learnt examples' indexes, each with what it is worth in training's occurrences.
// A choice's position is the index of its stem.
std::vector<UserChoice> find_choices(Words stems, const Examples& trained, const Examples& learnt,
                                     const std::vector<std::pair<std::uint32_t, float>>& worths);

}  // namespace tilmach
