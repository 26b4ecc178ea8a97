// Aligns a new sentence pair by the links of earlier ones, with an HMM (Vogel et al. 1996).
#pragma once

#include <array>
#include <vector>

#include "common/index_map.h"
#include "evidence/views.h"

namespace tilmach {

class HmmAligner {
 public:
  // `base` has the counts of the model's own corpus, and must outlive this aligner.
  explicit HmmAligner(const HmmAligner* base = nullptr) : base_(base) {}

  // The links start in the aligned view. A weight of -1 forgets the pair.
  void count(const Views& source, Words target, std::span<const Link> links, float weight);

  // `word_lengths` has the number of tokens in each target word.
  std::vector<Link> align(const Views& source, Words target,
                          std::span<const std::uint32_t> word_lengths) const;

 private:
  static constexpr int kLongestJump = 8;
  enum Direction : std::size_t { kFromSource, kFromTarget };
  // A token is known both by itself and by its whole word, since a new word may be cut badly.
  enum Event : std::uint32_t {
    kTokenPair,
    kWordPair,
    kToken,
    kWord,
    kTarget,
    kLoneToken,
    kLoneTarget,
    kLinks,
    kJump,
    kPairs,
    kPairsWithToken,
    kPairsWithTarget,
    kPairsWithBoth,
  };
  using Matrix = std::vector<std::vector<float>>;

  void add(Event event, WordId first, WordId second, float weight);
  float count_of(Event event, WordId first = 0, WordId second = 0) const;
  void count_jumps(Direction direction, const std::vector<int>& places, float weight);
  void count_company(Words tokens, Words target, float weight);
  bool is_open(WordId token, Words target) const;
  float company(WordId token, float pairs, WordId word) const;
  Matrix posteriors(Direction direction, const Matrix& emissions,
                    const std::vector<float>& lone) const;

  const HmmAligner* base_;
  IndexMap indexes_;
  std::vector<float> counts_;
};

}  // namespace tilmach
