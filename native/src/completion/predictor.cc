#include "completion/predictor.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tilmach {
namespace {

// In nats. Or a sure n-gram model would overrule a new word that the source plainly has.
constexpr float kMostAgainstContext = 2;

}  // namespace

Predictor::Predictor(const NgramModel& lm, Words successors, const Evidence& evidence,
                     std::vector<std::vector<WordId>> stand_ins, std::vector<PhraseSource> sources)
    : lm_(lm, evidence, std::move(stand_ins)), successors_(successors) {
  add_column(NgramModel::kSentenceEnd);
  for (WordId word : evidence.targets.values) add_column(word);
  for (PhraseSource& source : sources) {
    for (const Phrase& phrase : source.phrases) {
      for (Symbol symbol : phrase.symbols) add_column(symbol);
    }
    weights_.push_back(source.weight);
    auto& finisher = finishers_.emplace_back();
    if (source.finishing) {
      finisher.emplace(source.phrases, source.positions, lm_, columns_, *source.finishing);
    }
    alignments_.emplace_back(std::move(source.phrases), std::move(source.positions), lm_, columns_,
                             source.options);
  }
}

void Predictor::add_column(Symbol symbol) {
  if (!columns_.emplace({symbol}, symbols_.size()).second) return;
  TargetState no_context;
  symbols_.push_back(symbol);
  floors_.push_back(lm_.advance(no_context, symbol).lm - kMostAgainstContext);
}

PrefixState Predictor::start() const {
  return {lm_.sentence_start(), std::vector(alignments_.size(), PrefixAlignment::start())};
}

PrefixState Predictor::advance(const PrefixState& state, std::span<const Likeness> token) const {
  check_argument(!token.empty(), "a token needs a symbol");
  PrefixState next{state.target, {}};
  lm_.advance(next.target, token[0].symbol);
  for (std::size_t i = 0; i < alignments_.size(); ++i) {
    next.beams.push_back(alignments_[i].advance(state.beams.at(i), token));
  }
  return next;
}

std::vector<Candidate> Predictor::candidates(const PrefixState& state,
                                             std::span<const Symbol> wanted,
                                             std::size_t count) const {
  // The model may go on with a word that no phrase has, as after half of a typed name.
  std::vector<Symbol> symbols = symbols_;
  std::vector<std::uint32_t> choices(wanted.empty() ? symbols.size() : 0);
  std::iota(choices.begin(), choices.end(), 0);
  const auto choose = [&](Symbol symbol) {
    const std::uint32_t column = columns_.find({symbol});
    if (column != IndexMap::kAbsent) {
      if (!wanted.empty()) choices.push_back(column);
    } else if (!wanted.empty() || !std::ranges::count(symbols, symbol)) {
      choices.push_back(symbols.size());
      symbols.push_back(symbol);
    }
  };
  for (Symbol symbol : wanted) choose(symbol);
  for (LmState context = state.target.lm;
       wanted.empty() && context != NgramModel::kNoContext && context < successors_.size();
       context = lm_.model().shorter(context)) {
    choose(successors_[context]);
  }

  const std::size_t size = symbols.size();
  std::vector<TargetScores> scores(size);
  for (std::size_t i = 0; i < size; ++i) {
    TargetState target = state.target;
    scores[i] = lm_.advance(target, symbols[i]);
  }
  // What no phrase accounts for is left to the n-gram model.
  std::vector<double> mixture(size), own(size);
  double unexplained = 0;
  for (std::size_t a = 0; a < alignments_.size(); ++a) {
    const AlignmentOptions& options = alignments_[a].options();
    std::ranges::fill(own, 0);
    own[0] = alignments_[a].predict(state.beams.at(a), own);
    const double insertion = std::exp(-options.insertion);
    double total = insertion;
    for (std::size_t i = 0; i < size; ++i) {
      if (own[i] == 0) continue;
      own[i] *= std::exp(options.lm_weight * std::max(scores[i].lm, floors_[i]) +
                         options.adaptation_weight * scores[i].adaptation);
      total += own[i];
    }
    if (!std::isfinite(total)) continue;
    unexplained += weights_[a] * insertion / total;
    for (std::size_t i = 0; i < size; ++i) mixture[i] += weights_[a] * own[i] / total;
  }

  std::vector<Candidate> found;
  for (std::uint32_t i : choices) {
    const double adapted = std::exp(scores[i].lm + scores[i].adaptation);
    found.push_back({symbols[i], static_cast<float>(mixture[i] + unexplained * adapted)});
  }
  const auto kept = found.begin() + std::min(found.size(), count);
  std::ranges::partial_sort(found, kept, std::greater(), &Candidate::probability);
  found.erase(kept, found.end());
  return found;
}

std::vector<Symbol> Predictor::finish(const PrefixState& state, std::size_t source) const {
  check_argument(source < finishers_.size() && finishers_[source], "this source does not finish");
  return finishers_[source]->finish(state.beams.at(source), state.target, lm_);
}

}  // namespace tilmach
