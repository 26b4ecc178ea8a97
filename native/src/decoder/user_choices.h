// How the user has been translating each word of a sentence, and how firmly.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "decoder/example_phrases.h"

namespace tilmach {

class UserChoices {
 public:
  explicit UserChoices(std::size_t sentence_length) : choices_(sentence_length) {}

  // `found` is for the one word, and `table_total` is how often training saw it.
  void set(int position, const SpanPhrases& found, float table_total) {
    if (found.count <= 0) return;
    const auto& usual = std::ranges::max(found.phrases, {}, &ExamplePhrase::count);
    // One correction decides a rare word. A common one takes several that agree.
    const float corrections = usual.count / kTrustedCount, support = corrections * corrections;
    const float agreement = std::min(1.F, usual.uses / found.uses);
    choices_[position] = {&found, usual.count / 2,
                          agreement * support / (support + std::sqrt(table_total) / 4)};
    is_empty_ = false;
  }

  // Sums the firmness of the choices in a span that a translation of it goes against.
  float overruled(Span span, Words translation) const {
    float sum = 0;
    for (int i = span.start; i < span.end && !is_empty_; ++i) {
      const auto [found, least_count, firmness] = choices_[i];
      const auto is_used = [&](const ExamplePhrase& phrase) {
        return phrase.count > least_count &&
               !std::ranges::search(translation, phrase.words).empty();
      };
      if (found && std::ranges::none_of(found->phrases, is_used)) sum += firmness;
    }
    return sum;
  }

 private:
  static constexpr float kTrustedCount = 3;  // of a correction that is trusted as the table is

  struct Choice {
    const SpanPhrases* found = nullptr;
    float least_count = 0;  // of a translation that is the user's, and not an error of alignment
    float firmness = 0;     // from 0 to 1
  };

  std::vector<Choice> choices_;
  bool is_empty_ = true;
};

}  // namespace tilmach
