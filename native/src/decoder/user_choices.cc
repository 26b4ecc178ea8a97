#include "decoder/user_choices.h"

#include <algorithm>
#include <cmath>

#include "decoder/merged_scores.h"

namespace tilmach {
namespace {

constexpr float kFreshCount = 4;  // what a correction that was just made is worth
// One correction begins to decide a rare word. A common one takes three or four that agree.
constexpr float kNeeded = 0.3F, kNeededPerLogCount = 0.25F, kMoreToBeFirm = 1.5F;
constexpr float kMostTableShare = 0.05F;   // above it, the table offers the choice readily enough
constexpr float kLeastLinkedShare = 0.3F;  // of the examples that have a choice

bool contains(Words whole, Words part) { return !std::ranges::search(whole, part).empty(); }

}  // namespace

void UserChoices::add(int position, const SpanPhrases& found, const PhraseTable& table,
                      PhraseTable::Node node) {
  const auto [first, stop] = table.pairs(node);
  if (found.count <= 0 || first == stop) return;
  PhrasePair usual = table.pair(first);
  for (auto index = first; index < stop; ++index) {
    const PhrasePair pair = table.pair(index);
    if (pair.scores[kTargetGivenSource] > usual.scores[kTargetGivenSource]) usual = pair;
  }

  // Links often miss part of a new translation, so an example counts if it has the words at all.
  float all = 0;
  std::vector<float> counts(found.phrases.size());
  for (std::size_t example = 0; example < evidence_.weights.size(); ++example) {
    const float count = evidence_.weights[example].count;
    const Words target = evidence_.targets[example];
    if (!std::ranges::count(evidence_.sources[example], evidence_.sentence[position])) continue;
    all += count;
    for (std::size_t i = 0; i < counts.size() && !contains(target, usual.words); ++i) {
      if (contains(target, found.phrases[i].words)) counts[i] += count;
    }
  }
  Words chosen;
  float count = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const ExamplePhrase& phrase = found.phrases[i];
    const bool is_linked =
        std::ranges::count(phrase.links, 0U) == 0 && phrase.count >= kLeastLinkedShare * counts[i];
    if (is_linked && std::pair(counts[i], phrase.words.size()) > std::pair(count, chosen.size())) {
      chosen = phrase.words;
      count = counts[i];
    }
  }

  float table_share = 0;
  for (auto index = first; index < stop; ++index) {
    const PhrasePair pair = table.pair(index);
    if (contains(pair.words, chosen)) table_share += std::exp(pair.scores[kTargetGivenSource]);
  }
  const float needed =
      kNeeded + kNeededPerLogCount * std::log(table_total(usual.scores, kTargetGivenSource));
  const float support = std::min(1.F, (count / kFreshCount - needed) / kMoreToBeFirm);
  if (count > 0 && support > 0 && table_share <= kMostTableShare) {
    const float firmness = support * count / all;
    choices_.push_back({position, chosen, usual.words, firmness * firmness});
  }
}

float UserChoices::overruled(Span span, const PhrasePair& pair, std::uint32_t content_words) const {
  float sum = 0;
  for (const auto& [position, chosen, usual, firmness] : choices_) {
    const auto kept = std::ranges::search(pair.words, usual);
    if (span.start <= position && position < span.end) {
      if (!kept.empty() || !contains(pair.words, chosen)) sum += firmness;
    } else if (!kept.empty() && !(pair.links[kept.begin() - pair.words.begin()] & content_words)) {
      sum += firmness;  // a neighbour's phrase brings the usual word back
    }
  }
  return sum;
}

}  // namespace tilmach
