// Draws one index from each long row of logits. One read weighs the row's strands; a draw picks a strand, and then an
// item.
//
// The nucleus of top-p is never found. A few items are drawn, and a second read weighs what comes before each in the
// sort. The first for which that is short of p is kept; if there is none, the next few are drawn from the items before
// all of them. A top-k is collected instead, if it fits, and the draw is made in shared memory.
#pragma once

#include <cask/detail/kernels/segment/bounds.cuh>
#include <cask/detail/kernels/select_k/draw_rule.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

constexpr int draws_at_once = 4;

/// What the blocks that share a row tell each other.
template <class Logit>
struct SharedRow {
  typename Strands<Logit>::Weighed strands[most_strands];
  float masses_before[draws_at_once][most_strands];
  unsigned arrivals;
};

/// The first read, where rows are too few to fill the GPU. A warp weighs one strand.
template <class Logit, class Spans>
struct WeighKernel {
  using Shared = None;
  static constexpr int threads = 256, blocks_per_multiprocessor = 6, warps = threads / warp_size;
  static constexpr int blocks_each = most_strands / warps;

  const typename Strands<Logit>::Key* keys;
  Spans spans;
  Extent count;
  Setting temperature;
  SharedRow<Logit>* rows;

  CASK_DEVICE void operator()(Shared&) const {
    const Index number = blockIdx.x / blocks_each;
    const int strand = static_cast<int>(blockIdx.x % blocks_each) * warps + warp_index();
    if (strand == 0 && lane_index() == 0) rows[number].arrivals = 0;
    if (number >= read_count_for_warp(count)) return;
    const Span span = detail::shuffle_from(clipped(spans(number), largest_index), 0);
    if (!std::is_same_v<Spans, RowSpans> && span.end - span.begin <= longest_short_draw<Logit>) return;
    const auto strands = Strands<Logit>::of(keys, span, read_setting(temperature, number));
    if (strand >= strands.count()) return;
    const auto weighed = strands.weigh(strand);
    if (lane_index() == 0) rows[number].strands[strand] = weighed;
  }
};

/// Each row has `parts` blocks. They all make the same first draws, share the second read, and leave the rest to the
/// one that comes last. A `Small` block has its row to itself, and makes the same draw as a large one.
template <class Logit, class Order, class Spans, class Seeds, class OutIndices, bool Small>
struct DrawKernel {
  using Key = typename Order::Key;
  using Entry = typename Order::Entry;
  using Real = widened_t<Logit>;
  using Place = SortPlace<Real>;
  using Search = RankSearch<Order, false, Small>;
  using List = typename Search::List;
  static constexpr int threads = Search::threads, blocks_per_multiprocessor = List::blocks_per_multiprocessor,
                       warps = threads / warp_size;
  static constexpr int tries = draws_at_once;

  struct Row : DrawRule<Logit> {
    SharedRow<Logit>* common;  // null for a block that is on its own
    bool is_ours;              // this block writes the result
  };

  struct Masses {
    float left[most_strands];  // of the items that may yet be drawn
    float before[tries][most_strands];
  };

  struct Shared {
    union {
      typename Search::Shared search;
      Masses masses;
    };
    Real greatest[most_strands];
    Row row;
    Word times[warps];
    Place drawn[tries];
    unsigned long_rows;
  };

  Order order;  // descending
  const Key* keys;
  Spans spans;
  Extent count;
  Seeds seeds;
  SamplingSettings settings;
  OutIndices out_indices;
  Span lengths;  // of the ragged rows that it takes
  SharedRow<Logit>* weighed_rows = nullptr;
  unsigned parts = 1;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index rows = read_count_for_block(count, &shared), step = gridDim.x / parts;
    if constexpr (std::is_same_v<Spans, RowSpans>) {
      for (Index number = blockIdx.x / parts; number < rows; number += step) take(number, shared);
    } else {
      for (Index first = blockIdx.x / parts; first < rows; first += warp_size * step) {
        for (unsigned left = find_long_rows(first, step, rows, shared); left != 0; left &= left - 1)
          take(first + first_lane(left) * step, shared);
      }
    }
  }

 private:
  static constexpr Real infinity = highest_number<Real>;

  /// Returns a bit for each of the block's next rows.
  CASK_DEVICE unsigned find_long_rows(Index first, Index step, Index rows, Shared& shared) const {
    if (warp_index() == 0) {
      const Index number = first + lane_index() * step;
      const Span span = number < rows ? clipped(spans(number), largest_index) : Span{};
      const unsigned found = ballot(span.end - span.begin >= lengths.begin && span.end - span.begin < lengths.end);
      if (lane_index() == 0) shared.long_rows = found;
    }
    __syncthreads();
    const unsigned found = shared.long_rows;
    __syncthreads();
    return found;
  }

  CASK_DEVICE void take(Index number, Shared& shared) const {
    if (thread_index() == 0) shared.row = row_at(number);
    if (!Small && weighed_rows != nullptr && thread_index() >= threads - most_strands) {
      const int strand = thread_index() - (threads - most_strands);
      note(strand, weighed_rows[number].strands[strand], shared);
    }
    __syncthreads();
    const Index index = shared.row.top_k < 0 ? -1 : draw(shared.row, shared);
    if (thread_index() == 0 && shared.row.is_ours) detail::write(out_indices, number, index);
    __syncthreads();
  }

  [[nodiscard]] CASK_DEVICE Row row_at(Index number) const {
    Span span = clipped(spans(number), largest_index);
    if (Small)
      span.end = span.begin + smaller<Index>(span.end - span.begin, longest_for_small_search);  // it may have changed
    Row row{DrawRule<Logit>::of(keys, span, settings, seeds, number), nullptr, blockIdx.x % parts == 0};
    if (row.top_k != 0 && !row.is_ours) row.top_k = -1;
    if (row.top_k == 0 && parts > 1) row.common = weighed_rows + number;
    return row;
  }

  CASK_DEVICE static void note(int strand, const typename Strands<Logit>::Weighed& weighed, Shared& shared) {
    shared.greatest[strand] = weighed.greatest;
    shared.masses.left[strand] = weighed.mass;
  }

  [[nodiscard]] CASK_DEVICE Real logit_of(const Entry& entry) const {
    return Strands<Logit>::logit_of(order.plain_key(entry.code()));
  }
  [[nodiscard]] CASK_DEVICE Entry entry_of(Real logit, Index position) const {
    return order.entry(recast<Key>(detail::convert<Logit>(logit)), static_cast<unsigned>(position));
  }

  CASK_DEVICE Index draw(Row& row, Shared& shared) const {
    const int strands = row.strands.count();
    if (weighed_rows == nullptr) {
      const Strands<Logit> own = row.strands;
      CASK_NO_UNROLL
      for (int strand = warp_index(); strand < strands; strand += warps) {
        const auto weighed = own.weigh(strand);
        if (lane_index() == 0) note(strand, weighed, shared);
      }
      __syncthreads();
    }
    Real greatest = -infinity;
    for (int strand = lane_index(); strand < strands; strand += warp_size)
      greatest = greater_or_nan(greatest, shared.greatest[strand]);
    greatest = detail::warp_greatest_or_nan(greatest);
    if (!(greatest > -infinity)) return -1;

    const Index k = greatest == infinity ? 1 : row.top_k, length = row.strands.length;
    Place end{-infinity, 0};  // items from here on are ruled out
    if (k > 0) {
      const Index most_listed =
          Small || length <= longest_for_small_search ? Shortlist<Order, true>::Sort::capacity : List::Sort::capacity;
      const bool lists_all = k <= most_listed && length <= highest_number<unsigned>;
      Settled settled{
          {0, lists_all && k <= strands ? collect(row, static_cast<int>(k), shared) : ~Word{0}, 0, 0}, 0, 0, 1};
      Index rank = smaller<Word>(k, settled.tally.picked) - 1;
      if (settled.tally.picked > List::capacity) {
        __syncthreads();
        const Search search(order, {row.strands.keys, length, rank, lists_all}, shared.search);
        settled.base = search.base_of(search.settle(search.start(noise())));
        settled.tally = shared.search.tally;
        rank -= static_cast<Index>(settled.tally.below);
      }
      const int listed = settled.listed(List::capacity);
      if (rank < 0 || rank >= listed) return -1;  // the logits changed under the call
      const List list(shared.search.list, listed, last_position_in(length));
      const Entry last = list.at(order, static_cast<int>(rank)).entry;
      end = {logit_of(last), settled.base + last.position + 1};
      if (k == 1) return smaller(end.position, length) - 1;
      if (lists_all) return draw_from_list(row, listed, last, greatest, shared);
    }
    return draw_from_row(row, end, greatest, shared);
  }

  /// Lists the items that reach the k-th greatest of the strands' greatest, but for -inf, and returns their number.
  /// The top-k is among them, and only about k strands have any.
  CASK_DEVICE unsigned collect(const Row& row, int k, Shared& shared) const {
    const Strands<Logit> strands = row.strands;
    auto& list = shared.search.list;
    if (thread_index() == 0) shared.search.picked = 0;
    List::fill(list, strands.count(), [&](int strand) { return entry_of(shared.greatest[strand], strand); });
    const Entry limit = List(list, strands.count(), most_strands - 1).around(k - 1, 1 + k / 8).back();
    const Real least = greater_or_nan(logit_of(limit), Strands<Logit>::lowest);
    // The strands that are worth reading go to the warps in turn.
    int turn = warp_index();
    CASK_NO_UNROLL
    for (int first = 0; first < strands.count(); first += warp_size) {
      const int own = first + lane_index();
      const bool reaches = own < strands.count() && is_at_most(least, shared.greatest[own]);
      const unsigned reaching = ballot(reaches);
      CASK_NO_UNROLL
      for (; turn < __popc(reaching); turn += warps) {
        const int lane = first_lane(ballot(reaches && __popc(reaching & lanes_below(lane_index())) == turn));
        strands.each_chunk(first + lane, [&](const Real* logits, Index origin) CASK_INLINE {
          unsigned picks = 0;
          CASK_UNROLL
          for (int i = 0; i < Strands<Logit>::items_each; ++i) picks |= is_at_most(least, logits[i]) ? 1U << i : 0;
          if (picks == 0) return;
          unsigned slot = atomicAdd(&shared.search.picked, static_cast<unsigned>(__popc(picks)));
          for (; picks != 0 && slot < List::capacity; picks &= picks - 1) {
            const Index position = origin + Strands<Logit>::place_of(lowest_bit(picks));
            list.lists.entries[static_cast<int>(slot++)] =
                order.entry(strands.keys[smaller(position, strands.length - 1)], static_cast<unsigned>(position));
          }
        });
      }
      turn -= __popc(reaching);
    }
    __syncthreads();
    return shared.search.picked;
  }

  /// The list has no fixed order, so masses are integers, and the draw is a race: each item gets an exponential time
  /// over its weight. A winner that lies in the nucleus is the winner there too, so one race serves all rounds.
  CASK_DEVICE Index draw_from_list(const Row& row, int listed, Entry last, Real greatest, Shared& shared) const {
    constexpr std::uint64_t never = ~std::uint64_t{0};
    const Real least = row.least_allowed(greatest);
    Entry end = Entry::of(last.code(), last.position + 1);
    double nucleus = 0;
    CASK_NO_UNROLL
    for (int round = 0;; ++round) {
      Word mass = 0;
      std::uint64_t time = never;  // above the item's position
      Entry best = end;
      CASK_NO_UNROLL
      for (int i = thread_index(); i < listed; i += threads) {
        const Entry entry = shared.search.list.lists.entries[i];
        const float weight = row.strands.weight_of(logit_of(entry), greatest);
        if (!(entry < end && weight > 0 && weight <= 1)) continue;
        mass += Row::mass_of(weight);
        if (!is_at_most(least, logit_of(entry))) continue;
        // Short times are exact to many digits, since only with those can a light item win.
        const float uniform = (static_cast<float>(row.bits_for(entry.position)) + 1) * 0x1.fffffep-65F;
        const std::uint64_t own = std::uint64_t{recast<unsigned>(-log1pf(-uniform) / weight)} << 32 | entry.position;
        if (own < time) best = entry;
        time = smaller(time, own);
      }
      const Word of_warp = warp_least(time);
      if (lane_index() == 0) shared.times[warp_index()] = of_warp;
      mass = detail::reduce_warp_totals<warps>(Addition<Word>{}, detail::warp_reduce(Addition<Word>{}, mass),
                                               shared.search.sums);
      if (round == 0) nucleus = row.top_p * static_cast<double>(mass);
      const std::uint64_t winner = warp_least(static_cast<std::uint64_t>(shared.times[lane_index() % warps]));
      if (winner == never && round == 0) return -1;  // the logits changed under the call
      if (winner == never || (round > 0 && static_cast<double>(mass) < nucleus)) return end.position;
      if (row.top_p >= 1) return static_cast<unsigned>(winner);
      if (time == winner) shared.search.list.found.entry = best;
      __syncthreads();
      end = shared.search.list.found.entry;
    }
  }

  /// Each warp adds them up for itself.
  CASK_DEVICE static float total_of(const float* masses, int strands) {
    float sum = 0;
    CASK_UNROLL
    for (int first = 0; first < most_strands; first += warp_size)
      sum += first + lane_index() < strands ? masses[first + lane_index()] : 0;
    return detail::warp_reduce(Addition<float>{}, sum);
  }

  /// Weighs what comes before each of `shared.drawn`. Returns false in a block that leaves the rest to another.
  CASK_DEVICE bool weigh_before_drawn(Row& row, Real greatest, Shared& shared) const {
    const Strands<Logit> strands = row.strands;
    SharedRow<Logit>* const common = Small ? nullptr : row.common;
    auto& before = common != nullptr ? common->masses_before : shared.masses.before;
    const int sharers = common != nullptr ? static_cast<int>(parts) : 1;
    const int part = common != nullptr ? static_cast<int>(blockIdx.x % parts) : 0;
    // Backwards, since the cache holds what was read last.
    CASK_NO_UNROLL
    for (int strand = strands.count() - 1 - part * warps - warp_index(); strand >= 0; strand -= sharers * warps) {
      float masses[tries] = {};
      if (ballot(is_at_most(shared.drawn[lane_index() % tries].logit, shared.greatest[strand])) != 0)
        strands.weigh_before(strand, shared.drawn, greatest, masses);
      CASK_UNROLL
      for (int t = 0; t < tries; ++t) {
        if (lane_index() == 0) before[t][strand] = masses[t];
      }
    }
    __syncthreads();
    if (common == nullptr) return true;

    if (thread_index() == 0) {
      row.common = nullptr;
      row.is_ours = arrive(&common->arrivals, parts);
    }
    __syncthreads();
    if (!row.is_ours) return false;
    CASK_UNROLL
    for (int first = 0; first < tries * most_strands; first += threads) {
      const int t = (first + thread_index()) / most_strands, strand = thread_index() % most_strands;
      if (t < tries) shared.masses.before[t][strand] = common->masses_before[t][strand];
    }
    __syncthreads();
    return true;
  }

  CASK_DEVICE Index draw_from_row(Row& row, Place end, Real greatest, Shared& shared) const {
    constexpr int most_rounds = 100;  // each rules out most of the mass that is left
    const int strands = row.strands.count();
    float* const left = shared.masses.left;
    const Real least = row.least_allowed(greatest);
    if (row.top_k == 0 && thread_index() < strands)
      left[thread_index()] *= row.strands.weight_of(shared.greatest[thread_index()], greatest);
    double nucleus = 0;

    // Round 0 only weighs a top-k.
    CASK_NO_UNROLL
    for (int round = row.top_k > 0 ? 0 : 1; round < most_rounds; ++round) {
      __syncthreads();
      if (round == 1) nucleus = row.top_p * total_of(left, strands);
      if (const int t = warp_index(); t < tries) {
        const auto uniform = [&](int stage) {
          return static_cast<double>(row.bits_for((round * tries + t) * 2 + stage) >> 11) * 0x1p-53;
        };
        Place drawn = end;
        if (round > 0) {
          const Index strand = detail::draw_in_warp(strands, uniform(0), [&](Index i) { return left[i]; });
          drawn = strand < 0 ? Place{0, -1} : row.strands.draw(static_cast<int>(strand), end, greatest, uniform(1));
          // The turn of one that min-p rules out is better spent on ruling out all such.
          if (drawn.position < 0 || !is_at_most(least, drawn.logit)) drawn = {least, largest_index};
        }
        if (lane_index() == 0) shared.drawn[t] = drawn;
      }
      __syncthreads();
      const unsigned allowed = round == 0 ? 0 : ballot(shared.drawn[lane_index() % tries].position != largest_index);
      if (allowed != 0 && row.top_p >= 1) return shared.drawn[lowest_bit(allowed)].position;
      if (!weigh_before_drawn(row, greatest, shared)) return -1;

      CASK_NO_UNROLL
      for (int t = 0; t < tries; ++t) {
        const Place drawn = shared.drawn[t];
        if ((allowed >> t & 1U) != 0) {
          const float before = total_of(shared.masses.before[t], strands);
          if (before < nucleus || before == 0) return drawn.position;
        }
        if (end.precedes(drawn)) continue;
        end = drawn;
        if (thread_index() < strands) left[thread_index()] = shared.masses.before[t][thread_index()];
      }
    }
    return -1;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
