#include "evidence/hmm_aligner.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace tilmach {
namespace {

constexpr float kSmoothing = 0.5F;    // links that a word is taken to have with all others
constexpr float kNewWordPull = 3.0F;  // how much more than chance a word with no links attracts
constexpr float kOtherChoice = 0.3F;  // a correction often gives a known word a new translation
// Counted jumps are too sure of themselves: they would split a known word to avoid a swap.
constexpr float kJumpPower = 0.3F;
constexpr float kLoneShare = 0.15F;       // of a new token's uses that are expected to have no link
constexpr float kLeastPosterior = 0.65F;  // of a link, in the two directions together
constexpr float kMostLoneShare = 0.2F;    // of a token that ought to have a link
constexpr float kLeastLoosePosterior = 0.12F;

// The word that each token of the aligned view belongs to.
std::vector<WordId> words_of_tokens(const Views& source) {
  const auto words = first_tokens(source[kWordView]);
  const auto starts = word_starts(source[kAlignedView]);
  std::vector<WordId> result;
  for (std::size_t i = 0; i < words.size(); ++i) result.resize(starts[i + 1], words[i]);
  return result;
}

// p(b | a) / p(b), from the counts of the links of both, of a, of b, and of all.
float association(float both, float of_given, float of_other, float all) {
  return (both * all / (of_other + 1) + kSmoothing * kNewWordPull) / (of_given + kSmoothing);
}

void normalise(std::vector<float>& first, std::vector<float>& second) {
  const float total =
      std::reduce(first.begin(), first.end()) + std::reduce(second.begin(), second.end());
  for (auto* values : {&first, &second}) {
    for (float& value : *values) value /= total;
  }
}

}  // namespace

void HmmAligner::add(Event event, WordId first, WordId second, float weight) {
  const auto [index, is_new] = indexes_.emplace({pack(first, second), event}, counts_.size());
  if (is_new) counts_.push_back(0);
  counts_[index] += weight;
}

float HmmAligner::count_of(Event event, WordId first, WordId second) const {
  const std::uint32_t index = indexes_.find({pack(first, second), event});
  return (index == IndexMap::kAbsent ? 0 : counts_[index]) +
         (base_ ? base_->count_of(event, first, second) : 0);
}

void HmmAligner::count(const Views& source, Words target, std::span<const Link> links,
                       float weight) {
  const Words tokens = source[kAlignedView];
  const auto words = words_of_tokens(source);
  std::vector<int> of_source(tokens.size(), -1), of_target(target.size(), -1);  // the first links
  for (const auto [i, j] : links) {
    add(kTokenPair, tokens[i], target[j], weight);
    add(kWordPair, words[i], target[j], weight);
    add(kToken, tokens[i], 0, weight);
    add(kWord, words[i], 0, weight);
    add(kTarget, target[j], 0, weight);
    if (of_source[i] < 0) of_source[i] = j;
    if (of_target[j] < 0) of_target[j] = i;
  }
  add(kLinks, 0, 0, weight * links.size());
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (of_source[i] < 0) add(kLoneToken, tokens[i], 0, weight);
  }
  for (std::size_t j = 0; j < target.size(); ++j) {
    if (of_target[j] < 0) add(kLoneTarget, target[j], 0, weight);
  }
  count_jumps(kFromSource, of_target, weight);
  count_jumps(kFromTarget, of_source, weight);
}

void HmmAligner::count_jumps(Direction direction, const std::vector<int>& places, float weight) {
  int previous = -1;
  for (int place : places) {
    if (place < 0) continue;
    add(kJump, direction, std::clamp(place - previous, -kLongestJump, kLongestJump), weight);
    previous = place;
  }
}

std::vector<Link> HmmAligner::align(const Views& source, Words target) const {
  const Words tokens = source[kAlignedView];
  if (tokens.empty() || target.empty()) return {};
  const auto words = words_of_tokens(source);
  const float all = count_of(kLinks) + 1;
  const auto lone_share = [](float lone, float linked) {
    return (lone + kLoneShare) / (lone + linked + 1);
  };
  Matrix of_targets(target.size(), std::vector<float>(tokens.size()));
  Matrix of_tokens(tokens.size(), std::vector<float>(target.size()));
  std::vector<float> target_counts, lone_targets, lone_tokens;
  for (WordId word : target) {
    target_counts.push_back(count_of(kTarget, word));
    lone_targets.push_back(lone_share(count_of(kLoneTarget, word), target_counts.back()));
  }
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const float token = count_of(kToken, tokens[i]), word = count_of(kWord, words[i]);
    lone_tokens.push_back(lone_share(count_of(kLoneToken, tokens[i]), token));
    const float other_choice = (tokens[i] & 1) ? 0 : kOtherChoice;
    for (std::size_t j = 0; j < target.size(); ++j) {
      const float with_token = count_of(kTokenPair, tokens[i], target[j]);
      const float with_word = count_of(kWordPair, words[i], target[j]);
      const float other = target_counts[j];
      const float of_target =
          association(with_token, token, other, all) + association(with_word, word, other, all);
      const float of_token =
          association(with_token, other, token, all) + association(with_word, other, word, all);
      of_targets[j][i] = of_target / 2 + other_choice;
      of_tokens[i][j] = of_token / 2 + other_choice;
    }
  }
  const Matrix forward = posteriors(kFromSource, of_targets, lone_targets);
  const Matrix reverse = posteriors(kFromTarget, of_tokens, lone_tokens);
  const auto posterior = [&](auto i, auto j) { return forward[j][i] + reverse[i][j]; };
  std::vector<bool> is_token_sure(tokens.size());
  std::vector<float> claims(target.size());  // the highest posterior of a token that has a link
  for (std::uint32_t i = 0; i < tokens.size(); ++i) {
    for (std::uint32_t j = 0; j < target.size(); ++j) {
      if (posterior(i, j) > kLeastPosterior) is_token_sure[i] = true;
    }
    for (std::uint32_t j = 0; is_token_sure[i] && j < target.size(); ++j) {
      claims[j] = std::max(claims[j], posterior(i, j));
    }
  }
  std::vector<Link> links;
  for (std::uint32_t i = 0; i < tokens.size(); ++i) {
    for (std::uint32_t j = 0; j < target.size(); ++j) {
      if (posterior(i, j) > kLeastPosterior) links.push_back({i, j});
    }
    if (is_token_sure[i] || (tokens[i] & 1) || lone_tokens[i] > kMostLoneShare) continue;
    // Among several new words no single link is likely, so each takes a whole run of free words.
    // The runs overlap, which makes the new words one phrase.
    const auto loose = [&](std::uint32_t j) {
      return j < target.size() && posterior(i, j) > claims[j] ? posterior(i, j) : 0;
    };
    std::uint32_t j =
        std::ranges::max(std::views::iota(0U, static_cast<unsigned>(target.size())), {}, loose);
    while (loose(j - 1) > kLeastLoosePosterior) --j;
    for (; loose(j) > kLeastLoosePosterior; ++j) links.push_back({i, j});
  }
  return links;
}

// Forward-backward. emissions[t][s] is for token t from state s. A token with no link, which has
// the weight lone[t], leaves the state as it is.
HmmAligner::Matrix HmmAligner::posteriors(Direction direction, const Matrix& emissions,
                                          const std::vector<float>& lone) const {
  const int length = static_cast<int>(emissions.size());
  const int states = static_cast<int>(emissions[0].size());
  // jumps[states + d] is the weight of moving by d. The longest jump stands for all longer ones.
  std::vector<float> jumps;
  for (int d = -states; d <= states; ++d) {
    const float count = count_of(kJump, direction, std::clamp(d, -kLongestJump, kLongestJump)) + 1;
    jumps.push_back(std::pow(std::abs(d) < kLongestJump ? count : count / std::abs(d), kJumpPower));
  }
  const auto from = [&](int state) { return jumps.data() + states - state; };
  std::vector<float> totals;  // of the jumps from each state, the first being before the start
  for (int s = -1; s < states; ++s) totals.push_back(std::reduce(from(s), from(s) + states));

  Matrix linked(length, std::vector<float>(states));
  Matrix unlinked(length, std::vector<float>(states + 1));
  std::vector<float> before(states + 1);
  before[0] = 1;
  for (int t = 0; t < length; ++t) {
    for (int s = -1; s < states; ++s) {
      const float mass = before[s + 1] / totals[s + 1];
      const float* jump = from(s);
      for (int next = 0; next < states; ++next) linked[t][next] += mass * jump[next];
      unlinked[t][s + 1] = before[s + 1] * lone[t];
    }
    for (int s = 0; s < states; ++s) linked[t][s] *= (1 - lone[t]) * emissions[t][s];
    normalise(linked[t], unlinked[t]);
    before = unlinked[t];
    for (int s = 0; s < states; ++s) before[s + 1] += linked[t][s];
  }
  std::vector<float> after(states + 1, 1), ahead(states), none;
  for (int t = length - 1; t >= 0; --t) {
    for (int s = 0; s <= states; ++s) unlinked[t][s] *= after[s];
    for (int s = 0; s < states; ++s) {
      linked[t][s] *= after[s + 1];
      ahead[s] = (1 - lone[t]) * emissions[t][s] * after[s + 1];
    }
    normalise(linked[t], unlinked[t]);
    for (int s = -1; s < states; ++s) {
      const float moved = std::inner_product(ahead.begin(), ahead.end(), from(s), 0.F);
      after[s + 1] = after[s + 1] * lone[t] + moved / totals[s + 1];
    }
    normalise(after, none);
  }
  return linked;
}

}  // namespace tilmach
