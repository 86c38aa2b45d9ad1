// The softmax weights of a row of logits. The row's chunks are dealt out to a fixed number of strands, and one warp
// adds up each strand. So no sum depends on how many blocks share the row.
#pragma once

#include <cask/detail/base/keys.hpp>
#include <cask/detail/simt/chunk.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

constexpr int most_strands = 256;

/// An item, by its place in the descending sort.
template <class Real>
struct SortPlace {
  Real logit;
  Index position;

  [[nodiscard]] CASK_DEVICE bool precedes(const SortPlace& other) const {
    return !is_at_most(logit, other.logit) || (is_at_most(other.logit, logit) && position < other.position);
  }
};

/// The greatest number below `number`, or -inf.
template <class Real>
CASK_DEVICE Real just_below(Real number) {
  using Bits = unsigned_t<sizeof(Real)>;
  constexpr Bits sign = Bits{1} << (8 * sizeof(Real) - 1);
  const auto bits = recast<Bits>(number);
  if (number == -highest_number<Real>) return number;
  return recast<Real>(bits == 0 ? sign + 1 : bits >= sign ? bits + 1 : bits - 1);
}

CASK_DEVICE float greater_or_nan(float a, float b) { return extreme_or_nan<true>(a, b); }
CASK_DEVICE double greater_or_nan(double a, double b) { return a > b || a != a ? a : b; }

template <class Real>
CASK_DEVICE Real warp_greatest_or_nan(Real own) {
  CASK_UNROLL
  for (int distance = 1; distance < warp_size; distance *= 2)
    own = greater_or_nan(own, detail::shuffle_xor(own, distance));
  return own;
}

/// A whole warp draws one of `count` entrants by its weight, for a `uniform` in [0, 1). Returns -1 if none has any.
template <class WeightOf>
CASK_DEVICE Index draw_in_warp(Index count, double uniform, WeightOf weight_of) {
  constexpr int batch = 8;
  double mass = 0;
  CASK_NO_UNROLL
  for (Index first = lane_index(); first < count; first += batch * warp_size) {
    float weights[batch];
    CASK_UNROLL
    for (int i = 0; i < batch; ++i) weights[i] = weight_of(smaller<Index>(first + i * warp_size, count - 1));
    CASK_UNROLL
    for (int i = 0; i < batch; ++i) mass += first + i * warp_size < count ? weights[i] : 0;
  }
  // First a lane, and then one of its entrants: each time the last with a weight that starts before the target.
  const Scanned<double> lanes = detail::warp_scan(Addition<double>{}, mass);
  double target = uniform * lanes.total;
  const unsigned started = ballot(mass > 0 && lanes.before <= target);
  if (started == 0) return -1;
  target -= detail::shuffle_from(lanes.before, log2_of(started));
  Index drawn = -1;
  CASK_NO_UNROLL
  for (Index first = log2_of(started); first < count && target >= 0; first += warp_size * warp_size) {
    const Index own = first + lane_index() * warp_size;
    const double weight = own < count ? weight_of(own) : 0;
    const Scanned<double> sums = detail::warp_scan(Addition<double>{}, weight);
    if (const unsigned votes = ballot(weight > 0 && sums.before <= target); votes != 0)
      drawn = first + log2_of(votes) * warp_size;
    target -= sums.total;
  }
  return drawn;
}

/// A whole warp calls each method that takes a strand.
template <class Logit>
struct Strands {
  using Key = unsigned_t<sizeof(Logit)>;
  using Real = widened_t<Logit>;
  using Place = SortPlace<Real>;
  static constexpr int width = items_within(16, sizeof(Key)), items_each = items_within(64, sizeof(Key));
  using Layout = Chunk<items_each / width, width>;
  static constexpr Real infinity = highest_number<Real>, lowest = std::numeric_limits<Real>::lowest();

  struct Weighed {
    Real greatest;  // NaN if a logit is
    float mass;     // where that weighs 1
  };

  const Key* keys;
  Index length;
  Real per_logit;  // in powers of two

  CASK_DEVICE static Strands of(const Key* keys, Span span, double temperature) {
    constexpr double most = std::is_same_v<Real, float> ? 3e38 : 1e308, log2_of_e = 1.4426950408889634;
    return {keys + span.begin, span.end - span.begin,
            static_cast<Real>(clamped(log2_of_e / temperature, 4 / most, most))};
  }

  CASK_DEVICE static Real logit_of(Key key) { return detail::convert<Real>(detail::from_bytes<Logit>(&key)); }

  [[nodiscard]] CASK_DEVICE int count() const {
    return static_cast<int>(smaller<Index>(divide_up<Index>(length, Layout::items), most_strands));
  }

  [[nodiscard]] CASK_DEVICE float weight_of(Real logit, Real greatest) const {
    return power_of_two(static_cast<float>((logit - greatest) * per_logit));
  }

  /// Calls `visit(logits, origin)` with this lane's share of each chunk. Places past the row hold -inf.
  template <class Visit>
  CASK_DEVICE void each_chunk(int strand, Visit visit) const {
    CASK_NO_UNROLL
    for (Index origin = Index{strand} * Layout::items; origin < length; origin += most_strands * Layout::items) {
      const Layout chunk = Layout::within({0, length}, origin);
      Fragment<Key, Layout> own;
      own.load(keys, chunk);
      Real logits[items_each];
      CASK_UNROLL
      for (int i = 0; i < items_each; ++i) logits[i] = logit_of(own(i / width, i % width));
      if (!chunk.full()) {
        CASK_UNROLL
        for (int i = 0; i < items_each; ++i) {
          if (place_of(i) >= chunk.end) logits[i] = -infinity;
        }
      }
      visit(logits, origin);
    }
  }

  CASK_DEVICE static int place_of(int item) { return Layout::place(item / width, item % width); }

  /// An online softmax.
  [[nodiscard]] CASK_DEVICE Weighed weigh(int strand) const {
    Real most = -infinity;
    float mass = 0;
    each_chunk(strand, [&](const Real* logits, Index) CASK_INLINE {
      const Real earlier = most;
      CASK_UNROLL
      for (int i = 0; i < items_each; ++i) most = greater_or_nan(most, logits[i]);
      const Real base = larger(most, lowest);
      float sum = 0;
      CASK_UNROLL
      for (int i = 0; i < items_each; ++i) sum += weight_of(logits[i], base);
      mass = rounded_product(mass, weight_of(earlier, base)) + sum;
    });
    const Real greatest = detail::warp_greatest_or_nan(most);
    const float own = rounded_product(mass, weight_of(most, larger(greatest, lowest)));
    return {greatest, detail::warp_reduce(Addition<float>{}, own)};
  }

  /// Gives the strand's mass before each of `ends`.
  template <int N>
  CASK_DEVICE void weigh_before(int strand, const Place (&ends)[N], Real greatest, float (&masses)[N]) const {
    float sums[N] = {};
    each_chunk(strand, [&](const Real* logits, Index origin) CASK_INLINE {
      Real bounds[N];
      float parts[N] = {};
      CASK_UNROLL
      for (int t = 0; t < N; ++t) {
        const Place end = ends[t];
        bounds[t] = end.position >= origin + Layout::items ? detail::just_below(end.logit) : end.logit;
        if (static_cast<Word>(end.position - origin) >= Layout::items) continue;
        int ties = 0;
        CASK_UNROLL
        for (int i = 0; i < items_each; ++i) {
          ties += is_at_most(end.logit, logits[i]) && is_at_most(logits[i], end.logit) &&
                  place_of(i) < static_cast<int>(end.position - origin);
        }
        parts[t] = rounded_product(static_cast<float>(ties), weight_of(end.logit, greatest));
      }
      CASK_UNROLL
      for (int i = 0; i < items_each; ++i) {
        const float weight = weight_of(logits[i], greatest);
        CASK_UNROLL
        for (int t = 0; t < N; ++t) {
          if (!is_at_most(logits[i], bounds[t])) parts[t] += weight;
        }
      }
      CASK_UNROLL
      for (int t = 0; t < N; ++t) sums[t] += parts[t];
    });
    CASK_UNROLL
    for (int t = 0; t < N; ++t) masses[t] = detail::warp_reduce(Addition<float>{}, sums[t]);
  }

  /// One of the strand's items before `end`. Its position is -1 if they have no weight.
  [[nodiscard]] CASK_DEVICE Place draw(int strand, const Place& end, Real greatest, double uniform) const {
    constexpr Word chunk = Layout::items, round = most_strands * chunk;
    const auto rest = static_cast<Word>(length) - strand * chunk;
    const auto item_at = [&](Word item) {
      const auto position = static_cast<Index>(item / chunk * round + strand * chunk + item % chunk);
      return Place{logit_of(keys[position]), position};
    };
    const auto items = static_cast<Index>(rest / round * chunk + smaller(rest % round, chunk));
    const Index drawn = detail::draw_in_warp(items, uniform, [&](Index item) CASK_INLINE {
      const Place place = item_at(item);
      return place.precedes(end) ? weight_of(place.logit, greatest) : 0;
    });
    return drawn < 0 ? Place{0, -1} : item_at(drawn);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
