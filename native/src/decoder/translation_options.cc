#include "decoder/translation_options.h"

#include <algorithm>
#include <cmath>

namespace tilmach {

TranslationOptions::TranslationOptions(const SourceSentence& sentence, const PhraseTable& table,
                                       const NgramModel& lm, std::span<const float> weights,
                                       std::size_t table_limit)
    : lm_(lm), weights_(weights), ranges_(sentence.words.size()) {
  check_argument(sentence.copies.size() == sentence.words.size(), "each word needs a copy");
  std::vector<bool> forced(sentence.words.size());
  for (const auto& [start, end, words] : sentence.forced_spans) {
    check_argument(0 <= start && start < end && end <= sentence_length(),
                   "a forced span is empty or outside the sentence");
    for (int i = start; i < end; ++i) {
      check_argument(!forced[i], "forced spans overlap");
      forced[i] = true;
    }
    add({start, end}, {words, {}, {}}, Origin::kForced);
    close_span({start, end}, options_.size() - 1, 1);
  }
  for (int start = sentence_length() - 1, limit = sentence_length(); start >= 0; --start) {
    if (forced[start]) {
      limit = start;
      continue;
    }
    add_table_options(sentence, table, start, limit, table_limit);
    if (const Span word{start, start + 1}; of(word).empty()) {
      add(word, {sentence.copies[start], {}, {}}, Origin::kCopied);
      close_span(word, options_.size() - 1, 1);
    }
  }
}

void TranslationOptions::add_table_options(const SourceSentence& sentence, const PhraseTable& table,
                                           int start, int limit, std::size_t table_limit) {
  limit = std::min(limit, start + static_cast<int>(PhraseTable::kMaxSourceLength));
  std::optional<PhraseTable::Node> node = PhraseTable::kRoot;
  for (int end = start + 1; end <= limit; ++end) {
    node = table.extend(*node, sentence.words[end - 1]);
    if (!node) return;
    const std::size_t first = options_.size();
    for (auto [index, stop] = table.pairs(*node); index < stop; ++index) {
      add({start, end}, table.pair(index), Origin::kTranslated);
    }
    if (options_.size() > first) close_span({start, end}, first, table_limit);
  }
}

void TranslationOptions::add(Span span, const PhrasePair& pair, Origin origin) {
  TranslationOption& option = options_.emplace_back();
  option.span = span;
  option.origin = origin;
  option.pair = pair;
  option.score = weights_[kPhrasePenalty] - weights_[kWordPenalty] * pair.words.size();
  if (origin == Origin::kCopied) option.score += weights_[kUnknownWord] * kUnknownWordScore;
  for (std::size_t i = 0; i < pair.scores.size(); ++i) {
    option.score += weights_[kTranslation + i] * pair.scores[i];
  }
  float reordering_sum = 0;
  for (std::size_t i = 0; i < kOrientations; ++i) {
    option.backward[i] = weights_[kReorderingBackward + i] * pair.reordering[i];
    option.forward[i] = weights_[kReorderingForward + i] * pair.reordering[kOrientations + i];
    reordering_sum += option.backward[i] + option.forward[i];
  }

  option.first_inside = static_cast<std::uint32_t>(insides_.size());
  option.first_word = pair.words.empty() ? NgramModel::kUnknown : pair.words[0];
  option.last_state = NgramModel::kNoContext;
  float lm_score = 0;
  for (WordId word : pair.words) {
    lm_score += lm_.advance(option.last_state, word);
    insides_.push_back({word, option.last_state, -lm_score});
  }
  for (Inside& inside : std::span(insides_).subspan(option.first_inside)) inside.rest += lm_score;
  option.estimate = option.score + weights_[kLanguageModel] * lm_score;
  check_model(std::isfinite(option.estimate + reordering_sum), "a phrase's score is not finite");
}

// Sorts and prunes the options from `first` on, which all have this span.
void TranslationOptions::close_span(Span span, std::size_t first, std::size_t table_limit) {
  std::stable_sort(options_.begin() + first, options_.end(),
                   [](const auto& a, const auto& b) { return a.estimate > b.estimate; });
  options_.resize(first + std::min(options_.size() - first, table_limit));
  for (std::size_t i = first; i < options_.size(); ++i) {
    std::size_t twin = first;
    while (options_[twin].forward != options_[i].forward) ++twin;
    options_[i].context = static_cast<std::uint32_t>(twin);
  }
  const int length = span.end - span.start;
  auto& by_length = ranges_[span.start];
  by_length.resize(std::max<std::size_t>(by_length.size(), length));
  by_length[length - 1] = {static_cast<std::uint32_t>(first),
                           static_cast<std::uint32_t>(options_.size() - first)};
  longest_span_ = std::max(longest_span_, length);
}

}  // namespace tilmach
