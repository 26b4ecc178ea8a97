#include "evidence/symmetrisation.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

namespace tilmach {
namespace {

// The least posteriors of a link.
constexpr float kToSeed = 0.25F;  // the geometric mean of the two directions
constexpr float kToGrowTarget = 0.4F, kToGrowSource = 0.5F;
constexpr float kToPairLeftovers = 0.3F;  // their sum
constexpr int kLongestUnsplit = 2;        // tokens; a longer word may be a compound

class Linker {
 public:
  Linker(std::vector<LinkPosterior> posteriors, Words source, std::size_t target_length)
      : posteriors_(std::move(posteriors)),
        source_(source),
        is_source_linked_(source.size()),
        sources_of_(target_length) {
    std::erase_if(posteriors_, [](const auto& p) { return sum(p) <= kToPairLeftovers; });
    std::ranges::stable_sort(posteriors_, std::greater(),
                             [](const auto& p) { return mean(p) + sum(p) / 4; });
  }

  void link_free_pairs(bool is_last) {
    for (const LinkPosterior& p : posteriors_) {
      const bool is_free = !is_source_linked_[p.link.source] && sources_of_[p.link.target].empty();
      if (is_free && (mean(p) > kToSeed || (is_last && !is_suffix(p.link.source)))) add(p.link);
    }
  }

  // A suffix is left free, so that its word's phrases hold for the word's other forms.
  void grow() {
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (const auto& [link, of_target, of_source] : posteriors_) {
        const auto [i, j] = link;
        const bool joins_target =
            sources_of_[j].empty() && of_target > kToGrowTarget && (has(i, j - 1) || has(i, j + 1));
        const bool joins_source = !is_source_linked_[i] && of_source > kToGrowSource &&
                                  !is_suffix(i) && (is_near(i - 1, j) || is_near(i + 1, j));
        if (joins_target || joins_source) {
          add(link);
          has_grown = true;
        }
      }
    }
  }

  // So that no phrase has half of the target word from `start` to `end`.
  void complete_word(std::uint32_t start, std::uint32_t end) {
    std::set<std::uint32_t> sources;
    for (auto j = start; j < end; ++j) sources.insert(sources_of_[j].begin(), sources_of_[j].end());
    if (sources.empty()) return;
    if (end - start <= kLongestUnsplit) {
      if (!are_neighbours(sources)) keep_best_word(sources, start, end);
      std::erase_if(sources,
                    [&, all = sources](auto i) { return is_suffix(i) && all.contains(i - 1); });
      std::fill(sources_of_.begin() + start, sources_of_.begin() + end, sources);
    }
    for (auto j = start + 1; j < end; ++j) {
      if (sources_of_[j].empty()) sources_of_[j] = sources_of_[j - 1];
    }
    for (auto j = end - 1; j > start; --j) {
      if (sources_of_[j - 1].empty()) sources_of_[j - 1] = sources_of_[j];
    }
  }

  std::vector<Link> links() const {
    std::vector<Link> result;
    for (std::uint32_t j = 0; j < sources_of_.size(); ++j) {
      for (std::uint32_t i : sources_of_[j]) result.push_back({i, j});
    }
    std::ranges::stable_sort(result, {}, &Link::source);
    return result;
  }

 private:
  static float sum(const LinkPosterior& p) { return p.of_target + p.of_source; }
  static float mean(const LinkPosterior& p) { return std::sqrt(p.of_target * p.of_source); }

  bool is_suffix(std::uint32_t i) const { return source_[i] & 1; }

  // A position before the start wraps round, and so is past the end.
  bool has(std::uint32_t i, std::uint32_t j) const {
    return j < sources_of_.size() && sources_of_[j].contains(i);
  }
  bool is_near(std::uint32_t i, std::uint32_t j) const {
    return has(i, j - 1) || has(i, j) || has(i, j + 1);
  }

  void add(Link link) {
    is_source_linked_[link.source] = true;
    sources_of_[link.target].insert(link.source);
  }

  std::ptrdiff_t word_of(std::uint32_t i) const {
    return std::ranges::count_if(source_.first(i + 1), [](WordId token) { return !(token & 1); });
  }

  bool are_neighbours(const std::set<std::uint32_t>& sources) const {
    const auto skips_a_word = [&](auto a, auto b) { return word_of(b) > word_of(a) + 1; };
    return std::ranges::adjacent_find(sources, skips_a_word) == sources.end();
  }

  void keep_best_word(std::set<std::uint32_t>& sources, std::uint32_t start,
                      std::uint32_t end) const {
    const Link best = std::ranges::find_if(posteriors_, [&](const LinkPosterior& p) {
                        const auto [i, j] = p.link;
                        return start <= j && j < end && has(i, j);
                      })->link;
    std::erase_if(sources, [&](auto i) { return word_of(i) != word_of(best.source); });
  }

  std::vector<LinkPosterior> posteriors_;  // the likeliest first
  Words source_;
  std::vector<bool> is_source_linked_;
  std::vector<std::set<std::uint32_t>> sources_of_;  // each target token
};

}  // namespace

std::vector<Link> symmetrise(std::vector<LinkPosterior> posteriors, Words source,
                             std::span<const std::uint32_t> word_lengths) {
  Linker linker(std::move(posteriors), source,
                std::reduce(word_lengths.begin(), word_lengths.end()));
  for (bool is_last : {false, true}) {
    linker.link_free_pairs(is_last);
    linker.grow();
  }
  std::uint32_t start = 0;
  for (std::uint32_t length : word_lengths) {
    linker.complete_word(start, start + length);
    start += length;
  }
  return linker.links();
}

}  // namespace tilmach
