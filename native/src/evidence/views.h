// A source sentence in each granularity, with its tokens as hashes.
#pragma once

#include <vector>

#include "common/types.h"

namespace tilmach {

// A token's lowest bit is set if it is a suffix. The first three views are always these.
enum View : std::size_t { kWordView, kStemView, kAlignedView, kLeastViews };

using Views = std::vector<Words>;

// Where each word of a view starts, and then its end.
inline std::vector<std::uint32_t> word_starts(Words view) {
  std::vector<std::uint32_t> starts;
  for (std::uint32_t i = 0; i < view.size(); ++i) {
    if (i == 0 || !(view[i] & 1)) starts.push_back(i);
  }
  starts.push_back(static_cast<std::uint32_t>(view.size()));
  return starts;
}

// A token for each word: its first.
inline std::vector<WordId> first_tokens(Words view) {
  std::vector<WordId> tokens;
  for (std::size_t i = 0; i < view.size(); ++i) {
    if (i == 0 || !(view[i] & 1)) tokens.push_back(view[i]);
  }
  return tokens;
}

inline void check_views(const Views& views, std::size_t count) {
  check_argument(views.size() == count, "a sentence needs every view");
  const std::size_t words = word_starts(views[0]).size();
  for (Words view : views) {
    check_argument(word_starts(view).size() == words, "the views have different words");
  }
}

}  // namespace tilmach
