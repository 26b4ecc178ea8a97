// Spans that are translated in one go, and barriers that reordering may not cross. They need no
// marks in the sentence, and a phrase may reach over their edges. Blocks must not cross each other.
#pragma once

#include <algorithm>

#include "decoder/coverage.h"
#include "decoder/source_sentence.h"

namespace tilmach {

class SpanConstraints {
 public:
  explicit SpanConstraints(const SourceSentence& sentence)
      : blocks_(sentence.blocks), barriers_(sentence.barriers) {
    const int length = static_cast<int>(sentence.words.size());
    for (const auto& [start, end] : blocks_) {
      check_argument(0 <= start && start < end && end <= length, "a block is misplaced");
    }
    for (const auto& [start, position, end] : barriers_) {
      check_argument(0 <= start && start < position && position < end && end <= length,
                     "a barrier is misplaced");
    }
  }

  bool empty() const { return blocks_.empty() && barriers_.empty(); }

  // `last_end` is how far a phrase that leaves a gap may reach.
  template <std::size_t Window>
  [[gnu::noinline]] bool allow(const Coverage<Window>& coverage, Span next, int last_end) const {
    const auto untranslated = [&](int start, int end) {
      int count = 0;
      for (int i = std::max(start, coverage.first_gap()); i < end; ++i)
        count += !coverage.covers(i);
      return count;
    };
    for (const auto& [start, end] : blocks_) {
      if (next.end <= start || end <= next.start) {
        if (start >= last_end || end <= coverage.first_gap()) continue;
        const int left = untranslated(start, end);
        if (0 < left && left < end - start) return false;
      } else if (next.start > coverage.first_gap()) {
        // Past `last_end` the block could not be finished, and past its own end it must be.
        if (end > last_end || (next.end > end && untranslated(start, next.start))) return false;
      }
    }
    return std::ranges::none_of(barriers_, [&](const Barrier& barrier) {
      return barrier.position < next.end && next.start < barrier.end &&
             untranslated(barrier.start, std::min(barrier.position, next.start));
    });
  }

 private:
  std::span<const std::pair<int, int>> blocks_;
  std::span<const Barrier> barriers_;
};

}  // namespace tilmach
