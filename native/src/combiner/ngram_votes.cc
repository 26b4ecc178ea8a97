#include "combiner/ngram_votes.h"

namespace tilmach {

NgramVotes::NgramVotes(const Ballots& ballots)
    : systems_(ballots.system_count()), counts_(systems_) {
  const Node start = insert(kRoot, kBoundary);
  for (const Ballot& ballot : ballots.all) {
    Node node = start;
    for (std::size_t i = 0; i <= ballot.words.size(); ++i) {
      node = insert(context(node), i < ballot.words.size() ? ballot.words[i] : kBoundary);
      counts_[node * systems_ + ballot.system] += ballot.posterior;
    }
  }
  // Only the longest n-gram at each position was counted; its suffixes occur there too.
  for (std::size_t node = nodes_.size() - 1; node > kRoot; --node) {
    for (std::size_t system = 0; system < systems_; ++system) {
      counts_[nodes_[node].suffix * systems_ + system] += counts_[node * systems_ + system];
    }
  }
}

NgramVotes::Node NgramVotes::insert(Node prefix, WordId word) {
  const Key key{pack(prefix, word)};
  if (const Node known = children_.find(key); known != IndexMap::kAbsent) return known;
  const Node shorter = prefix == kRoot ? kRoot : insert(suffix(prefix), word);
  nodes_.push_back({shorter, nodes_[prefix].order + 1});
  counts_.resize(nodes_.size() * systems_);
  return children_.emplace(key, nodes_.size() - 1).first;
}

}  // namespace tilmach
