// Think of a path that takes each segment's items, and then a toll of a few steps for its end. Equal stretches of it
// cost about the same, whatever the segments' shape. Each form of segments has a path, with
//   Bound, Shared, spans(k)
//   is_side_by_side                             and if so items(segments) and prefetch(first, segments)
//   prepare(segments, shared)                   by the block
//   survey(segments, shared)                    then by a warp, which weighs equal parcels of the segments
//   cut_at(step, segments, survey, shared)      by a warp
#pragma once

#include <cask/detail/kernels/segment/bounds.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// A place on the path: after so many of a segment's items, or all of them if it has fewer.
struct Cut {
  Index segment, items;
};

struct Survey {
  Index steps;
  Word heaviest;  // the most steps in any parcel that this lane has weighed
  Span items;     // no segment counts beyond them
};

constexpr int parcels = 256;

/// Parcels are weighed only for so many segments.
constexpr int most_surveyed = 1 << 23;

/// The type in which spans are read. Narrow ones cost fewer instructions, and widening them would wait for memory.
template <class Begins, class Ends>
using bound_t = std::conditional_t<std::is_same_v<item_t<Begins>, item_t<Ends>> && std::is_integral_v<item_t<Ends>> &&
                                       sizeof(item_t<Ends>) == 4,
                                   item_t<Ends>, Index>;

/// `end - begin`, which wraps around if they are out of order.
template <class Bound>
CASK_DEVICE std::make_unsigned_t<Bound> distance_of(Bound begin, Bound end) {
  return static_cast<std::make_unsigned_t<Bound>>(end) - static_cast<std::make_unsigned_t<Bound>>(begin);
}

/// The segments in a parcel.
CASK_HOST_DEVICE Index parcel_size(Index segments) {
  return static_cast<Index>((static_cast<Word>(segments) + parcels - 1) / parcels);
}

CASK_DEVICE Span parcel_of(Index segments, Index parcel) {
  const Index size = parcel_size(segments);
  return {smaller(segments, parcel * size), smaller(segments, (parcel + 1) * size)};
}

template <class Offsets, int Toll>
struct OffsetPath {
  using Bound = bound_t<Offsets, Offsets>;
  using Shared = None;
  static constexpr bool is_side_by_side = true;

  OffsetBounds<Offsets> bounds;

  [[nodiscard]] CASK_DEVICE Span spans(Index k) const { return {bounds[k], bounds[k + 1]}; }
  [[nodiscard]] CASK_DEVICE Span items(Index segments) const { return detail::items_of(bounds, segments); }
  CASK_DEVICE void prefetch(Index first, int segments) const { bounds.prefetch(first, segments); }
  CASK_DEVICE void prepare(Index, Shared&) const {}

  [[nodiscard]] CASK_DEVICE Survey survey(Index segments, Shared&) const {
    constexpr int each = parcels / warp_size;
    const auto surveyed = static_cast<unsigned>(segments <= most_surveyed ? segments : 0);
    const unsigned size = (surveyed + parcels - 1) / parcels;
    Bound starts[each + 1];
    CASK_UNROLL
    for (int i = 0; i <= each; ++i)
      starts[i] = static_cast<Bound>(bounds[smaller((lane_index() * each + i) * size, surveyed)]);
    const Span all = items(segments);
    std::make_unsigned_t<Bound> most = 0;
    CASK_UNROLL
    for (int i = 0; i < each; ++i) most = larger(most, distance_of(starts[i], starts[i + 1]));
    return {all.end - all.begin + segments * Toll, Word{smaller<decltype(most)>(most, 1U << 31)} + size * Toll, all};
  }

  [[nodiscard]] CASK_DEVICE Cut cut_at(Index step, Index segments, const Survey& whole, Shared&) const {
    const Index place = whole.items.begin + step;
    LaneSearch<> search{0, segments};
    while (!search.done())
      search.narrow(search.probe([&](Index k) { return bounds[k + 1] + (k + 1) * Toll <= place; }));
    const Index segment = smaller(search.low, segments);
    return {segment, place - segment * Toll - bounds[segment]};
  }
};

template <int Toll>
struct RowPath {
  using Bound = Index;
  using Shared = None;
  static constexpr bool is_side_by_side = false;

  RowSpans spans;

  CASK_DEVICE void prepare(Index, Shared&) const {}

  [[nodiscard]] CASK_DEVICE Survey survey(Index rows, Shared&) const {
    const Index each = spans.length + Toll;
    return {rows * each, static_cast<Word>(parcel_size(rows) * each), {-largest_index, largest_index}};
  }

  [[nodiscard]] CASK_DEVICE Cut cut_at(Index step, Index, const Survey&, Shared&) const {
    const Index each = spans.length + Toll, row = step / each;
    return {row, step - row * each};
  }
};

/// The steps of Ranges, which come in no order: of each parcel, and of each bundle of ranges within it.
template <class Spans>
struct RangeWeights {
  using Bound = bound_t<decltype(Spans::begins), decltype(Spans::ends)>;
  static constexpr int bundle = 256;

  Spans spans;
  int toll;
  Word* of_parcels;  // null where ranges are so few that each block weighs them all
  Word* of_bundles;

  CASK_HOST_DEVICE static Index bundles_in(Index ranges) { return divide_up<Index>(ranges, bundle); }

  /// Of up to `Most` ranges, `Apart` from each other, among the `count` from `first` on.
  template <int Most, int Apart = 1>
  [[nodiscard]] CASK_DEVICE Word weigh(Index first, int count) const {
    Bound begins[Most] = {}, ends[Most] = {};
    CASK_UNROLL
    for (int i = 0; i < Most; ++i) {
      if (i * Apart >= count) continue;
      const Span span = spans(first + i * Apart);
      begins[i] = static_cast<Bound>(span.begin);
      ends[i] = static_cast<Bound>(span.end);
    }
    Word steps = static_cast<unsigned>(clamped((count + Apart - 1) / Apart, 0, Most) * toll);
    CASK_UNROLL
    for (int i = 0; i < Most; ++i) steps += distance_of(begins[i], larger(begins[i], ends[i]));
    return steps;
  }
};

/// A warp weighs a bundle at a time. A parcel of several bundles has a block, and one of a single bundle a warp.
template <class Spans>
struct WeighRangesKernel {
  static constexpr int threads = 512, blocks_per_multiprocessor = 2, warps = threads / warp_size;
  using Shared = Array<Word, warps>;
  using Weights = RangeWeights<Spans>;

  Weights weights;
  Extent count;

  CASK_HOST_DEVICE static int blocks_for(Index ranges) {
    return parcel_size(ranges) > Weights::bundle ? parcels : parcels / warps;
  }

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index ranges = read_count_for_block(count, &shared), each = Weights::bundles_in(parcel_size(ranges));
    const bool by_block = gridDim.x == parcels;
    const unsigned number = by_block ? blockIdx.x : blockIdx.x * warps + warp_index();
    Word sum = 0;
    CASK_NO_UNROLL
    for (Index bundle = by_block ? warp_index() : 0; bundle < each; bundle += warps) {
      const Span parcel = parcel_of(ranges, number);
      const Index first = parcel.begin + bundle * Weights::bundle + lane_index();
      const auto left = static_cast<int>(clamped<Index>(parcel.end - first, 0, Weights::bundle));
      const Word own = detail::warp_reduce(Addition<Word>{},
                                           weights.template weigh<Weights::bundle / warp_size, warp_size>(first, left));
      if (lane_index() == 0) weights.of_bundles[number * each + bundle] = own;
      sum += own;
    }
    if (by_block) {
      if (lane_index() == 0) shared[warp_index()] = sum;
      __syncthreads();
      if (warp_index() != 0) return;
      sum = detail::warp_reduce<warps>(Addition<Word>{}, shared[lane_index() % warps]);
    }
    if (lane_index() == 0) weights.of_parcels[number] = sum;
  }
};

template <class Spans, int Threads>
struct RangePath : RangeWeights<Spans> {
  using Weights = RangeWeights<Spans>;
  using Shared = Array<Word, parcels>;
  static constexpr bool is_side_by_side = false;
  static constexpr int few_in_parcel = 8;

  CASK_DEVICE void prepare(Index ranges, Shared& shared) const {
    const auto few = static_cast<int>(ranges),
               size = static_cast<int>((static_cast<unsigned>(few) + parcels - 1) / parcels);
    CASK_NO_UNROLL
    for (int parcel = thread_index(); parcel < parcels; parcel += Threads) {
      shared[parcel] = this->of_parcels != nullptr ? this->of_parcels[parcel]
                       : size <= 2
                           ? this->template weigh<2>(parcel * size, smaller(size, few - parcel * size))
                           : this->template weigh<few_in_parcel>(parcel * size, smaller(size, few - parcel * size));
    }
    __syncthreads();
  }

  [[nodiscard]] CASK_DEVICE Survey survey(Index, Shared& shared) const {
    Word steps = 0, heaviest = 0;
    CASK_UNROLL
    for (int first = 0; first < parcels; first += warp_size) {
      steps += shared[first + lane_index()];
      heaviest = larger(heaviest, shared[first + lane_index()]);
    }
    steps = detail::warp_reduce(Addition<Word>{}, steps);
    return {static_cast<Index>(steps & largest_index), heaviest, {-largest_index, largest_index}};
  }

  [[nodiscard]] CASK_DEVICE Cut cut_at(Index step, Index ranges, const Survey& whole, Shared& shared) const {
    if (step >= whole.steps) return {ranges, 0};
    const Index each = Weights::bundles_in(parcel_size(ranges));
    const int number = descend(parcels, &step, [&](int k) { return shared[k]; });
    const Span parcel = parcel_of(ranges, number);
    const Index bundle = descend(static_cast<int>(smaller<Index>(each, 1 << 30)), &step,
                                 [&](int k) { return this->of_bundles[number * each + k]; });
    const Index first = smaller(parcel.begin + bundle * Weights::bundle, parcel.end);
    const int in_bundle = static_cast<int>(smaller<Index>(parcel.end - first, Weights::bundle));
    const Index range = first + descend(in_bundle, &step, [&](int k) { return this->template weigh<1>(first + k, 1); });
    return {range, step};
  }

 private:
  /// Which of `count` things holds `step`, from which those before it are then taken off.
  template <class StepsOf>
  CASK_DEVICE static int descend(int count, Index* step, StepsOf steps_of) {
    int first = 0;
    CASK_NO_UNROLL
    while (count > 1) {
      const int each = divide_up(count, warp_size), begin = lane_index() * each;
      Word steps = 0;
      CASK_NO_UNROLL
      for (int done = 0; done < each; done += 4) {
        Word own[4];
        CASK_UNROLL
        for (int i = 0; i < 4; ++i)
          own[i] = done + i < each && begin + done + i < count ? steps_of(first + begin + done + i) : 0;
        steps += own[0] + own[1] + own[2] + own[3];
      }
      const Word before = detail::warp_scan(Addition<Word>{}, steps).before;
      const int lane = log2_of(ballot(begin < count && before <= static_cast<Word>(*step)));
      *step -= static_cast<Index>(detail::shuffle_from(before, lane));
      first += lane * each;
      count = smaller(each, count - lane * each);
    }
    return first;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
