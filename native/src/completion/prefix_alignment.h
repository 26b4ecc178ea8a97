// Aligns what a translator has typed to a sentence's phrases, a token at a time, and says which
// tokens the phrases would write next.
//
// It is the forward algorithm over the decoder's search space, with a beam for each target
// position (Wuebker et al. 2016). Edits let it go through any prefix (Koehn 2009).
#pragma once

#include <array>
#include <vector>

#include "completion/adapted_lm.h"
#include "decoder/coverage.h"

namespace tilmach {

// Costs are in nats.
struct AlignmentOptions {
  float scale;              // of the phrases' scores
  float lm_weight;          // of the n-gram model, in its estimate of what is still to be written
  float adaptation_weight;  // of what the examples add to that model
  float reordering_scale;
  float forward_jump, backward_jump, jump_power;  // a jump costs its length to this power
  float zone_break;                               // for leaving or entering a zone past its mark
  float omission, omission_per_importance;        // for never translating a source token
  float insertion;                                // for a token that translates nothing
  float substitution;                             // for one that is no phrase's translation
  float late_start, early_end;                    // for leaving out an end of a phrase
  std::size_t beam_size;
};

struct Phrase {
  Span span;
  std::vector<Symbol> symbols;
  float score;  // without the language model, but in its unit
  ReorderingScores reordering;
};

struct SourcePosition {
  float importance;  // negative if nothing stands for it in any case
  int zone;          // any number for the innermost zone that is open before it
  int closes_from;   // once it is translated, so is all from here up to it
};

// Another symbol that a typed token may stand for.
struct Likeness {
  Symbol symbol;
  float weight;
};

class PrefixAlignment {
 public:
  // One way to have written the prefix.
  struct Item {
    Coverage<64> coverage;
    Span last;
    std::uint32_t written;  // the last token, among those of all phrases
    double weight;          // with the estimate of all that is still to be written
  };
  using Beam = std::vector<Item>;  // its weights sum to 1

  // `column` numbers the symbols densely, and must know them all.
  PrefixAlignment(std::vector<Phrase> phrases, std::vector<SourcePosition> positions,
                  const AdaptedLm& lm, const IndexMap& column, const AlignmentOptions& options);

  static Beam start() { return {{{}, {}, kNoToken, 1}}; }

  Beam advance(const Beam& beam, std::span<const Likeness> token) const;

  // Adds each symbol's weight to its column, and returns that of the sentence's end. They lack
  // the language model's score for that one token.
  double predict(const Beam& beam, std::span<double> by_column) const;

  // The best way to translate what the beam's items have left. They may be another alignment's, if
  // that has the same phrases.
  std::vector<Symbol> finish(const Beam& beam, TargetState target, const AdaptedLm& lm) const;

  const AlignmentOptions& options() const { return options_; }

 private:
  using Turns = std::array<float, kOrientations>;

  static constexpr std::uint32_t kNoToken = ~0U;
  static constexpr int kWindow = 64;

  struct Token {
    Symbol symbol;
    std::uint32_t column, span, phrase;
    bool is_last;
    double entry;  // the phrase's weight, if this is the first of its tokens to be written
    double step;   // what it gains by this token after the one before
  };

  class SuffixSearch;

  void add_tokens(const std::vector<Phrase>& phrases, const AdaptedLm& lm, const IndexMap& column,
                  std::vector<double>& log_entries, std::vector<double>& log_estimates);
  std::vector<double> estimate_gaps(std::span<const double> log_estimates);

  int length() const { return static_cast<int>(positions_.size()) - 1; }
  bool is_inside_phrase(const Item& item) const {
    return item.written != kNoToken && !tokens_[item.written].is_last;
  }
  double free_weight(const Item& item) const {
    return is_inside_phrase(item) ? item.weight * early_end_ : item.weight;
  }
  double gap(int start, int end) const {
    return end == length() ? 1 : gaps_[start * (kWindow + 1) + end - start];
  }
  double forward(const Item& item, Orientation turn) const {
    return item.written == kNoToken ? 1 : forward_[tokens_[item.written].phrase][turn];
  }
  double reach(const Item& item, Span span) const;
  double leaving_out(const Coverage<64>& coverage, int start, int end) const;
  Item covering(const Item& item, Span span, std::uint32_t written, double weight) const;

  AlignmentOptions options_;
  double early_end_, zone_break_;
  std::vector<SourcePosition> positions_;    // and one for the end
  std::vector<Span> spans_;                  // ascending
  std::vector<std::uint32_t> first_span_;    // from each position on
  std::vector<Token> tokens_;                // phrase after phrase
  std::vector<std::uint32_t> by_symbol_;     // the same, sorted
  std::vector<std::uint32_t> first_phrase_;  // of each span, then the end
  std::vector<std::uint32_t> first_token_;   // of each phrase
  std::vector<Turns> backward_, forward_;    // of each phrase
  // Weights are relative to the estimate for the rest of the sentence, so they stay near 1.
  std::vector<double> gaps_, omissions_, substitutions_, jumps_;
};

}  // namespace tilmach
