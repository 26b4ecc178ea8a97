// Levenshtein distance to one reference, 64 rows of the table at a time (Myers 1999).
#pragma once

#include <bit>
#include <vector>

#include "combiner/alignment.h"
#include "common/types.h"

namespace tilmach {

class EditDistance {
 public:
  EditDistance(Words reference, std::size_t word_count)
      : reference_(reference),
        blocks_(reference.size() / kBits + 1),
        places_(word_count * blocks_) {
    for (std::size_t i = 0; i < reference.size(); ++i) {
      places_[reference[i] * blocks_ + i / kBits] |= Bits{1} << i % kBits;
    }
  }

  int operator()(Words words) {
    columns_.resize((words.size() + 1) * blocks_);
    std::fill_n(columns_.begin(), blocks_, Steps{~Bits{0}, 0});
    for (std::size_t j = 0; j < words.size(); ++j) {
      Steps carry{1, 0};  // the top row grows by one in each column
      for (std::size_t block = 0; block < blocks_; ++block) {
        const Bits equal = places_[words[j] * blocks_ + block];
        columns_[(j + 1) * blocks_ + block] = advance(columns_[j * blocks_ + block], equal, carry);
      }
    }
    return cell(reference_.size(), words.size());
  }

  // Links the matches and substitutions of a cheapest edit.
  Alignment align(Words words) {
    int cost = (*this)(words);
    Alignment links(words.size(), kUnaligned);
    for (std::size_t i = reference_.size(), j = words.size(); i > 0 && j > 0;) {
      const int mismatch = reference_[i - 1] != words[j - 1];
      if (cell(i - 1, j - 1) + mismatch == cost) {
        links[--j] = static_cast<int>(--i);
        cost -= mismatch;
      } else {
        cell(i - 1, j) == --cost ? --i : --j;
      }
    }
    return links;
  }

 private:
  using Bits = std::uint64_t;
  static constexpr std::size_t kBits = 64;

  // The rows at which the distance is one more, and one less, than just before.
  struct Steps {
    Bits up, down;
  };

  static Steps advance(Steps vertical, Bits equal, Steps& carry) {
    const Bits can_fall = equal | vertical.down;
    equal |= carry.down;
    const Bits level = (((equal & vertical.up) + vertical.up) ^ vertical.up) | equal;
    const Steps across{vertical.down | ~(level | vertical.up), vertical.up & level};
    const Steps shifted{across.up << 1 | carry.up, across.down << 1 | carry.down};
    carry = {across.up >> (kBits - 1), across.down >> (kBits - 1)};
    return {shifted.down | ~(can_fall | shifted.up), shifted.up & can_fall};
  }

  // The distance between two prefixes, for the words that were scored last.
  int cell(std::size_t rows, std::size_t column) const {
    int distance = static_cast<int>(column);
    for (std::size_t block = 0; block <= rows / kBits; ++block) {
      const Bits mask = block < rows / kBits ? ~Bits{0} : (Bits{1} << rows % kBits) - 1;
      const Steps& steps = columns_[column * blocks_ + block];
      distance += std::popcount(steps.up & mask) - std::popcount(steps.down & mask);
    }
    return distance;
  }

  Words reference_;
  std::size_t blocks_;
  std::vector<Bits> places_;  // where each word is in the reference
  std::vector<Steps> columns_;
};

}  // namespace tilmach
