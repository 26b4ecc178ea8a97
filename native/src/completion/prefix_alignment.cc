#include "completion/prefix_alignment.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace tilmach {
namespace {

constexpr int kFurthestGap = 32;      // source tokens; one that is further back is given up
constexpr double kLeastShare = 1e-4;  // of the best item's weight
constexpr double kNever = -1e4;       // a logarithm

double log_sum(double a, double b) {
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

// Far enough from the limits of a double for a few of them to be multiplied and divided.
double bounded_exp(double logarithm) { return std::exp(std::clamp(logarithm, -100., 100.)); }

}  // namespace

PrefixAlignment::PrefixAlignment(std::vector<Phrase> phrases, std::vector<SourcePosition> positions,
                                 const AdaptedLm& lm, const IndexMap& column,
                                 const AlignmentOptions& options)
    : options_(options),
      early_end_(std::exp(-options.early_end)),
      zone_break_(std::exp(-options.zone_break)),
      positions_(std::move(positions)) {
  check_argument(options.beam_size > 0, "the beam must keep at least the best");
  positions_.push_back({0, positions_.empty() ? 0 : positions_[0].zone, 0});
  for (const Phrase& phrase : phrases) {
    const auto [start, end] = phrase.span;
    check_argument(0 <= start && start < end && end <= length() && std::isfinite(phrase.score),
                   "a phrase is outside the sentence");
  }
  std::erase_if(phrases, [](const Phrase& phrase) { return phrase.symbols.empty(); });
  std::ranges::stable_sort(phrases, {},
                           [](const Phrase& p) { return std::pair(p.span.start, p.span.end); });
  std::vector<double> log_entries, log_estimates;
  add_tokens(phrases, lm, column, log_entries, log_estimates);
  const std::vector<double> rest = estimate_gaps(log_estimates);
  for (std::size_t i = 0; i < tokens_.size(); ++i) {
    const Span span = spans_[tokens_[i].span];
    tokens_[i].entry = bounded_exp(log_entries[i] - rest[span.start] + rest[span.end]);
  }
  by_symbol_.resize(tokens_.size());
  std::iota(by_symbol_.begin(), by_symbol_.end(), 0);
  std::ranges::stable_sort(by_symbol_, {}, [&](std::uint32_t i) { return tokens_[i].symbol; });
  for (int distance = -kWindow; distance <= kWindow; ++distance) {
    const float cost = distance > 0 ? options.forward_jump : options.backward_jump;
    jumps_.push_back(std::exp(-cost * std::pow(std::abs(distance), options.jump_power)));
  }
}

// Also gives each span the sum of its phrases' weights.
void PrefixAlignment::add_tokens(const std::vector<Phrase>& phrases, const AdaptedLm& lm,
                                 const IndexMap& column, std::vector<double>& log_entries,
                                 std::vector<double>& log_estimates) {
  for (const Phrase& phrase : phrases) {
    if (spans_.empty() || spans_.back().start != phrase.span.start ||
        spans_.back().end != phrase.span.end) {
      first_span_.resize(phrase.span.start + 1, spans_.size());
      spans_.push_back(phrase.span);
      first_phrase_.push_back(first_token_.size());
      log_estimates.push_back(kNever);
    }
    const std::size_t first = tokens_.size();
    first_token_.push_back(first);
    double estimate = options_.scale * phrase.score;
    TargetState state;
    for (Symbol symbol : phrase.symbols) {
      const TargetScores scores = lm.advance(state, symbol);
      const double own =
          options_.lm_weight * scores.lm + options_.adaptation_weight * scores.adaptation;
      // Every item has written the same prefix, so a token's n-gram score no longer counts.
      log_entries.push_back(-own - (tokens_.size() > first ? options_.late_start : 0));
      tokens_.push_back({symbol, column.find({symbol}),
                         static_cast<std::uint32_t>(spans_.size() - 1),
                         static_cast<std::uint32_t>(forward_.size()), false, 0, bounded_exp(-own)});
      estimate += own;
    }
    tokens_.back().is_last = true;
    for (double& entry : std::span(log_entries).subspan(first)) entry += estimate;
    log_estimates.back() = log_sum(log_estimates.back(), estimate);
    Turns &backward = backward_.emplace_back(), &forward = forward_.emplace_back();
    for (std::size_t turn = 0; turn < kOrientations; ++turn) {
      const auto weight = [&](std::size_t i) {
        return std::exp(std::clamp(options_.reordering_scale * phrase.reordering[i], -20.F, 20.F));
      };
      backward[turn] = weight(turn);
      forward[turn] = weight(kOrientations + turn);
    }
  }
  first_span_.resize(length() + 1, spans_.size());
  first_phrase_.push_back(first_token_.size());
}

// Future cost, but summed over all ways to translate a gap. Returns its logarithm for the rest of
// the sentence from each position.
std::vector<double> PrefixAlignment::estimate_gaps(std::span<const double> log_estimates) {
  // A position alone is worth its share of the shortest span that has it.
  std::vector<double> alone(length());
  std::vector<int> shortest(length(), length() + 1);
  for (std::size_t i = 0; i < spans_.size(); ++i) {
    const auto [start, end] = spans_[i];
    for (int position = start; position < end; ++position) {
      if (end - start >= shortest[position]) continue;
      shortest[position] = end - start;
      alone[position] = log_estimates[i] / (end - start);
    }
  }
  std::vector<double> rest(length() + 1);
  gaps_.resize((length() + 1) * (kWindow + 1));
  omissions_.resize(length());
  substitutions_.resize(length());
  for (int start = length(); start >= 0; --start) {
    double* const row = &gaps_[start * (kWindow + 1)];
    row[0] = 1;
    if (start == length()) continue;
    const float importance = positions_[start].importance;
    const double cost =
        importance < 0 ? 0 : options_.omission + options_.omission_per_importance * importance;
    const double omission = alone[start] - cost;
    rest[start] = omission + rest[start + 1];
    for (auto i = first_span_[start]; i < first_span_[start + 1]; ++i) {
      rest[start] = log_sum(rest[start], log_estimates[i] + rest[spans_[i].end]);
    }
    const auto add_way = [&](int middle, double logarithm) {
      const double weight = bounded_exp(logarithm - rest[start] + rest[middle]);
      for (int end = middle; end <= std::min(length(), start + kWindow); ++end) {
        row[end - start] += weight * gap(middle, end);
      }
      return weight;
    };
    omissions_[start] = add_way(start + 1, omission);
    substitutions_[start] = omissions_[start] * bounded_exp(cost - options_.substitution);
    for (auto i = first_span_[start]; i < first_span_[start + 1]; ++i) {
      add_way(spans_[i].end, log_estimates[i]);
    }
    for (double& weight : std::span(row, kWindow + 1)) weight = std::clamp(weight, 1e-60, 1e60);
  }
  return rest;
}

// What an item's weight is multiplied by if the span comes next, but for the phrase's own weight.
double PrefixAlignment::reach(const Item& item, Span span) const {
  const int first_gap = item.coverage.first_gap(), offset = span.start - first_gap;
  if (offset < 0 || (offset > 0 && span.end - first_gap > kWindow)) return 0;
  const std::uint64_t covered = item.coverage.key(), after = covered >> offset;
  const int end = after ? span.start + std::countr_zero(after) : length();
  if (end < span.end) return 0;
  const int start = first_gap + std::bit_width(covered & ((1ULL << offset) - 1));
  double weight = gap(start, span.start) * gap(span.end, end) / gap(start, end);
  weight *= jumps_[std::clamp(span.start - item.last.end, -kWindow, kWindow) + kWindow];
  if (positions_[span.start].zone != positions_[item.last.end].zone) weight *= zone_break_;
  const int closes_from = positions_[span.end - 1].closes_from;
  if (closes_from < span.start) weight *= leaving_out(item.coverage, closes_from, span.start);
  return weight;
}

// The same if what is untranslated between two positions stays so.
double PrefixAlignment::leaving_out(const Coverage<64>& coverage, int start, int end) const {
  double weight = 1;
  for (int position = std::max(start, coverage.first_gap()); position < end; ++position) {
    const int gap_start = position;
    for (; position < end && !coverage.covers(position); ++position) weight *= omissions_[position];
    weight /= gap(gap_start, position);
  }
  return weight;
}

PrefixAlignment::Item PrefixAlignment::covering(const Item& item, Span span, std::uint32_t written,
                                                double weight) const {
  Coverage<64> coverage = item.coverage.with(span);
  const auto give_up = [&](int start, int end) {
    for (int i = std::max(start, coverage.first_gap()); i < end; ++i) {
      if (!coverage.covers(i)) coverage = coverage.with({i, i + 1});
    }
  };
  give_up(positions_[span.end - 1].closes_from, span.start);
  if (const int end = std::min(span.start, span.end - kFurthestGap); coverage.first_gap() < end) {
    weight *= leaving_out(coverage, 0, end);
    give_up(0, end);
  }
  return {coverage, span, written, weight};
}

PrefixAlignment::Beam PrefixAlignment::advance(const Beam& beam,
                                               std::span<const Likeness> token) const {
  Beam next;
  IndexMap indexes;
  double least = 0;
  const auto add = [&](const Item& item) {
    if (!(item.weight > least) || !std::isfinite(item.weight)) return;
    least = std::max(least, kLeastShare * item.weight);
    const std::uint32_t place = is_inside_phrase(item) ? item.written : ~item.last.end;
    const Key key{item.coverage.key(), pack(item.coverage.first_gap(), place)};
    const auto [index, is_new] = indexes.emplace(key, next.size());
    if (is_new) return next.push_back(item);
    const double sum = next[index].weight + item.weight;
    if (item.weight > next[index].weight) next[index] = item;
    next[index].weight = sum;
  };
  const auto cover = [&](const Item& item, Span span, std::uint32_t written, double weight) {
    if (weight > least) add(covering(item, span, written, weight));
  };
  const double insertion = std::exp(-options_.insertion);
  for (const Item& item : beam) {
    add({item.coverage, item.last, item.written, item.weight * insertion});
  }
  for (const auto [symbol, likeness] : token) {
    const auto places = std::ranges::equal_range(
        by_symbol_, symbol, {}, [&](std::uint32_t i) { return tokens_[i].symbol; });
    for (const Item& item : beam) {
      if (is_inside_phrase(item) && tokens_[item.written + 1].symbol == symbol) {
        const double weight = item.weight * likeness * tokens_[item.written + 1].step;
        add({item.coverage, item.last, item.written + 1, weight});
      }
      std::uint32_t reached = kNoToken;
      double weight = 0;
      for (std::uint32_t place : places) {
        const Token& own = tokens_[place];
        const Span span = spans_[own.span];
        const Orientation turn = orientation(item.last, span);
        if (std::exchange(reached, own.span) != own.span) {
          weight = free_weight(item) * likeness * forward(item, turn) * reach(item, span);
        }
        cover(item, span, place, weight * own.entry * backward_[own.phrase][turn]);
      }
    }
  }
  for (const Item& item : beam) {
    const int first = item.coverage.first_gap();
    for (int i = first; i < std::min(length(), first + kWindow); ++i) {
      const Span span{i, i + 1};
      cover(item, span, kNoToken, free_weight(item) * reach(item, span) * substitutions_[i]);
    }
  }
  const auto kept = next.begin() + std::min(next.size(), options_.beam_size);
  std::ranges::partial_sort(next, kept, std::greater(), &Item::weight);
  Beam best(next.begin(), kept);
  std::erase_if(best, [&](const Item& item) { return item.weight < least; });
  double total = 0;
  for (const Item& item : best) total += item.weight;
  for (Item& item : best) item.weight /= total;
  return best.empty() ? beam : best;
}

double PrefixAlignment::predict(const Beam& beam, std::span<double> by_column) const {
  std::vector<std::array<double, kOrientations>> reached(spans_.size());
  double ending = 0;
  for (const Item& item : beam) {
    if (is_inside_phrase(item)) {
      const Token& next = tokens_[item.written + 1];
      by_column[next.column] += item.weight * next.step;
    }
    const double weight = free_weight(item);
    const int first = item.coverage.first_gap(), last = std::min(length(), first + kWindow);
    for (auto i = first_span_[first]; i < first_span_[last]; ++i) {
      const Orientation turn = orientation(item.last, spans_[i]);
      reached[i][turn] += weight * forward(item, turn) * reach(item, spans_[i]);
    }
    ending += weight * leaving_out(item.coverage, 0, length());
  }
  for (const Token& token : tokens_) {
    const auto& turns = reached[token.span];
    by_column[token.column] +=
        token.entry *
        std::inner_product(turns.begin(), turns.end(), backward_[token.phrase].begin(), 0.);
  }
  return ending;
}

}  // namespace tilmach
