// The shapes of the reductions' blocks. They are the same on every GPU, and were chosen on the H200 by the benchmark
// rows that the comments name.
#pragma once

#include <cask/detail/simt/chunk.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Sum and Max, 16M and 256M.
template <std::size_t ItemBytes, std::size_t ValueBytes>
struct ReduceTuning {
  static constexpr int threads = ValueBytes > 32 ? 128 : with_callers_code(512);
  static constexpr int blocks_per_multiprocessor = ValueBytes <= (ItemBytes <= 8 ? 16 : 8) ? 3 : 2;
  static constexpr int items_per_thread = items_within(64, ItemBytes) * (ItemBytes < 4 ? 2 : 1);
  static constexpr int tile_items = threads * items_per_thread;
  static constexpr int most_blocks = 4096;
  static constexpr int shift_length = 3;  // the wait of another kernel beside Sum f64, 256M
};

/// Whether segments of `In` are read in vectors of 16 bytes.
template <class In>
constexpr bool has_vectors = (std::is_same_v<In, item_t<In>*> || std::is_same_v<In, const item_t<In>*>) &&
                             (sizeof(item_t<In>) % 16 == 0 || 16 % sizeof(item_t<In>) == 0);

/// The items of a unit, which a lane reads as one.
template <class In>
constexpr int unit_width = has_vectors<In> ? larger<int>(16 / sizeof(item_t<In>), 1) : 1;

/// The segmented reductions, 50K to 64M, on each shape of segments.
template <class In, class Monoid>
struct SegmentTuning {
  static constexpr std::size_t item_bytes = sizeof(item_t<In>), value_bytes = sizeof(typename Monoid::Value);
  static constexpr int threads = value_bytes <= 128 ? 256 : value_bytes <= 512 ? 64 : 32;
  static constexpr int blocks_per_multiprocessor = value_bytes <= 8 && item_bytes > 2 ? 4 : value_bytes <= 24 ? 3 : 2;
  static constexpr int most_blocks = 2048;

  // What a lane reads in a round. An iterator's items come one by one, which is slow if a lane has many neighbours.
  static constexpr int units = has_vectors<In>
                                   ? items_within(item_bytes == 1 ? 32 : 64, larger<std::size_t>(item_bytes, 16))
                                   : smaller(items_within(64, item_bytes), Monoid::commutative ? 16 : 8);
  static constexpr int lane_items = units * unit_width<In>;
  static constexpr int toll = lane_items;  // the items that take as long as a segment's end

  // The longest segments for one lane, for eight, and for a warp in a small share.
  static constexpr int for_lane = larger<int>((item_bytes >= 8 ? 256 : 192) / item_bytes, 1);
  static constexpr int for_eight = 4 * 8 * lane_items;
  static constexpr int for_warp = 4 * warp_size * lane_items;
  static constexpr int warp_parts = 128;  // a warp takes a longer one too, if its block's share has this many such

  // What a warp asks the L2 cache for: at its start, and after every so many short segments.
  static constexpr unsigned first_items = for_warp;
  static constexpr unsigned ahead_items = 6144 / item_bytes;
  static constexpr int ahead_segments = 128;

  // Blocks take whole segments if none then has this many rounds more than its share, in a call of no more than these.
  static constexpr int spare_rounds = 4, most_even_rounds = 32;
};

/// SegmentSum and SegmentMax of Rows, 1.3M to 100M.
template <class In, class Monoid, class Base = SegmentTuning<In, Monoid>>
struct RowTuning : Base {
  static constexpr int blocks_per_multiprocessor = Base::value_bytes <= 24 ? 4 : 2;
  static constexpr int tiny_row = Base::item_bytes <= 4    ? 8
                                  : Base::item_bytes <= 8  ? 3
                                  : Base::item_bytes <= 16 ? 1
                                                           : 0;
  static constexpr int tiny_rows_each = smaller(items_within(32, larger(Base::item_bytes, Base::value_bytes / 2)), 8);
  static constexpr int tiny_bytes_each = 160;  // more than these for each thread do not stay in the L1 cache
  static constexpr int many_blocks = 4096;     // beyond them, threads take two rounds and so have fewer totals to join

  /// Whether blocks of so many rounds keep the GPU busy to the end: they all run at once, or in many waves.
  CASK_HOST_DEVICE static bool is_balanced(Index rounds, Index blocks) {
    return rounds <= Base::most_even_rounds &&
           (blocks <= 512 || rounds <= larger<Index>(blocks / 64, Base::spare_rounds));
  }
};

/// SegmentInclusiveSum of Ranges, 1.3M to 64M.
template <class In, class Monoid, class Base = SegmentTuning<In, Monoid>>
struct SegmentScanTuning : Base {
  static constexpr int blocks_per_multiprocessor = Base::value_bytes <= 4 ? 4 : Base::value_bytes <= 16 ? 3 : 2;
  static constexpr int for_lane = 64;
};

/// A scan by offsets needs no look-back if none of so many equal parcels of its segments has more items than this.
/// SegmentInclusiveSum, 50K to 1.3M.
template <std::size_t ItemBytes>
struct LightScanTuning {
  static constexpr int parcels = 512, parcel_items = ItemBytes <= 4 ? 3072 : 1536;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
