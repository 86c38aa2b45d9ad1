// A scan by offsets whose segments may turn out to be so light that warps take whole ones, and need no look-back. Every
// block weighs the same parcels of the segments, so they all agree on that.
#pragma once

#include <cask/detail/kernels/scan/pass.cuh>
#include <cask/detail/kernels/segment/bounds.cuh>
#include <cask/detail/kernels/segment/crew_scan.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// `Pass` is a ScanPass over RunsOfSegments, and `Fold` has its operator and output.
template <bool Inclusive, class Pass, class Fold>
struct LightScanPass : Pass {
  using Inner = typename Fold::Monoid;
  using Limits = LightScanTuning<sizeof(typename Pass::Item)>;
  static constexpr int threads = Pass::Tuning::threads, parcels_each = Limits::parcels / threads;

  CASK_DEVICE bool ran_unchained(unsigned blocks, typename Pass::WarpShared& shared) const {
    const auto& bounds = this->runs.bounds;
    const unsigned warps = blocks * (threads / warp_size);
    if (this->runs.count.device_bytes == 0 && this->runs.count.capacity > warps * warp_size) return false;
    const Index all = read_count_for_warp(this->runs.count);
    const auto count = static_cast<unsigned>(smaller<Index>(all, warps * warp_size));
    const unsigned each = divide_up(count, warps), segment = (warp_index() * blocks + blockIdx.x) * each + lane_index();
    Span own{0, 0}, items{0, 0};
    bool is_heavy = all > count;
    if (count > 0) {
      if (static_cast<unsigned>(lane_index()) < each && segment < count) own = {bounds[segment], bounds[segment + 1]};
      items = detail::items_of(bounds, count);
      is_heavy |= has_heavy_parcel(count);
    }
    if (__syncthreads_count(is_heavy) != 0) return false;

    // The clamps matter only to offsets that are out of order.
    const Index begin = clamped(own.begin, items.begin, items.end);
    const auto length =
        static_cast<int>(smaller<Index>(clamped(own.end, begin, items.end) - begin, Limits::parcel_items));
    if (ballot(length > 0) == 0) return true;
    const Fold fold{this->inner, this->out, {}, {}};
    auto start = Inner::identity();
    if constexpr (!Inclusive) start = Inner::lift(detail::read_init<typename Inner::Item>(this->init));
    if (length > 4 * warp_size) detail::prefetch_items(this->in, begin, length);
    if (each > 1 || ballot(length > 4 * warp_size) == 0) {
      static_assert(sizeof shared >= warp_size * sizeof(Index) && alignof(typename Pass::WarpShared) >= alignof(Index));
      detail::scan_end_to_end<Inclusive>(this->in, fold, begin, length, start, reinterpret_cast<Index*>(&shared));
    } else {
      detail::scan_in_crew<Inclusive, 4>(this->in, fold, detail::shuffle_from(begin, 0),
                                         detail::shuffle_from(length, 0), warp_bits, start);
    }
    return true;
  }

 private:
  [[nodiscard]] CASK_DEVICE bool has_heavy_parcel(unsigned count) const {
    const unsigned size = divide_up<unsigned>(count, Limits::parcels);
    Word starts[parcels_each + 1];
    CASK_UNROLL
    for (int i = 0; i <= parcels_each; ++i)
      starts[i] = this->runs.bounds[smaller((thread_index() * parcels_each + i) * size, count)];
    bool is_heavy = false;
    CASK_UNROLL
    for (int i = 0; i < parcels_each; ++i) is_heavy |= starts[i + 1] - starts[i] > Limits::parcel_items;
    return is_heavy;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
