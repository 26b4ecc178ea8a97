#include "common/kenlm_model.h"

#include <algorithm>
#include <bit>
#include <numbers>

namespace tilmach {
namespace {

constexpr std::uint32_t kSignBit = 1U << 31;
// A back-off weight of minus zero marks an n-gram that is the context of no other.
constexpr std::uint32_t kNoContext = kSignBit;
constexpr unsigned kWidestField = 57;  // what eight bytes hold, whichever bit it starts at

// Probabilities are never above 0, so the file drops their sign bit or uses it as a flag.
float negative_float(std::uint64_t bits) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(bits) | kSignBit);
}

}  // namespace

KenlmModel::KenlmModel(std::span<const std::uint8_t> file, std::vector<KenlmLevel> levels,
                       bool is_trie)
    : file_(file), levels_(std::move(levels)), is_trie_(is_trie) {
  check_model(file.size() >= sizeof(std::uint64_t) && levels_.size() >= 2, "KenLM model is empty");
  for (const KenlmLevel& level : levels_) {
    check_model(std::max({level.word_bits, level.child_bits, level.probability_bits,
                          level.backoff_bits}) <= kWidestField &&
                    (is_trie || level.size > 0),
                "a level of the KenLM model is malformed");
  }
}

float KenlmModel::advance(std::span<const std::uint32_t> state, WordId word,
                          std::span<std::uint32_t> next) const {
  const std::size_t length = state[0];
  const auto words = state.subspan(1), backoffs = state.subspan(1 + longest_context());
  const auto next_words = next.subspan(1), next_backoffs = next.subspan(1 + longest_context());

  Entry entry = unigram(word);
  std::size_t matched = 0;  // words of the context
  while (true) {
    if (matched < longest_context() && entry.backoff != kNoContext) {
      next[0] = matched + 1;
      next_backoffs[matched] = entry.backoff;
    }
    if (matched == length || !entry.has_children) break;
    const KenlmLevel& level = levels_[matched + 1];
    const auto longer = is_trie_ ? find_in_trie(level, entry, words[matched])
                                 : find_hashed(level, entry, words[matched]);
    if (!longer) break;
    entry = *longer;
    ++matched;
  }
  for (std::size_t i = 0; i < next[0]; ++i) next_words[i] = i == 0 ? word : words[i - 1];

  float total = entry.probability;
  for (std::size_t i = matched; i < length; ++i) total += std::bit_cast<float>(backoffs[i]);
  // A model may give a word the probability 0, and the search needs finite scores.
  return std::max(total, -1000.F) * std::numbers::ln10_v<float>;
}

KenlmModel::Entry KenlmModel::unigram(WordId word) const {
  const std::uint64_t bytes = levels_[0].record_bits / 8, place = levels_[0].start + word * bytes;
  if (!is_trie_) return hashed_entry(place, word, false);
  return {.probability = read<float>(place),
          .backoff = read<std::uint32_t>(place + 4),
          .first_child = read<std::uint64_t>(place + 8),
          .end_child = read<std::uint64_t>(place + bytes + 8)};
}

KenlmModel::Entry KenlmModel::hashed_entry(std::uint64_t place, std::uint64_t hash,
                                           bool is_longest) const {
  const auto probability = read<std::uint32_t>(place);
  return {.probability = negative_float(probability),
          .backoff = is_longest ? kNoContext : read<std::uint32_t>(place + 4),
          .hash = hash,
          .has_children = !(probability & kSignBit)};
}

std::optional<KenlmModel::Entry> KenlmModel::find_hashed(const KenlmLevel& level,
                                                         const Entry& suffix, WordId word) const {
  const std::uint64_t hash =
      suffix.hash * 8978948897894561157ULL ^ (word + 1ULL) * 17894857484156487943ULL;
  std::uint64_t bucket = hash % level.size;
  for (std::uint64_t probes = 0; probes < level.size; ++probes) {
    const std::uint64_t place = level.start + bucket * (level.record_bits / 8);
    const auto key = read<std::uint64_t>(place);
    if (key == hash) return hashed_entry(place + sizeof(key), hash, &level == &levels_.back());
    if (key == 0) break;
    if (++bucket == level.size) bucket = 0;
  }
  return std::nullopt;
}

std::uint64_t KenlmModel::field(const KenlmLevel& level, std::uint64_t record, unsigned offset,
                                unsigned bits) const {
  const std::uint64_t bit = record * level.record_bits + offset;
  return read<std::uint64_t>(level.start + bit / 8) >> bit % 8 & ((1ULL << bits) - 1);
}

// Words are numbered in the order of their hashes, so they are spread evenly, and interpolation
// finds one in fewer steps than bisection.
std::optional<KenlmModel::Entry> KenlmModel::find_in_trie(const KenlmLevel& level,
                                                          const Entry& suffix, WordId word) const {
  std::uint64_t first = suffix.first_child, end = suffix.end_child;
  check_model(first <= end && end <= level.size, "the KenLM trie points outside a level");
  std::uint64_t lowest = 0, past_highest = std::max<std::uint64_t>(levels_[0].size, word + 1ULL);
  while (first < end) {
    const double share = static_cast<double>(word - lowest) / (past_highest - lowest);
    const auto guess = first + static_cast<std::uint64_t>(share * (end - first));
    const std::uint64_t found = field(level, guess, 0, level.word_bits);
    if (found == word) return trie_entry(level, guess);
    if (found < word) {
      first = guess + 1;
      lowest = found + 1;
    } else {
      end = guess;
      past_highest = found;
    }
  }
  return std::nullopt;
}

KenlmModel::Entry KenlmModel::trie_entry(const KenlmLevel& level, std::uint64_t record) const {
  Entry entry{.probability = 0, .backoff = kNoContext};
  const unsigned scores = level.word_bits;
  if (level.probability_bins) {
    const auto bin = field(level, record, scores + level.backoff_bits, level.probability_bits);
    entry.probability = read<float>(level.probability_bins + sizeof(float) * bin);
  } else {
    entry.probability = negative_float(field(level, record, scores, level.probability_bits));
  }
  if (&level == &levels_.back()) return entry;
  if (level.backoff_bins) {
    const auto bin = field(level, record, scores, level.backoff_bits);
    entry.backoff = read<std::uint32_t>(level.backoff_bins + sizeof(float) * bin);
  } else {
    entry.backoff = field(level, record, scores + level.probability_bits, level.backoff_bits);
  }
  entry.first_child = first_child(level, record);
  entry.end_child = first_child(level, record + 1);
  return entry;
}

std::uint64_t KenlmModel::first_child(const KenlmLevel& level, std::uint64_t record) const {
  std::uint64_t high = 0;
  for (std::uint64_t end = level.high_bits_count; high + 1 < end;) {
    const std::uint64_t middle = (high + end) / 2;
    if (read<std::uint64_t>(level.high_bits_start + sizeof(std::uint64_t) * middle) <= record) {
      high = middle;
    } else {
      end = middle;
    }
  }
  const unsigned offset = level.record_bits - level.child_bits;
  return high << level.child_bits | field(level, record, offset, level.child_bits);
}

}  // namespace tilmach
