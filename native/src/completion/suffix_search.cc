// A narrow stack search for the rest of a translation, from wherever its prefix has left off.
#include <algorithm>
#include <cmath>

#include "completion/prefix_alignment.h"

namespace tilmach {

class PrefixAlignment::SuffixSearch {
 public:
  SuffixSearch(const PrefixAlignment& alignment, const AdaptedLm& lm)
      : of_(alignment), lm_(lm), stacks_(alignment.length() + 1) {}

  std::vector<Symbol> run(const Beam& beam, TargetState target) {
    for (const Item& item : std::span(beam).first(std::min(beam.size(), kStarts))) {
      Partial start{item, target, std::log(item.weight), kNoToken, kNoToken};
      add(of_.is_inside_phrase(item) ? with_phrase(start, item.written + 1) : start);
    }
    std::uint32_t best = kNoToken;
    double best_score = kImpossible;
    for (auto& stack : stacks_) {
      prune(stack);
      for (std::uint32_t index : stack) {
        Partial ended = partials_[index];
        write(ended, NgramModel::kSentenceEnd);
        ended.score += std::log(of_.leaving_out(ended.item.coverage, 0, of_.length()));
        if (ended.score > best_score) std::tie(best, best_score) = std::pair(index, ended.score);
      }
      expand(stack);
    }
    std::vector<Symbol> symbols;
    for (; best != kNoToken; best = partials_[best].previous) {
      const Partial& partial = partials_[best];
      for (auto i = partial.item.written + 1; partial.first != kNoToken && i-- > partial.first;) {
        symbols.push_back(of_.tokens_[i].symbol);
      }
    }
    std::ranges::reverse(symbols);
    return symbols;
  }

 private:
  static constexpr std::size_t kStarts = 3, kPhrasesPerSpan = 6, kPopsPerPartial = 8;

  struct Partial {
    Item item;
    TargetState target;
    double score;
    std::uint32_t previous, first;  // the partial before it, and its first token
  };
  struct Extension {
    double estimate, weight;
    std::uint32_t partial, first;
  };

  void write(Partial& partial, Symbol symbol) const {
    const TargetScores scores = lm_.advance(partial.target, symbol);
    partial.score +=
        of_.options_.lm_weight * scores.lm + of_.options_.adaptation_weight * scores.adaptation;
  }

  // Writes a phrase from one of its tokens on.
  Partial with_phrase(Partial partial, std::uint32_t first) const {
    partial.first = first;
    for (partial.item.written = first;; ++partial.item.written) {
      const Token& token = of_.tokens_[partial.item.written];
      partial.score += std::log(token.step);
      write(partial, token.symbol);
      if (token.is_last) return partial;
    }
  }

  void add(const Partial& partial) {
    const auto& coverage = partial.item.coverage;
    stacks_.at(coverage.first_gap() + coverage.covered_past_gap()).push_back(partials_.size());
    partials_.push_back(partial);
  }

  void prune(std::vector<std::uint32_t>& stack) {
    std::ranges::sort(stack, std::greater(), [&](auto index) { return partials_[index].score; });
    seen_.clear();
    std::size_t kept = 0;
    for (std::size_t i = 0; i < stack.size() && kept < of_.options_.beam_size; ++i) {
      const Partial& partial = partials_[stack[i]];
      const Key key{partial.item.coverage.key(), pack(partial.target.lm, partial.item.last.end)};
      if (seen_.emplace(key, i).second) stack[kept++] = stack[i];
    }
    stack.resize(kept);
  }

  // Only the extensions that look best without their context are scored in it.
  void expand(const std::vector<std::uint32_t>& stack) {
    extensions_.clear();
    for (std::uint32_t index : stack) {
      const Item& item = partials_[index].item;
      const double share = std::exp(partials_[index].score - partials_[stack[0]].score);
      const int gap = item.coverage.first_gap(), last = std::min(of_.length(), gap + kWindow);
      for (auto span = of_.first_span_[gap]; span < of_.first_span_[last]; ++span) {
        const Orientation turn = orientation(item.last, of_.spans_[span]);
        const double reach = of_.forward(item, turn) * of_.reach(item, of_.spans_[span]);
        const std::size_t first = of_.first_phrase_[span];
        const auto end =
            std::min<std::size_t>(of_.first_phrase_[span + 1], first + kPhrasesPerSpan);
        for (std::size_t phrase = first; reach > 0 && phrase < end; ++phrase) {
          const Token& token = of_.tokens_[of_.first_token_[phrase]];
          const double weight = reach * of_.backward_[phrase][turn] * token.entry / token.step;
          extensions_.push_back({share * weight, weight, index, of_.first_token_[phrase]});
        }
      }
    }
    const std::size_t pops = std::min(extensions_.size(), kPopsPerPartial * of_.options_.beam_size);
    std::ranges::nth_element(extensions_, extensions_.begin() + pops, std::greater(),
                             &Extension::estimate);
    for (const Extension& extension : std::span(extensions_).first(pops)) {
      Partial next = partials_[extension.partial];
      const Span span = of_.spans_[of_.tokens_[extension.first].span];
      next.item = of_.covering(next.item, span, extension.first, extension.weight);
      next.score += std::log(next.item.weight);
      next.previous = extension.partial;
      if (std::isfinite(next.score)) add(with_phrase(next, extension.first));
    }
  }

  const PrefixAlignment& of_;
  const AdaptedLm& lm_;
  std::vector<Partial> partials_;
  std::vector<std::vector<std::uint32_t>> stacks_;  // by the number of covered positions
  std::vector<Extension> extensions_;
  IndexMap seen_;
};

std::vector<Symbol> PrefixAlignment::finish(const Beam& beam, TargetState target,
                                            const AdaptedLm& lm) const {
  return SuffixSearch(*this, lm).run(beam, target);
}

}  // namespace tilmach
