#include "combiner/ngram_votes.h"

namespace tilmach {

NgramVotes::NgramVotes(const Ballots& ballots)
    : NgramTrie(kOrder), systems_(ballots.system_count()), counts_(2 * systems_) {
  const Node start = insert(kRoot, kBoundary);
  for (const Ballot& ballot : ballots.all) {
    Node node = start;
    for (std::size_t i = 0; i <= ballot.words.size(); ++i) {
      node = insert(context(node), i < ballot.words.size() ? ballot.words[i] : kBoundary);
      counts_.resize(size() * systems_);
      counts_[node * systems_ + ballot.system] += ballot.posterior;
    }
  }
  // Only the longest n-gram at each position was counted; its suffixes occur there too.
  for (std::size_t node = size() - 1; node > kRoot; --node) {
    for (std::size_t system = 0; system < systems_; ++system) {
      counts_[suffix(node) * systems_ + system] += counts_[node * systems_ + system];
    }
  }
}

}  // namespace tilmach
