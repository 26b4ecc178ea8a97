// Queries a binary file of KenLM in place: its probing hash tables, or its trie (Heafield 2011).
//
// The caller reads the header, and says where each part is. Every read is checked against the
// size of the file.
#pragma once

#include <cstring>
#include <optional>
#include <vector>

#include "common/types.h"

namespace tilmach {

// The n-grams of one order. Places are in bytes from the start of the file.
struct KenlmLevel {
  std::uint64_t start;
  std::uint64_t size;  // in records; a hash table's include the empty ones
  std::uint64_t record_bits;
  // A record of the trie packs a word, its scores, and the low bits of its first child's index.
  std::uint8_t word_bits = 0, child_bits = 0;
  // If there are bins, the scores are indexes into them, and not floats.
  std::uint8_t probability_bits = 0, backoff_bits = 0;
  std::uint64_t probability_bins = 0, backoff_bins = 0;
  // For each value of the high bits of a child's index, the first record that has it.
  std::uint64_t high_bits_start = 0, high_bits_count = 0;
};

class KenlmModel {
 public:
  KenlmModel(std::span<const std::uint8_t> file, std::vector<KenlmLevel> levels, bool is_trie);

  // A state is a length, that many words from the latest back, and the back-off weight of each
  // context that they make. Unused numbers are 0, so equal states have equal numbers.
  std::size_t state_size() const { return 1 + 2 * longest_context(); }

  // Returns ln p(word | state), and writes the next state into the zeroed `next`.
  float advance(std::span<const std::uint32_t> state, WordId word,
                std::span<std::uint32_t> next) const;

 private:
  // An n-gram, and what is needed to find those that have one more word before it.
  struct Entry {
    float probability;      // log10
    std::uint32_t backoff;  // the bits of a float
    std::uint64_t hash = 0;
    std::uint64_t first_child = 0, end_child = 0;
    bool has_children = true;
  };

  std::size_t longest_context() const { return levels_.size() - 1; }

  template <class T>
  T read(std::uint64_t place) const {
    check_model(place <= file_.size() - sizeof(T), "the KenLM file points past its end");
    T value;
    std::memcpy(&value, file_.data() + place, sizeof(T));
    return value;
  }

  std::uint64_t field(const KenlmLevel& level, std::uint64_t record, unsigned offset,
                      unsigned bits) const;
  Entry unigram(WordId word) const;
  Entry hashed_entry(std::uint64_t place, std::uint64_t hash, bool is_longest) const;
  std::optional<Entry> find_hashed(const KenlmLevel& level, const Entry& suffix, WordId word) const;
  std::optional<Entry> find_in_trie(const KenlmLevel& level, const Entry& suffix,
                                    WordId word) const;
  Entry trie_entry(const KenlmLevel& level, std::uint64_t record) const;
  std::uint64_t first_child(const KenlmLevel& level, std::uint64_t record) const;

  std::span<const std::uint8_t> file_;
  std::vector<KenlmLevel> levels_;
  bool is_trie_;
};

}  // namespace tilmach
