#include "common/lm_combination.h"

#include <algorithm>

namespace tilmach {
namespace {

std::size_t state_size(const LmMember& member) {
  const auto* kenlm = std::get_if<const KenlmModel*>(&member.model);
  return kenlm ? (*kenlm)->state_size() : 1;
}

}  // namespace

LmCombination::LmCombination(std::vector<WeightedLm> models) : models_(std::move(models)) {
  for (const WeightedLm& model : models_) next_.resize(next_.size() + state_size(model.member));
  number_of(next_);  // no context in any member, which must be state 0
}

LmAutomaton::Step LmCombination::step(LmState state, WordId word) {
  std::ranges::fill(next_, 0);
  auto from = std::span(states_).subspan(state * next_.size());
  auto to = std::span(next_);
  float score = 0;
  for (const auto& [member, weight, unknown_weight] : models_) {
    const WordId own = word < member.words.size() ? member.words[word] : NgramModel::kUnknown;
    if (own == NgramModel::kUnknown) score += unknown_weight;
    if (const auto* kenlm = std::get_if<const KenlmModel*>(&member.model)) {
      score += weight * (*kenlm)->advance(from, own, to);
    } else {
      to[0] = from[0];
      score += weight * std::get<const NgramModel*>(member.model)->advance(to[0], own);
    }
    from = from.subspan(state_size(member));
    to = to.subspan(state_size(member));
  }
  return {score, number_of(next_)};
}

LmState LmCombination::number_of(std::span<const std::uint32_t> state) {
  std::uint64_t hash = 0;
  for (std::uint32_t value : state) hash = hash_step(hash, value);
  const auto [number, is_new] = numbers_.emplace({hash}, state_count_);
  if (is_new) {
    states_.insert(states_.end(), state.begin(), state.end());
    ++state_count_;
  }
  return number;
}

}  // namespace tilmach
