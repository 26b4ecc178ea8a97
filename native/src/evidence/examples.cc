#include "evidence/examples.h"

#include <algorithm>
#include <numeric>

namespace tilmach {
namespace {

constexpr std::size_t kCandidatesPerNearest = 8;
constexpr std::size_t kNewest = 4;  // for a stem: enough to show that the user's choice is firm
constexpr float kOtherFormCost = 0.35F;  // of a word with the same stem, where another word costs 1

// What an example is found by: each word, each stem, and each two stems in a row.
struct Terms {
  std::vector<WordId> words, stems;

  WordId of_word(std::size_t i) const { return static_cast<WordId>(hash_step(1, words[i])); }
  WordId of_stem(std::size_t i) const { return static_cast<WordId>(hash_step(2, stems[i]) >> 32); }
  WordId of_bigram(std::size_t i) const {
    return static_cast<WordId>(hash_step(hash_step(3, stems[i]), i ? stems[i - 1] : 0));
  }

  std::vector<WordId> all() const {
    std::vector<WordId> terms;
    for (std::size_t i = 0; i < words.size(); ++i) {
      terms.insert(terms.end(), {of_word(i), of_stem(i), of_bigram(i)});
    }
    return terms;
  }
};

Terms terms_of(const Views& views) {
  return {first_tokens(views[kWordView]), first_tokens(views[kStemView])};
}

float similarity(const Terms& first, const Terms& second) {
  std::vector<float> row(second.words.size() + 1);
  std::iota(row.begin(), row.end(), 0.F);
  for (std::size_t i = 0; i < first.words.size(); ++i) {
    float diagonal = std::exchange(row[0], i + 1.F);
    for (std::size_t j = 0; j < second.words.size(); ++j) {
      float cost = first.stems[i] == second.stems[j] ? kOtherFormCost : 1;
      if (first.words[i] == second.words[j]) cost = 0;
      diagonal = std::exchange(row[j + 1], std::min({diagonal + cost, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return 1 - row.back() / std::max<std::size_t>({first.words.size(), second.words.size(), 1});
}

}  // namespace

Examples::Examples(std::size_t view_count) : sources_(view_count) {
  check_argument(view_count >= kLeastViews, "too few views");
}

std::uint32_t Examples::add(const Views& source, Words target, std::span<const Link> links) {
  check_views(source, sources_.size());
  for (const Link& link : links) {
    check_argument(link.source < source[kAlignedView].size() && link.target < target.size(),
                   "a link is outside its sentence");
  }
  for (std::size_t view = 0; view < source.size(); ++view) sources_[view].push_back(source[view]);
  targets_.push_back(target);
  links_.push_back(links);
  return index_.add(terms_of(source).all());
}

void Examples::count_in(HmmAligner& aligner, std::uint32_t index, float weight) const {
  aligner.count(views_of(index), targets_[index], links_[index], weight);
}

Views Examples::views_of(std::uint32_t index) const {
  Views views;
  for (const auto& rows : sources_) views.push_back(rows[index]);
  return views;
}

std::vector<ExampleMatch> Examples::search(const ExampleQuery& query, std::size_t nearest,
                                           std::size_t per_word) const {
  check_views(query.views, sources_.size());
  Terms terms = terms_of(query.views);
  check_argument(query.relatives.size() == terms.words.size(), "each word needs a relative");
  terms.words.assign(query.relatives.begin(), query.relatives.end());
  const InvertedIndex::Overlaps overlaps = index_.search(terms.all());
  const auto scored = [&](const std::vector<std::uint32_t>& indexes) {
    std::vector<ExampleMatch> matches;
    for (auto index : indexes) {
      matches.push_back({index, similarity(terms, terms_of(views_of(index)))});
    }
    std::ranges::sort(matches, std::greater(),
                      [](const auto& match) { return std::pair(match.similarity, match.index); });
    return matches;
  };

  std::vector<std::uint32_t> candidates = overlaps.found, chosen;
  overlaps.keep_best(candidates, nearest * kCandidatesPerNearest);
  for (const ExampleMatch& match : scored(candidates)) {
    if (chosen.size() < nearest) chosen.push_back(match.index);
  }
  for (std::size_t i = 0; per_word && i < terms.words.size(); ++i) {
    for (WordId term : {terms.of_word(i), terms.of_stem(i), terms.of_bigram(i)}) {
      auto having = index_.documents(term);
      const std::size_t newest = std::min(having.size(), term == terms.of_stem(i) ? kNewest : 1);
      chosen.insert(chosen.end(), having.begin(), having.begin() + newest);
      overlaps.keep_best(having, per_word);
      chosen.insert(chosen.end(), having.begin(), having.end());
    }
  }
  std::ranges::sort(chosen);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return scored(chosen);
}

std::pair<std::vector<std::uint32_t>, std::size_t> Examples::having(WordId stem,
                                                                    std::size_t most) const {
  const WordId term = Terms{{}, {stem}}.of_stem(0);
  return {index_.documents(term, most), index_.count(term)};
}

std::optional<Words> Examples::translation(std::uint32_t index, WordId stem) const {
  const Words stems = sources_[kStemView][index];
  const auto found = std::ranges::find(stems, stem);
  if (found == stems.end()) return std::nullopt;
  const std::size_t word = word_starts({stems.begin(), found + 1}).size() - 2;
  const std::uint32_t token = word_starts(sources_[kAlignedView][index])[word];
  std::uint32_t first = ~0U, last = 0, count = 0;
  for (const auto [i, j] : links_[index]) {
    if (i != token) continue;
    first = std::min(first, j);
    last = std::max(last, j);
    ++count;
  }
  return count && last - first + 1 == count ? targets_[index].subspan(first, count) : Words();
}

void Examples::write(std::uint32_t index, const ExampleQuery& query, std::size_t view,
                     Rows<WordId>& sources, Rows<Link>& links) const {
  const Words tokens = sources_.at(view)[index], asked = query.views.at(view);
  const auto words = first_tokens(sources_[kWordView][index]);
  const auto asked_words = first_tokens(query.views[kWordView]);
  const auto starts = word_starts(tokens), asked_starts = word_starts(asked);
  const auto aligned_starts = word_starts(sources_[kAlignedView][index]);

  // The tokens of this view that stand for each token of the aligned view.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> places;
  std::uint32_t first = 0;
  for (std::size_t word = 0; word < words.size(); ++word) {
    Words written = tokens.subspan(starts[word], starts[word + 1] - starts[word]);
    const std::size_t place =
        std::ranges::find(query.relatives, words[word]) - query.relatives.begin();
    const bool is_relative = place < asked_words.size() && asked_words[place] != words[word];
    if (is_relative) {
      written = asked.subspan(asked_starts[place], asked_starts[place + 1] - asked_starts[place]);
    }
    sources.values.insert(sources.values.end(), written.begin(), written.end());
    const auto count = static_cast<std::uint32_t>(written.size()), end = first + count;
    const std::uint32_t aligned = aligned_starts[word + 1] - aligned_starts[word];
    for (std::uint32_t k = 0; k < aligned; ++k) {
      if (is_relative || aligned == 1 || count == 1) {
        places.emplace_back(first, end);
      } else if (aligned == count) {
        places.emplace_back(first + k, first + k + 1);
      } else {  // the stem goes with the stem, and suffixes with suffixes
        places.emplace_back(k ? first + 1 : first, k ? end : first + 1);
      }
    }
    first = end;
  }
  sources.close_row();
  for (const auto [source, target] : links_[index]) {
    for (auto i = places[source].first; i < places[source].second; ++i) {
      links.values.push_back({i, target});
    }
  }
  links.close_row();
}

}  // namespace tilmach
