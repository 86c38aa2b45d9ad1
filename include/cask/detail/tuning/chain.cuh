// The shapes of the tiles of scans and selects. They are the same on every GPU, and were chosen on the H200 by the
// benchmark rows that the comments name.
#pragma once

#include <cask/detail/simt/chunk.cuh>
#include <cask/detail/tuning/thresholds.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// `InputBytes` are read for each item; `WidestBytes` is the widest type that is read, kept or written.
/// ExclusiveSum, InclusiveSum and InclusiveSumByKey, 16M and 256M.
template <std::size_t InputBytes, std::size_t WidestBytes, bool HasHeads, bool IsExact>
struct ScanTuning {
  static constexpr int threads = WidestBytes <= 64 ? 256 : 64;
  static constexpr bool looks_back_slowly = !IsExact && !HasHeads && WidestBytes == 4;  // so its tiles are longer
  static constexpr int blocks_per_multiprocessor = WidestBytes <= 4 && !HasHeads && !looks_back_slowly ? 4
                                                   : WidestBytes <= 8                                  ? 3
                                                                                                       : 2;
  static constexpr int width = items_within(16, WidestBytes);
  static constexpr int bytes_per_thread = larger(InputBytes, WidestBytes) == 8 ? 192 : looks_back_slowly ? 160 : 128;
  static constexpr int rows =
      clamped<int>(bytes_per_thread / (width * larger(InputBytes, WidestBytes)), 1, smaller(12, 64 / width));
  using Layout = Chunk<rows, width>;
  static constexpr std::size_t input_bytes = InputBytes, moved_bytes = InputBytes + WidestBytes;

  CASK_HOST_DEVICE static Index ahead_bytes(const Thresholds& table) { return table.scan_ahead_bytes; }
};

/// For each item `InputBytes` are read and `PackedBytes` are kept, none of it in a type wider than `WidestBytes`.
/// FlaggedSelect, SelectIf and ReduceByKey, 16M and 256M.
template <std::size_t InputBytes, std::size_t PackedBytes, std::size_t WidestBytes>
struct SelectTuning {
  static constexpr int threads = PackedBytes <= 64 ? 256 : 64;
  static constexpr int blocks_per_multiprocessor = 3;
  static constexpr int width = items_within(WidestBytes == 8 ? 32 : 16, WidestBytes);
  static constexpr int items_per_thread = static_cast<int>(smaller(192 / PackedBytes, 256 / InputBytes));
  using Layout = Chunk<clamped(items_per_thread / width, 1, smaller(16, 64 / width)), width>;
  static constexpr std::size_t input_bytes = InputBytes, moved_bytes = InputBytes + PackedBytes;

  CASK_HOST_DEVICE static Index ahead_bytes(const Thresholds& table) { return table.select_ahead_bytes; }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
