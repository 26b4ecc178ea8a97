#include "evidence/user_choices.h"

#include <algorithm>
#include <cmath>

namespace tilmach {
namespace {

constexpr float kFreshWorth = 4;  // of a correction that was just made
// One correction begins to decide a rare word. A common one takes three or four that agree.
constexpr float kNeeded = 0.3F, kNeededPerLogCount = 0.25F, kMoreToBeFirm = 1.5F;
constexpr std::size_t kTrainedSample = 40;  // of a stem's examples
constexpr float kMostTrainedShare = 0.1F;   // above it, the tables offer the choice readily enough
constexpr float kLeastLinkedShare = 0.3F;   // of the examples that have a translation

// One example's translation of a stem.
struct Use {
  Words sentence, linked;
  float worth;
};

struct Translation {
  Words words;
  float worth = 0;  // of the uses that have it
};

float worth_with(std::span<const Use> uses, Words words) {
  float worth = 0;
  for (const Use& use : uses) worth += contains(use.sentence, words) ? use.worth : 0;
  return worth;
}

// Links often miss part of a translation, so a use counts if its sentence has the words at all.
Translation commonest(std::span<const Use> uses) {
  Translation best;
  for (const Use& use : uses) {
    float linked = 0;
    for (const Use& other : uses) {
      if (std::ranges::equal(other.linked, use.linked)) linked += other.worth;
    }
    const float worth = worth_with(uses, use.linked);
    if (worth > 0 && linked >= kLeastLinkedShare * worth &&
        std::pair(worth, use.linked.size()) > std::pair(best.worth, best.words.size())) {
      best = {use.linked, worth};
    }
  }
  return best;
}

// What is linked most often, since a part of it is in at least as many sentences.
Words most_linked(std::span<const Use> uses) {
  const auto count = [&](const Use& use) {
    const auto is_same = [&](const Use& other) {
      return std::ranges::equal(other.linked, use.linked);
    };
    return use.linked.empty() ? 0 : std::ranges::count_if(uses, is_same);
  };
  return std::ranges::max(uses, {}, count).linked;
}

}  // namespace

std::vector<UserChoice> find_choices(Words stems, const Examples& trained, const Examples& learnt,
                                     const std::vector<std::pair<std::uint32_t, float>>& worths) {
  std::vector<UserChoice> choices;
  for (std::size_t position = 0; position < stems.size(); ++position) {
    std::vector<Use> own, usual_uses;
    float all = 0;
    for (const auto& [index, worth] : worths) {
      if (const auto linked = learnt.translation(index, stems[position])) {
        own.push_back({learnt.target(index), *linked, worth});
        all += worth;
      }
    }
    if (all <= kNeeded * kFreshWorth) continue;
    const auto [indexes, count] = trained.having(stems[position], kTrainedSample);
    for (auto index : indexes) {
      const Words linked = trained.translation(index, stems[position]).value_or(Words());
      usual_uses.push_back({trained.target(index), linked, 1});
    }
    const Words usual = indexes.empty() ? Words() : most_linked(usual_uses);
    if (usual.empty()) continue;
    std::erase_if(own, [&](const Use& use) { return contains(use.sentence, usual); });
    const auto [chosen, worth] = commonest(own);
    const float needed = kNeeded + kNeededPerLogCount * std::log(static_cast<float>(count));
    const float support = std::min(1.F, (worth / kFreshWorth - needed) / kMoreToBeFirm);
    if (support > 0 && worth_with(usual_uses, chosen) <= kMostTrainedShare * indexes.size()) {
      const float firmness = support * worth / all;
      choices.push_back({static_cast<int>(position),
                         {chosen.begin(), chosen.end()},
                         {usual.begin(), usual.end()},
                         std::min(1.F, firmness * firmness)});
    }
  }
  return choices;
}

}  // namespace tilmach
