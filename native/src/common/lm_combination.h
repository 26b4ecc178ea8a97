// The weighted sum of several language models, as one automaton.
#pragma once

#include <variant>
#include <vector>

#include "common/index_map.h"
#include "common/kenlm_model.h"
#include "common/ngram_model.h"

namespace tilmach {

struct LmMember {
  std::variant<const NgramModel*, const KenlmModel*> model;
  Words words;  // the model's own number for each of the caller's words; 0 if it has none
};

struct WeightedLm {
  LmMember member;
  float weight;
  float unknown_weight;  // added for each word that the model does not know
};

// Numbers each combination of the members' states when it is first reached. It therefore grows
// with use, and serves one search on one thread.
class LmCombination final : public LmAutomaton {
 public:
  explicit LmCombination(std::vector<WeightedLm> models);

  Step step(LmState state, WordId word) override;

 private:
  LmState number_of(std::span<const std::uint32_t> state);

  std::vector<WeightedLm> models_;
  std::vector<std::uint32_t> states_;  // each is the members' states, end to end
  std::vector<std::uint32_t> next_;    // the state that is being made
  IndexMap numbers_;
  LmState state_count_ = 0;
};

}  // namespace tilmach
