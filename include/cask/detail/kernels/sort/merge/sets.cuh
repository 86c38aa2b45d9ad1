// Set operations in one pass with a look-back. They walk the balanced path (Baxter, ModernGPU), which takes the r-th
// copy of a key in one array together with the r-th in the other. No tile or thread starts between two such partners.
#pragma once

#include <cask/detail/kernels/sort/merge/two_runs.cuh>
#include <cask/detail/tuning/search.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// From a point of the merge path to the first of the balanced path that has at least as many items before it.
/// `precedes(x, y)` compares items of `a` and `b`.
template <class Integer, class T, class Precedes>
CASK_DEVICE Split<Integer> balanced(Split<Integer> at, const T* a, const T* b, Split<Integer> begin, Integer end_b,
                                    Precedes precedes) {
  if (at.a == begin.a || at.b == end_b) return at;
  const auto count = [](Integer most, auto holds) { return detail::first_failing_near(Integer{0}, most, holds); };
  // Most keys have one copy at most in `a`, and for them a few reads that wait together will do.
  const T& key = b[at.b];
  const bool is_in_a = !precedes(a[at.a - 1], key);
  const bool repeats_in_a = (at.a - 1 > begin.a) & !precedes(a[larger(at.a - 2, begin.a)], key);
  const bool repeats_in_b = (at.b > begin.b) & !precedes(b[larger(at.b - 1, begin.b)], key);
  if (!is_in_a | !repeats_in_a) return {at.a, (is_in_a & !repeats_in_b) ? at.b + 1 : at.b};

  const Integer of_a = count(at.a - begin.a, [&](Integer back) { return !precedes(a[at.a - 1 - back], key); });
  const Integer of_b =
      count(smaller(at.b - begin.b, of_a), [&](Integer back) { return !precedes(b[at.b - 1 - back], key); });
  const Integer unmatched = of_a - of_b;
  const Integer more =
      count(smaller((unmatched + 1) / 2, end_b - at.b), [&](Integer on) { return !precedes(key, b[at.b + on]); });
  return {at.a - smaller(more, unmatched / 2), at.b + more};
}

struct BalanceSplits {
  template <class Runs>
  CASK_DEVICE Split<Index> operator()(const Runs& runs, Split<Index> at) const {
    return detail::balanced<Index>(at, runs.a, runs.b, {0, 0}, read_count(runs.n_b),
                                   [&](const auto& x, const auto& y) { return runs.order.precedes(x, y); });
  }
};

/// Which items a set operation keeps: those without a partner, and one of each pair.
struct KeptItems {
  bool of_a, of_b, of_pairs;
};

template <class Runs, class Out, class OutCount>
struct SetPass {
  using Tuning = SetTuning<sizeof(typename Runs::Key)>;
  using Tile = RunsInTile<Runs, Tuning>;
  using Held = typename Tile::Held;
  using Monoid = Addition<Index>;
  using WarpShared = None;
  static constexpr int n = Tile::n;

  Runs runs;
  const Split<Index>* splits;
  KeptItems kept;
  Out out;
  OutCount out_count;
  Index room;  // in the output. Arrays that are not sorted could give more items

  CASK_DEVICE static Monoid monoid() { return {}; }
  [[nodiscard]] CASK_DEVICE Span span() const { return {0, read_count(runs.n_a) + read_count(runs.n_b)}; }
  CASK_DEVICE static void prefetch(Index, int) {}
  CASK_DEVICE void finish(Index total, Span) const { detail::write(out_count, 0, smaller(total, room)); }

  template <class Link>
  CASK_DEVICE void run(const typename Tuning::Layout& chunk, WarpShared&, Link link) const {
    auto& keys = static_shared<typename Tile::Shared>();
    const Word number = static_cast<Word>(chunk.origin) / Tile::items;
    const Split<Index> first = splits[number], next = splits[number + 1];
    const bool are_sorted = next.a >= first.a && next.b >= first.b;
    const int of_a = are_sorted ? static_cast<int>(next.a - first.a) : 0;
    const int of_b = are_sorted ? static_cast<int>(next.b - first.b) : 0;
    const Tile tile(runs, first, {of_a, of_b}, keys);
    tile.await();

    Array<Held, n> own;
    const unsigned keeps = warp_index() * warp_size * n < of_a + of_b ? walk(tile, of_a + of_b, keys, own) : 0;
    const Scanned<int> lanes = detail::warp_scan(Addition<int>{}, __popc(keeps));
    const Index before = link(Index{lanes.total});

    Held* const packed = keys.items + warp_index() * warp_size * n;
    Held* place = packed + lanes.before;
    CASK_UNROLL
    for (int i = 0; i < n; ++i) {
      if ((keeps >> i & 1U) != 0) *place++ = own[i];
    }
    __syncwarp(all_lanes);
    const int left = static_cast<int>(clamped<Index>(room - before, 0, lanes.total)) - lane_index();
    CASK_UNROLL
    for (int i = 0; i < n; ++i) {
      if (i * warp_size < left)
        detail::write_key(out, before + lane_index() + i * warp_size, *packed[i * warp_size + lane_index()]);
    }
  }

 private:
  /// This thread's steps along the path. Returns a bit for each whose key is kept.
  CASK_DEVICE unsigned walk(const Tile& tile, int items, const typename Tile::Shared& keys, Array<Held, n>& own) const {
    const auto precedes = [&](const Held& x, const Held& y) { return tile.precedes(x, y); };
    Split<int> at = tile.split(smaller(thread_index() * n, items));
    const int limit = smaller(at.a + at.b + n, tile.end.a + tile.end.b);
    at = detail::balanced(at, keys.items, keys.items, tile.begin, tile.end.b, precedes);
    const bool may_run_out = ballot(at.a + n > tile.end.a || at.b + n > tile.end.b) != 0;
    at = {at.a * Tile::size, at.b * Tile::size};
    unsigned took_a = 0, took_b = 0;
    const auto take_steps = [&](auto with_checks) CASK_INLINE {
      constexpr bool checks = decltype(with_checks)::value;
      CASK_UNROLL
      for (int i = 0; i < n; ++i) {
        const Held a = tile.at_byte(at.a), b = tile.at_byte(at.b);
        const bool goes_on = (!checks && 2 * i + 1 < n) || at.a + at.b < limit * Tile::size;
        const bool has_a = !checks || at.a < tile.end.a * Tile::size, has_b = !checks || at.b < tile.end.b * Tile::size;
        const bool takes_a = goes_on & has_a & !(has_b & precedes(b, a));
        const bool takes_b = goes_on & has_b & !(takes_a & precedes(a, b));
        own[i] = detail::either(takes_a, a, b);
        if (takes_a) took_a += 1U << i;
        if (takes_b) took_b += 1U << i;
        if (takes_a) at.a += Tile::size;
        if (takes_b) at.b += Tile::size;
      }
    };
    if (may_run_out) {
      take_steps(std::true_type{});
    } else {
      take_steps(std::false_type{});
    }
    return (kept.of_a ? took_a & ~took_b : 0) | (kept.of_b ? took_b & ~took_a : 0) |
           (kept.of_pairs ? took_a & took_b : 0);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
