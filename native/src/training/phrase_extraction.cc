#include "training/phrase_extraction.h"

#include <algorithm>

#include "common/index_map.h"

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
  void for_each_phrase_pair(const ExtractionOptions& options, Visit visit) const {
    const int max_length = options.max_source_length;
    for (int first = 0; first < target_length(); ++first) {
      Extent core, linked_targets;
      const int stop = std::min(target_length(), first + options.max_target_length);
      for (int last = first; last < stop; ++last) {
        for (int source : sources_of_[last]) {
          core.include({source, source});
          linked_targets.include({last, last});
        }
        if (core.empty() || core.length() > max_length || !consistent(core, {first, last}))
          continue;
        // The source side may grow over unaligned words at either edge.
        for (int left = core.first; may_reach(left, core.first); --left) {
          if (core.last - left >= max_length) break;
          for (int right = core.last; may_reach(right, core.last); ++right) {
            if (right - left >= max_length) break;
            const Extent source{left, right}, target{first, last};
            const int unaligned =
                source.length() - core.length() + target.length() - linked_targets.length();
            if (unaligned <= options.max_unaligned) visit(source, target);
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

  std::uint32_t link_bits(int source_start, int target) const {
    std::uint32_t bits = 0;
    for (int source : sources_of_[target]) bits |= 1U << (source - source_start);
    return bits;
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

class Extractor {
 public:
  explicit Extractor(const ExtractionOptions& options) : options_(options) {}

  // `pairs` is one sentence pair under each alignment.
  void add(std::span<const AlignedPair> pairs, std::uint32_t source_offset,
           std::uint32_t target_offset) {
    found_.clear();
    indexes_.clear();
    for (std::size_t k = 0; k < pairs.size(); ++k) {
      pairs[k].for_each_phrase_pair(options_, [&](Extent source, Extent target) {
        PhraseInstance& instance = find(source, target, k);
        ++instance.support;
        const int before = source.first - 1, after = source.last + 1;
        ++instance.orientations[pairs[k].orientation(before, after, target.first - 1)];
        ++instance
              .orientations[kOrientations + pairs[k].orientation(after, before, target.last + 1)];
      });
    }
    for (PhraseInstance& instance : found_) {
      instance.first_link = store_links(pairs[instance.alignment], instance);
      instance.source_start += source_offset;
      instance.target_start += target_offset;
      result.instances.push_back(instance);
    }
  }

  Extraction result;

 private:
  PhraseInstance& find(Extent source, Extent target, std::size_t alignment) {
    const Key key{pack(source.first, source.last), pack(target.first, target.last)};
    const auto [index, is_new] = indexes_.emplace(key, found_.size());
    if (is_new) {
      PhraseInstance& instance = found_.emplace_back();
      instance.source_start = source.first;
      instance.target_start = target.first;
      instance.source_length = source.length();
      instance.target_length = target.length();
      instance.alignment = alignment;
    }
    return found_[index];
  }

  std::uint32_t store_links(const AlignedPair& pair, const PhraseInstance& instance) {
    std::vector<std::uint32_t>& links = result.links;
    const std::size_t first = links.size();
    std::uint64_t hash = 0;
    for (int j = 0; j < instance.target_length; ++j) {
      links.push_back(pair.link_bits(instance.source_start, instance.target_start + j));
      hash = hash_step(hash, links.back());
    }
    const auto [stored, is_new] = stored_links_.emplace({hash, instance.target_length}, first);
    if (!is_new) links.resize(first);
    return stored;
  }

  const ExtractionOptions& options_;
  std::vector<PhraseInstance> found_;  // in the current sentence pair
  IndexMap indexes_, stored_links_;
};

}  // namespace

Extraction extract_phrases(std::span<const std::uint32_t> source_offsets,
                           std::span<const std::uint32_t> target_offsets,
                           std::span<const Ragged<Link>> alignments,
                           const ExtractionOptions& options) {
  check_argument(source_offsets.size() == target_offsets.size(), "the sides differ in length");
  check_argument(options.max_source_length <= int{PhraseTable::kMaxSourceLength} &&
                     options.max_target_length < 256 && alignments.size() < 256,
                 "phrases are too long, or alignments too many");
  Extractor extractor(options);
  for (std::size_t n = 0; n + 1 < source_offsets.size(); ++n) {
    std::vector<AlignedPair> pairs;
    for (const Ragged<Link>& alignment : alignments) {
      pairs.emplace_back(source_offsets[n + 1] - source_offsets[n],
                         target_offsets[n + 1] - target_offsets[n], alignment[n]);
    }
    extractor.add(pairs, source_offsets[n], target_offsets[n]);
  }
  return std::move(extractor.result);
}

}  // namespace tilmach
