#include "combiner/confusion_network.h"

#include <algorithm>
#include <numeric>

namespace tilmach {
namespace {

// Less than this is rounding error, not a vote for the empty arc.
constexpr float kNegligibleVote = 1e-4F;

class NetworkBuilder {
 public:
  NetworkBuilder(const Ballots& ballots, const Ballot& backbone)
      : ballots_(ballots),
        backbone_(backbone),
        columns_(backbone.tokens.size()),
        gaps_(backbone.tokens.size() + 1),
        totals_(ballots.system_count()) {
    for (std::size_t i = 0; i < columns_.size(); ++i)
      vote(columns_[i], backbone.tokens[i], backbone);
    totals_[backbone.system] += backbone.posterior;
    std::vector<std::int32_t> open = {0};
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      zones_.push_back(open.back());
      if (const std::int32_t zone = ballots.tokens[backbone.tokens[i]].zone) {
        marks_.emplace_back(zone, i);
        if (zone > 0) open.push_back(zone);
        if (zone < 0 && open.size() > 1) open.pop_back();
      }
    }
    zones_.push_back(0);
  }

  void add(const Ballot& ballot, const Alignment& alignment) {
    check_argument(alignment.size() == ballot.tokens.size(), "one link per word");
    totals_[ballot.system] += ballot.posterior;
    used_.assign(columns_.size(), false);
    filled_.assign(gaps_.size(), 0);
    std::size_t gap = 0;  // where an unaligned word goes: after its predecessor's column
    for (std::size_t j = 0; j < alignment.size(); ++j) {
      const std::uint32_t token = ballot.tokens[j];
      if (const std::int32_t zone = ballots_.tokens[token].zone) {
        const auto mark = std::ranges::find(marks_, zone, &Mark::first);
        if (mark != marks_.end()) gap = mark->second + 1;
        continue;
      }
      bool linked = alignment[j] != kUnaligned;
      const std::size_t column = alignment[j];
      if (linked) {
        check_argument(column < columns_.size() && !used_[column], "links must be one to one");
        used_[column] = true;
        // A word may be voted for only in the zone that it was written in.
        linked = zones_[column] == zones_[gap] && zones_[column + 1] == zones_[gap];
      }
      if (linked) gap = column + 1;
      if (ballots_.tokens[token].pin) continue;  // the backbone has it already
      if (linked && !pin(column)) {
        vote(columns_[column], token, ballot);
      } else {
        while (inside_term(gap)) ++gap;
        vote(insertion_slot(gap, ballots_.tokens[token].word), token, ballot);
      }
    }
  }

  std::vector<Slot> finish() {
    std::vector<Slot> slots;
    for (std::size_t i = 0; i < gaps_.size(); ++i) {
      for (Slot& slot : gaps_[i]) slots.push_back(with_empty_arc(std::move(slot)));
      if (i == columns_.size()) break;
      if (pin(i)) columns_[i][0].votes = totals_;
      slots.push_back(with_empty_arc(std::move(columns_[i])));
    }
    return slots;
  }

 private:
  using Mark = std::pair<std::int32_t, std::size_t>;  // a zone's number, with a column

  std::uint32_t pin(std::size_t column) const {
    return ballots_.tokens[backbone_.tokens[column]].pin;
  }

  bool inside_term(std::size_t gap) const {
    return 0 < gap && gap < columns_.size() && pin(gap) && pin(gap) == pin(gap - 1);
  }

  // The next slot of the gap that already has the word, or else simply the next.
  Slot& insertion_slot(std::size_t gap, WordId word) {
    std::vector<Slot>& slots = gaps_[gap];
    std::size_t& next = filled_[gap];
    for (std::size_t i = next; i < slots.size(); ++i) {
      if (std::ranges::find(slots[i], word, &Arc::word) != slots[i].end()) {
        next = i;
        break;
      }
    }
    if (next == slots.size()) slots.emplace_back();
    return slots[next++];
  }

  void vote(Slot& slot, std::uint32_t token, const Ballot& ballot) const {
    const WordId word = ballots_.tokens[token].word;
    auto arc = std::ranges::find(slot, word, &Arc::word);
    if (arc == slot.end())
      arc = slot.insert(arc, {token, word, std::vector<float>(totals_.size())});
    if (!arc->content && ballots_.tokens[token].content_bits()) {
      arc->token = token;
      arc->content = ballots_.tokens[token].content_bits();
    }
    arc->votes[ballot.system] += ballot.posterior;
  }

  // Every ballot that put no word in the slot voted for the empty arc.
  Slot with_empty_arc(Slot slot) const {
    Arc empty{.votes = totals_};
    for (const Arc& arc : slot) {
      for (std::size_t s = 0; s < totals_.size(); ++s) {
        empty.votes[s] = std::max(0.F, empty.votes[s] - arc.votes[s]);
      }
    }
    if (std::ranges::max(empty.votes) > kNegligibleVote) slot.push_back(std::move(empty));
    for (Arc& arc : slot) {
      arc.confidence =
          std::inner_product(arc.votes.begin(), arc.votes.end(), ballots_.priors.begin(), 0.F);
    }
    std::ranges::stable_sort(slot, std::ranges::greater(), &Arc::confidence);
    return slot;
  }

  const Ballots& ballots_;
  const Ballot& backbone_;
  std::vector<Slot> columns_;            // one for each backbone word
  std::vector<std::vector<Slot>> gaps_;  // inserted slots before each column, and after the last
  std::vector<float> totals_;            // each system's posterior so far
  std::vector<bool> used_;               // by the ballot being added
  std::vector<std::size_t> filled_;
  std::vector<std::int32_t> zones_;  // the innermost one that each gap is in
  std::vector<Mark> marks_;
};

}  // namespace

ConfusionNetwork::ConfusionNetwork(const Ballots& ballots, std::size_t backbone,
                                   const std::vector<Alignment>& alignments)
    : backbone_system(ballots.all.at(backbone).system) {
  check_argument(alignments.size() == ballots.all.size(), "one alignment per hypothesis");
  std::vector<std::size_t> order(ballots.all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::ranges::greater(),
                           [&](std::size_t i) { return ballots.weight(ballots.all[i]); });
  NetworkBuilder builder(ballots, ballots.all[backbone]);
  for (std::size_t i : order) {
    if (i != backbone) builder.add(ballots.all[i], alignments[i]);
  }
  slots = builder.finish();
}

}  // namespace tilmach
