// Phrase pairs with their translation and reordering scores, over memory-mapped arrays.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "common/types.h"

namespace tilmach {

enum Orientation : std::uint8_t { kMonotone, kSwap, kDiscontinuous };
inline constexpr std::size_t kOrientations = 3;

// ln p of each orientation toward the previous phrase, then toward the next.
using ReorderingScores = std::array<float, 2 * kOrientations>;

struct PhrasePair {
  Words words;
  std::span<const std::uint32_t> links;  // for each word, a bit for each source token it translates
  std::span<const float> scores;         // empty unless the pair comes from the table
  ReorderingScores reordering{};
};

// Pairs have most of their parts in common with others, so they point into shared lists.
struct PairRecord {
  std::uint32_t first_word, length;
  std::uint32_t first_link;
  std::uint32_t reordering;
};

struct PhraseTable {
  using Node = std::uint32_t;
  static constexpr Node kRoot = 0;
  static constexpr std::size_t kMaxSourceLength = 32;  // the bits of a link

  // Sorted keys, parent << 32 | source word. The key at index i is node i + 1.
  std::span<const std::uint64_t> trie;
  std::span<const std::uint32_t> first_pair;  // of each node, then the end
  std::span<const PairRecord> records;
  std::span<const float> scores;  // `score_count` for each pair
  std::size_t score_count;
  Words words;
  std::span<const std::uint32_t> links;
  std::span<const ReorderingScores> reorderings;

  void check_shapes() const {
    check_model(
        first_pair.size() == trie.size() + 2 && scores.size() == records.size() * score_count,
        "the phrase table's arrays disagree in size");
  }

  std::optional<Node> extend(Node prefix, WordId word) const {
    const std::uint64_t key = pack(prefix, word);
    const auto found = std::lower_bound(trie.begin(), trie.end(), key);
    if (found == trie.end() || *found != key) return std::nullopt;
    return static_cast<Node>(found - trie.begin() + 1);
  }

  // The half-open range of pairs whose source side is the node's phrase.
  std::pair<std::uint32_t, std::uint32_t> pairs(Node node) const {
    return {first_pair[node], first_pair[node + 1]};
  }

  PhrasePair pair(std::uint32_t index) const {
    check_model(index < records.size(), "phrase pair out of range");
    const auto [first_word, length, first_link, reordering] = records[index];
    check_model(std::size_t{first_word} + length <= words.size() &&
                    std::size_t{first_link} + length <= links.size() &&
                    reordering < reorderings.size(),
                "a phrase pair points outside the table");
    return {words.subspan(first_word, length), links.subspan(first_link, length),
            scores.subspan(index * score_count, score_count), reorderings[reordering]};
  }
};

}  // namespace tilmach
