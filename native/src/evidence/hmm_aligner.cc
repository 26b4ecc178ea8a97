#include "evidence/hmm_aligner.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "evidence/symmetrisation.h"

namespace tilmach {
namespace {

constexpr float kSmoothing = 0.5F;    // links that a word is taken to have with all others
constexpr float kNewWordPull = 3.0F;  // how much more than chance a word with no links attracts
constexpr float kOtherChoice = 0.3F;  // a correction often gives a known word a new translation
constexpr float kCommonLinks = 1000;  // a token with far more, as a full stop has, hardly gets one
constexpr float kReplacement = 0.5F;  // the same, where its usual translations are missing
// Counted jumps are too sure of themselves: they would split a known word to avoid a swap.
constexpr float kJumpPower = 0.6F;
constexpr float kLoneShare = 0.15F;     // of a new token's uses that are expected to have no link
constexpr float kMostRareLinks = 10;    // in training, of a token whose company is counted
constexpr float kMostLoneShare = 0.2F;  // of a token that ought to have a link
constexpr float kLeastUsualShare = 0.05F;  // of a token's links, for a usual translation
constexpr float kUsualCompany = 0.7F;      // the share of a token's pairs that have its translation
constexpr float kCompanyPower = 0.7F;      // neighbouring pairs share words for other reasons too
constexpr float kLeastCompany = 0.2F, kMostCompany = 300;

// The word that each token of the aligned view belongs to.
std::vector<WordId> words_of_tokens(const Views& source) {
  const auto words = first_tokens(source[kWordView]);
  const auto starts = word_starts(source[kAlignedView]);
  std::vector<WordId> result;
  for (std::size_t i = 0; i < words.size(); ++i) result.resize(starts[i + 1], words[i]);
  return result;
}

// p(b | a) / p(b), from the counts of the links of both, of a, of b, and of all.
float association(float both, float of_given, float of_other, float all, float company) {
  const float prior = kSmoothing * kNewWordPull * company;
  return (both * all / (of_other + 1) + prior) / (of_given + kSmoothing);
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
  count_company(tokens, target, weight);
}

void HmmAligner::count_company(Words tokens, Words target, float weight) {
  const std::set<WordId> words(target.begin(), target.end());
  add(kPairs, 0, 0, weight);
  for (WordId word : words) add(kPairsWithTarget, word, 0, weight);
  for (WordId token : std::set<WordId>(tokens.begin(), tokens.end())) {
    if (!is_open(token, target)) continue;
    add(kPairsWithToken, token, 0, weight);
    for (WordId word : words) add(kPairsWithBoth, token, word, weight);
  }
}

// Whether training does not say how this pair translates the token: it is rare, or else none of its
// usual translations is there.
bool HmmAligner::is_open(WordId token, Words target) const {
  if (!base_ || (token & 1)) return false;
  const float links = base_->count_of(kToken, token);
  if (links <= kMostRareLinks) return true;
  if (base_->count_of(kLoneToken, token) > kMostLoneShare * links) return false;
  return std::ranges::none_of(target, [&](WordId word) {
    return base_->count_of(kTokenPair, token, word) > kLeastUsualShare * links;
  });
}

// How much likelier it is that the word translates the token, given how many of the token's pairs
// had the word. This finds a new word's translation even where the first links missed it.
float HmmAligner::company(WordId token, float pairs, WordId word) const {
  const float both = count_of(kPairsWithBoth, token, word);
  const float chance =
      std::min(kUsualCompany, (count_of(kPairsWithTarget, word) + 1) / (count_of(kPairs) + 1));
  const float log_odds = both * std::log(kUsualCompany / chance) +
                         (pairs - both) * std::log((1 - kUsualCompany) / (1 - chance));
  return std::clamp(std::exp(kCompanyPower * log_odds), kLeastCompany, kMostCompany);
}

void HmmAligner::count_jumps(Direction direction, const std::vector<int>& places, float weight) {
  int previous = -1;
  for (int place : places) {
    if (place < 0) continue;
    add(kJump, direction, std::clamp(place - previous, -kLongestJump, kLongestJump), weight);
    previous = place;
  }
}

std::vector<Link> HmmAligner::align(const Views& source, Words target,
                                    std::span<const std::uint32_t> word_lengths) const {
  check_argument(
      std::reduce(word_lengths.begin(), word_lengths.end(), std::size_t{0}) == target.size(),
      "the words do not add up to the target");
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
    const bool open = is_open(tokens[i], target);
    const float pairs = open ? count_of(kPairsWithToken, tokens[i]) : 0;
    const bool is_replaced = open && token > kMostRareLinks;
    for (std::size_t j = 0; j < target.size(); ++j) {
      const float with_token = count_of(kTokenPair, tokens[i], target[j]);
      const float with_word = count_of(kWordPair, words[i], target[j]);
      const float other = target_counts[j];
      const float odds = pairs > 0 ? company(tokens[i], pairs, target[j]) : 1;
      const float of_target = association(with_token, token, other, all, odds) +
                              association(with_word, word, other, all, odds);
      const float of_token = association(with_token, other, token, all, odds) +
                             association(with_word, other, word, all, odds);
      float other_choice =
          (tokens[i] & 1) ? 0 : kOtherChoice * kCommonLinks / (kCommonLinks + token);
      if (is_replaced) other_choice = kReplacement * odds;
      of_targets[j][i] = of_target / 2 + other_choice;
      of_tokens[i][j] = of_token / 2 + other_choice;
    }
  }
  const Matrix forward = posteriors(kFromSource, of_targets, lone_targets);
  const Matrix reverse = posteriors(kFromTarget, of_tokens, lone_tokens);
  std::vector<LinkPosterior> links;
  for (std::uint32_t i = 0; i < tokens.size(); ++i) {
    for (std::uint32_t j = 0; j < target.size(); ++j) {
      links.push_back({{i, j}, forward[j][i], reverse[i][j]});
    }
  }
  return symmetrise(std::move(links), tokens, word_lengths);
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
