// Finds the documents that share the most with a query, without reading them all.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/index_map.h"

namespace tilmach {

class InvertedIndex {
 public:
  using Document = std::uint32_t;

  // How much each document that was found shares with the query.
  struct Overlaps {
    std::vector<float> scores;  // by document; 0 if it was not found
    std::vector<Document> found;

    // A later document wins a tie.
    void keep_best(std::vector<Document>& documents, std::size_t count) const {
      const auto last = documents.begin() + std::min(count, documents.size());
      std::partial_sort(documents.begin(), last, documents.end(), [&](Document a, Document b) {
        return std::pair(scores[a], a) > std::pair(scores[b], b);
      });
      documents.erase(last, documents.end());
    }
  };

  std::size_t size() const { return lengths_.size(); }

  Document add(Words terms) {
    const auto document = static_cast<Document>(size());
    for (WordId term : terms) {
      const auto [index, is_new] = indexes_.emplace({term}, lists_.size());
      List& list = is_new ? lists_.emplace_back() : lists_[index];
      if (list.count && postings_[list.last].document == document) continue;
      postings_.push_back({document, list.last});
      list = {static_cast<std::uint32_t>(postings_.size() - 1), list.count + 1};
    }
    lengths_.push_back(static_cast<std::uint32_t>(terms.size()));
    return document;
  }

  void remove(Document document) { lengths_.at(document) = kRemoved; }

  // The newest documents that have a term, the newest first. Older ones are found by rarer terms.
  std::vector<Document> documents(WordId term, std::size_t most = kMostPostings) const {
    std::vector<Document> found;
    const List list = list_of(term);
    std::uint32_t at = list.last;
    for (std::uint32_t left = list.count; left && found.size() < most; --left) {
      const auto [document, previous] = postings_[at];
      if (lengths_[document] != kRemoved) found.push_back(document);
      at = previous;
    }
    return found;
  }

  // How many documents have a term, with those that were removed.
  std::size_t count(WordId term) const { return list_of(term).count; }

  // The shared terms' inverse document frequencies, over the longer length.
  Overlaps search(std::vector<WordId> terms) const {
    const auto length = static_cast<std::uint32_t>(terms.size());
    std::ranges::sort(terms);
    terms.erase(std::unique(terms.begin(), terms.end()), terms.end());
    Overlaps overlaps{std::vector<float>(size()), {}};
    for (WordId term : terms) {
      const float weight = std::log(1 + size() / (list_of(term).count + 1.F));
      for (Document document : documents(term)) {
        if (overlaps.scores[document] == 0) overlaps.found.push_back(document);
        overlaps.scores[document] += weight / std::max(length, lengths_[document]);
      }
    }
    return overlaps;
  }

 private:
  static constexpr std::size_t kMostPostings = 400;  // read for one term
  static constexpr std::uint32_t kRemoved = ~0U;

  struct List {
    std::uint32_t last = 0, count = 0;
  };
  struct Posting {
    Document document;
    std::uint32_t previous;
  };

  List list_of(WordId term) const {
    const std::uint32_t index = indexes_.find({term});
    return index == IndexMap::kAbsent ? List{} : lists_[index];
  }

  IndexMap indexes_;  // of each term's list
  std::vector<List> lists_;
  std::vector<Posting> postings_;
  std::vector<std::uint32_t> lengths_;
};

}  // namespace tilmach
