// Applies the user's choices of words to a sentence's phrases.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "decoder/features.h"
#include "evidence/evidence.h"

namespace tilmach {

class ChoicePhrases {
 public:
  explicit ChoicePhrases(std::span<const UserChoice> choices) : choices_(choices) {}

  bool empty() const { return choices_.empty(); }

  bool is_chosen(Span span, Words translation) const {
    return std::ranges::any_of(choices_, [&](const UserChoice& choice) {
      return is_inside(choice, span) && std::ranges::equal(translation, choice.chosen);
    });
  }

  // The pair with the user's words in place of the usual ones, if it has any of those.
  std::optional<PhrasePair> reworded(Span span, PhrasePair pair) {
    bool is_changed = false;
    for (const UserChoice& choice : choices_) {
      if (!is_inside(choice, span)) continue;
      const auto found = std::ranges::search(pair.words, choice.usual);
      if (found.empty()) continue;
      const std::size_t start = found.begin() - pair.words.begin();
      const std::vector<std::uint32_t> links(choice.chosen.size(),
                                             1U << (choice.position - span.start));
      pair.words = replaced(pair.words, start, found.size(), choice.chosen);
      pair.links = replaced(pair.links, start, found.size(), links);
      is_changed = true;
    }
    return is_changed ? std::optional(pair) : std::nullopt;
  }

  // Sums the firmness of the choices that a translation of the span goes against.
  // `content_words` has a bit for each of the span's words that is not just grammar.
  float overruled(Span span, const PhrasePair& pair, std::uint32_t content_words) const {
    float sum = 0;
    for (const UserChoice& choice : choices_) {
      const auto kept = std::ranges::search(pair.words, choice.usual);
      if (is_inside(choice, span)) {
        if (!kept.empty() || !contains(pair.words, choice.chosen)) sum += choice.firmness;
      } else if (!kept.empty() &&
                 !(pair.links[kept.begin() - pair.words.begin()] & content_words)) {
        sum += choice.firmness;  // a neighbour's phrase brings the usual word back
      }
    }
    return sum;
  }

 private:
  static bool is_inside(const UserChoice& choice, Span span) {
    return span.start <= choice.position && choice.position < span.end;
  }

  Words replaced(Words whole, std::size_t start, std::size_t count, Words part) {
    auto& result = rows_.emplace_back(whole.begin(), whole.begin() + start);
    result.insert(result.end(), part.begin(), part.end());
    result.insert(result.end(), whole.begin() + start + count, whole.end());
    return result;
  }

  std::span<const UserChoice> choices_;
  std::deque<std::vector<std::uint32_t>> rows_;  // which reworded pairs point to
};

}  // namespace tilmach
