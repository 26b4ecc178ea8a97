// Zones and ordered words, which limit the phrases that may come next. They leave no dead end.
#pragma once

#include <algorithm>
#include <vector>

#include "decoder/coverage.h"
#include "decoder/span_constraints.h"

namespace tilmach {

class ReorderingConstraints {
 public:
  explicit ReorderingConstraints(const SourceSentence& sentence) : spans_(sentence) {
    if (sentence.zones.empty() && sentence.ordered.empty() && spans_.empty()) return;
    const int length = static_cast<int>(sentence.words.size());
    positions_.resize(length + 1);
    for (const auto& [opening, closing] : sentence.zones) {
      check_argument(0 <= opening && opening < closing && closing < length, "a zone is misplaced");
      positions_[opening].partner = closing;
      positions_[closing].partner = opening;
    }
    std::vector<int> open = {kNone};
    for (int i = 0; i < length; ++i) {
      Position& here = positions_[i];
      here.zone = open.back();
      if (here.partner > i) {
        open.push_back(i);
      } else if (here.partner != kNone) {
        check_argument(here.partner == open.back(), "zones cross");
        open.pop_back();
      }
    }
    int previous = kNone;
    for (int position : sentence.ordered) {
      check_argument(previous < position && position < length, "ordered words are misplaced");
      // A zone cannot be left half done, so it must wait for whatever its words wait for.
      for (int at = position; at > previous; at = positions_[at].zone) {
        positions_[at].awaits = previous;
      }
      previous = position;
    }
  }

  bool empty() const { return positions_.empty(); }

  // `last_end` is how far a phrase that leaves a gap may reach.
  template <std::size_t Window>
  bool allow(const Coverage<Window>& coverage, Span last, Span next, int last_end) const {
    const Position& first = positions_[next.start];
    if (first.zone != positions_[last.end].zone) return false;
    if (first.partner > next.start) {
      if (next.start > coverage.first_gap() && first.partner >= last_end) return false;
    } else if (first.partner != kNone) {
      for (int i = std::max(first.partner, coverage.first_gap()); i < next.start; ++i) {
        if (!coverage.covers(i)) return false;
      }
    }
    for (int i = next.start; i < next.end; ++i) {
      const int awaited = positions_[i].awaits;
      if (awaited != kNone && !coverage.covers(awaited)) return false;
    }
    return spans_.empty() || spans_.allow(coverage, next, last_end);
  }

 private:
  static constexpr int kNone = -1;

  struct Position {
    int zone = kNone;     // the opening mark of the innermost zone that is open before this word
    int partner = kNone;  // the other mark, if this word is one
    int awaits = kNone;   // a word that must be translated first
  };

  std::vector<Position> positions_;
  SpanConstraints spans_;
};

}  // namespace tilmach
