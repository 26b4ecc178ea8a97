#include "decoder/example_phrases.h"

#include <algorithm>

namespace tilmach {
namespace {

constexpr int kLongestInside = 6;  // a longer phrase must begin or end where its match does
constexpr int kMostUnaligned = 2;  // target words at a phrase's edges

// The first and last positions of the other side that a word or a span is linked to.
struct Extent {
  int first = std::numeric_limits<int>::max(), last = -1;

  bool empty() const { return last < 0; }
  void include(Extent other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }
};

}  // namespace

// Takes the consistent phrase pairs of one example whose source is in the sentence.
class ExamplePhrases::Extractor {
 public:
  Extractor(const Evidence& evidence, std::size_t example, ExamplePhrases& result)
      : sentence_(evidence.sentence),
        source_(evidence.sources[example]),
        target_(evidence.targets[example]),
        links_(evidence.links[example]),
        weights_(evidence.weights[example]),
        of_source_(source_.size()),
        of_target_(target_.size()),
        result_(result) {
    for (const Link& link : links_) {
      const int i = link.source, j = link.target;
      of_source_[i].include({j, j});
      of_target_[j].include({i, i});
    }
  }

  void run() {
    for (std::size_t start = 0; start < sentence_.size(); ++start) {
      for (std::size_t first = 0; first < source_.size(); ++first) {
        if (sentence_[start] == source_[first]) take_from(start, first);
      }
    }
  }

 private:
  bool matches(int place, int in_example) const {
    return place >= 0 && in_example >= 0 && place < std::ssize(sentence_) &&
           in_example < std::ssize(source_) && sentence_[place] == source_[in_example];
  }

  bool is_unaligned(int j) const {
    return j >= 0 && j < std::ssize(target_) && of_target_[j].empty();
  }

  void take_from(int start, int first) {
    Extent extent;
    constexpr int kLongest = PhraseTable::kMaxSourceLength;
    for (int length = 1; length <= kLongest && matches(start + length - 1, first + length - 1);
         ++length) {
      extent.include(of_source_[first + length - 1]);
      if (length > kLongestInside && matches(start - 1, first - 1) &&
          matches(start + length, first + length)) {
        continue;
      }
      SpanPhrases& found = result_.at({start, start + length});
      found.uses += weights_.count > 0;
      const Span source{first, first + length};
      if (extent.empty() || !is_consistent(source, extent)) continue;
      for (int left = 0; left == 0 || is_unaligned(extent.first - left); ++left) {
        for (int right = 0; right == 0 || is_unaligned(extent.last + right); ++right) {
          const Span target{extent.first - left, extent.last + right + 1};
          // The same sentence gives the same translation, however little of it is aligned.
          const bool is_whole = length == std::ssize(source_) && target.start == 0 &&
                                target.end == std::ssize(target_);
          if (left + right <= kMostUnaligned || is_whole) add(found, source, target);
        }
      }
    }
  }

  bool is_consistent(Span source, Extent target) const {
    Extent back;
    for (int j = target.first; j <= target.last; ++j) back.include(of_target_[j]);
    return back.first >= source.start && back.last < source.end;
  }

  void add(SpanPhrases& found, Span source, Span target) const {
    const Words words = target_.subspan(target.start, target.end - target.start);
    auto phrase = std::ranges::find_if(
        found.phrases, [&](const auto& other) { return std::ranges::equal(other.words, words); });
    if (phrase == found.phrases.end()) {
      phrase = found.phrases.insert(phrase, {words, std::vector<std::uint32_t>(words.size())});
      for (const auto [i, j] : links_) {
        if (source.start <= static_cast<int>(i) && static_cast<int>(i) < source.end) {
          phrase->links[j - target.start] |= 1U << (i - source.start);
        }
      }
    }
    found.count += weights_.count;
    phrase->count += weights_.count;
    phrase->uses += weights_.count > 0;
    phrase->similarity = std::max(phrase->similarity, weights_.similarity);
    phrase->recency = std::max(phrase->recency, weights_.recency);
    ++phrase->orientations[turn(target.start - 1, source.start - 1, source.end)];
    ++phrase->orientations[kOrientations + turn(target.end, source.end, source.start - 1)];
  }

  // Of the target word j, which is monotone if it is linked to the source position `beside`.
  Orientation turn(int j, int beside, int opposite) const {
    if (j < 0 || j >= std::ssize(target_)) {
      return beside < 0 || beside >= std::ssize(source_) ? kMonotone : kDiscontinuous;
    }
    const auto holds = [&](int i) { return of_target_[j].first <= i && i <= of_target_[j].last; };
    if (holds(beside)) return kMonotone;
    return holds(opposite) ? kSwap : kDiscontinuous;
  }

  Words sentence_, source_, target_;
  std::span<const Link> links_;
  ExampleWeights weights_;
  std::vector<Extent> of_source_, of_target_;
  ExamplePhrases& result_;
};

ExamplePhrases::ExamplePhrases(const Evidence& evidence) : reaches_(evidence.sentence.size()) {
  for (std::size_t example = 0; example < evidence.weights.size(); ++example) {
    Extractor(evidence, example, *this).run();
  }
}

SpanPhrases& ExamplePhrases::at(Span span) {
  reaches_[span.start] = std::max(reaches_[span.start], span.end);
  const auto [index, is_new] = indexes_.emplace(key(span), spans_.size());
  return is_new ? spans_.emplace_back() : spans_[index];
}

}  // namespace tilmach
