// Aligned sentence pairs, with the search for those that can help to translate a sentence.
#pragma once

#include <optional>
#include <vector>

#include "evidence/hmm_aligner.h"
#include "evidence/inverted_index.h"

namespace tilmach {

struct ExampleQuery {
  Views views;
  // For each word, another form of it that examples may have, or else the word itself.
  Words relatives;
};

struct ExampleMatch {
  std::uint32_t index;
  float similarity;  // one less the edit distance in words, over the longer length
};

class Examples {
 public:
  explicit Examples(std::size_t view_count);

  std::size_t size() const { return targets_.size(); }

  // The links start in the aligned view.
  std::uint32_t add(const Views& source, Words target, std::span<const Link> links);
  void remove(std::uint32_t index) { index_.remove(index); }
  void count_in(HmmAligner& aligner, std::uint32_t index, float weight) const;

  // The `nearest` most similar examples, and for each word and pair of neighbours the newest that
  // has it and the `per_word` that are most like the sentence. The most similar come first.
  std::vector<ExampleMatch> search(const ExampleQuery& query, std::size_t nearest,
                                   std::size_t per_word) const;

  Words target(std::uint32_t index) const { return targets_[index]; }

  // The newest examples that have a stem, at most `most`, and how many ever had it.
  std::pair<std::vector<std::uint32_t>, std::size_t> having(WordId stem, std::size_t most) const;

  // The target tokens that are linked to a stem, if the example has it. Scattered ones are none.
  std::optional<Words> translation(std::uint32_t index, WordId stem) const;

  // Appends an example's tokens and links in one view. A relative is written as the query has it.
  void write(std::uint32_t index, const ExampleQuery& query, std::size_t view,
             Rows<WordId>& sources, Rows<Link>& links) const;

 private:
  Views views_of(std::uint32_t index) const;

  std::vector<Rows<WordId>> sources_;  // by view
  Rows<WordId> targets_;
  Rows<Link> links_;
  InvertedIndex index_;
};

}  // namespace tilmach
