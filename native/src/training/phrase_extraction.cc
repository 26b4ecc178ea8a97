#include "training/phrase_extraction.h"

#include <algorithm>

#include "decoder/phrase_table.h"

namespace tilmach {
namespace {

// Positions from `first` to `last`, both included.
struct Extent {
  int first = std::numeric_limits<int>::max(), last = -1;

  bool empty() const { return last < first; }
  int length() const { return last - first + 1; }
  void include(Extent other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
};

class AlignedPair {
 public:
  AlignedPair(int source_length, int target_length, std::span<const Link> links)
      : sources_of_(target_length), target_extent_(source_length) {
    for (const Link& link : links) {
      check_argument(link.source < target_extent_.size() && link.target < sources_of_.size(),
                     "a link is outside its sentence pair");
      const int source = static_cast<int>(link.source), target = static_cast<int>(link.target);
      sources_of_[target].push_back(source);
      target_extent_[source].include({target, target});
    }
    for (auto& sources : sources_of_) std::sort(sources.begin(), sources.end());
  }

  // Calls visit(source extent, target extent) for each consistent pair.
  template <class Visit>
  void for_each_phrase_pair(int max_length, Visit visit) const {
    for (int first = 0; first < target_length(); ++first) {
      Extent core;
      for (int last = first; last < std::min(target_length(), first + max_length); ++last) {
        for (int source : sources_of_[last]) core.include({source, source});
        if (core.empty() || core.length() > max_length || !consistent(core, {first, last}))
          continue;
        // The source side may grow over unaligned words at either edge.
        for (int left = core.first; may_reach(left, core.first); --left) {
          if (core.last - left >= max_length) break;
          for (int right = core.last; may_reach(right, core.last); ++right) {
            if (right - left >= max_length) break;
            visit(Extent{left, right}, Extent{first, last});
          }
        }
      }
    }
  }

  // How the phrase stands to the target word `neighbour`, by the links at its two corners.
  Orientation orientation(int monotone_corner, int swap_corner, int neighbour) const {
    const bool monotone = linked(monotone_corner, neighbour), swap = linked(swap_corner, neighbour);
    if (monotone == swap) return kDiscontinuous;
    return monotone ? kMonotone : kSwap;
  }

  std::uint32_t alignment_hash(Extent source, Extent target) const {
    std::uint64_t hash = 0;
    for (int j = target.first; j <= target.last; ++j) {
      for (int i : sources_of_[j]) hash = hash_step(hash, pack(i - source.first, j - target.first));
    }
    return static_cast<std::uint32_t>(hash);
  }

 private:
  int source_length() const { return static_cast<int>(target_extent_.size()); }
  int target_length() const { return static_cast<int>(sources_of_.size()); }

  bool may_reach(int position, int edge) const {
    return position == edge ||
           (0 <= position && position < source_length() && target_extent_[position].empty());
  }

  bool consistent(Extent source, Extent target) const {
    Extent reached = target;
    for (int i = source.first; i <= source.last; ++i) reached.include(target_extent_[i]);
    return reached.length() == target.length();
  }

  // The starts of the two sentences count as linked, and so do their ends.
  bool linked(int source, int target) const {
    if (target < 0) return source < 0;
    if (target == target_length()) return source == source_length();
    return std::binary_search(sources_of_[target].begin(), sources_of_[target].end(), source);
  }

  std::vector<std::vector<int>> sources_of_;  // each target word's links
  std::vector<Extent> target_extent_;         // of each source word's links
};

}  // namespace

std::vector<PhraseInstance> extract_phrases(std::span<const std::uint32_t> source_offsets,
                                            std::span<const std::uint32_t> target_offsets,
                                            Ragged<Link> alignments, int max_length) {
  check_argument(source_offsets.size() == alignments.size() + 1 &&
                     target_offsets.size() == alignments.size() + 1,
                 "one alignment per sentence pair");
  check_argument(0 < max_length && max_length <= int{PhraseTable::kMaxSourceLength},
                 "phrase length out of range");
  std::vector<PhraseInstance> instances;
  for (std::size_t n = 0; n < alignments.size(); ++n) {
    const AlignedPair pair(static_cast<int>(source_offsets[n + 1] - source_offsets[n]),
                           static_cast<int>(target_offsets[n + 1] - target_offsets[n]),
                           alignments[n]);
    pair.for_each_phrase_pair(max_length, [&](Extent source, Extent target) {
      instances.push_back({source_offsets[n] + source.first, target_offsets[n] + target.first,
                           pair.alignment_hash(source, target),
                           static_cast<std::uint8_t>(source.length()),
                           static_cast<std::uint8_t>(target.length()),
                           pair.orientation(source.first - 1, source.last + 1, target.first - 1),
                           pair.orientation(source.last + 1, source.first - 1, target.last + 1)});
    });
  }
  return instances;
}

}  // namespace tilmach
