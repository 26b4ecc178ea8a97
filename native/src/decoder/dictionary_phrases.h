// The senses that dictionaries offer for a sentence, by the spans that they translate.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "decoder/example_phrases.h"
#include "decoder/source_sentence.h"

namespace tilmach {

class DictionaryPhrases {
 public:
  // `weights` are those of the senses' features. What a user has translated needs no sense.
  DictionaryPhrases(const SourceSentence& sentence, const ExamplePhrases& examples,
                    std::span<const float> weights)
      : senses_(sentence.senses), weights_(weights), by_start_(sentence.words.size()) {
    for (const Sense& sense : senses_) {
      check_argument(
          0 <= sense.start && sense.start < sense.stem_end && sense.stem_end <= sense.end &&
              sense.end <= static_cast<int>(sentence.words.size()) &&
              sense.stem_end - sense.start < kLongest && !sense.words.empty() && 0 < sense.share &&
              sense.share <= 1 && sense.features.size() == weights.size(),
          "a sense is empty or out of range");
      const auto is_learnt = [&](int end) {
        const SpanPhrases* found = examples.of({sense.start, end});
        return found && found->uses > 0 && found->count > 0;
      };
      if (is_learnt(sense.stem_end) || is_learnt(sense.end)) continue;
      const std::uint32_t stem = (1U << (sense.stem_end - sense.start)) - 1;
      ExamplePhrase phrase{sense.words, std::vector(sense.words.size(), stem)};
      by_start_[sense.start].push_back({&sense, std::move(phrase)});
    }
  }

  // No sense from `start` ends later.
  int reach(int start) const {
    int end = 0;
    for (const Entry& entry : by_start_[start]) end = std::max(end, entry.sense->end);
    return end;
  }

  // Calls `visit` with the phrase and the share of each sense that may translate the span.
  template <class Visit>
  void for_each(Span span, Visit visit) const {
    for (const auto& [sense, phrase] : by_start_[span.start]) {
      if (sense->stem_end <= span.end && span.end <= sense->end) visit(phrase, sense->share);
    }
  }

  // Any phrase has the features of the senses that it holds, so that it gains nothing by its
  // length. Each source word counts once.
  template <class Visit>
  void for_each_held(Span span, Words words, Visit visit) const {
    for (int start = span.start; start < span.end && !senses_.empty();) {
      const auto& entries = by_start_[start];
      const auto held = std::ranges::find_if(entries, [&](const Entry& entry) {
        return entry.sense->stem_end <= span.end && contains(words, entry.sense->words);
      });
      if (held != entries.end()) visit(held->sense->features);
      start = held != entries.end() ? held->sense->stem_end : start + 1;
    }
  }

  // The weighted sum of those features.
  float score(Span span, Words words) const {
    float sum = 0;
    for_each_held(span, words, [&](std::span<const float> values) {
      sum = std::inner_product(values.begin(), values.end(), weights_.begin(), sum);
    });
    return sum;
  }

 private:
  static constexpr int kLongest = PhraseTable::kMaxSourceLength;

  struct Entry {
    const Sense* sense;
    ExamplePhrase phrase;
  };

  std::span<const Sense> senses_;
  std::span<const float> weights_;
  std::vector<std::vector<Entry>> by_start_;
};

}  // namespace tilmach
