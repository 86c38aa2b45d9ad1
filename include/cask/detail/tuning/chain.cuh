// The shapes of the tiles of scans, selects and runs. They are the same on every GPU, and were chosen on the H200 by
// the benchmark rows that the comments name.
#pragma once

#include <cask/detail/simt/chunk.cuh>
#include <cask/detail/tuning/thresholds.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// ExclusiveSum and SelectIf, 50K to 16M.
struct ChainTuning {
  /// Whether blocks ask for a tile before they have their tickets. A grid that just fills the GPU would only crowd the
  /// memory by that. In a longer one it helps a ChunkStage, which can do nothing until its whole chunk has come.
  CASK_HOST_DEVICE static bool asks_early(unsigned tiles, bool is_staged) {
    return tiles <= 256 || (is_staged && tiles > 1024);
  }

  /// More tiles take less time each, but longer to look back over. So their number goes with the root of the items'.
  CASK_HOST_DEVICE static int wanted_tiles(Index items) {
    int tiles = 32;
    while (tiles < 512 && Index{128} * tiles * tiles < items) tiles *= 2;
    return tiles;
  }
};

/// The room in a ChunkStage for `width` items. Multiples of 64 bytes would be in too few banks.
constexpr int cell_bytes_for(int width, std::size_t item_bytes) {
  const int bytes = divide_up(width * static_cast<int>(item_bytes), 4) * 4;
  return bytes > 0 && bytes % 64 == 0 ? bytes + 16 : bytes;
}

/// Chunks for a ChunkStage, which have an odd number of rows.
template <int MostRows, int Width>
struct StagedChunks {
  using Layout = Chunk<(larger(MostRows, 1) - 1) | 1, Width>;

  CASK_HOST_DEVICE static int chunk_for(int items) {
    return (divide_up(items, Layout::row_items) | 1) * Layout::row_items;
  }
};

template <class Tuning>
using staged_chunks_t = typename Tuning::Chunks;

/// `StagedBytes` suit an item and its result. ExclusiveSum, InclusiveScan and InclusiveSumByKey, 16M and 256M.
template <std::size_t ItemBytes, std::size_t StagedBytes, std::size_t KeyBytes, std::size_t TotalBytes, bool HasHeads>
struct ScanTuning {
  static constexpr std::size_t widest = larger(StagedBytes, KeyBytes), heaviest = larger(widest, TotalBytes);
  static constexpr int threads = heaviest <= 32 ? 256 : heaviest <= 64 ? 128 : 64;
  static constexpr int blocks_per_multiprocessor = heaviest > 16 ? 3 : 4;
  static constexpr int width = items_within(16, widest);
  static constexpr int most_rows = widest > 64 ? 1 : larger((HasHeads ? 112 : 176) / cell_bytes_for(width, widest), 3);
  using Chunks = StagedChunks<HasHeads ? smaller(most_rows, 64 / width) : most_rows, width>;
  using Layout = typename Chunks::Layout;
  static constexpr std::size_t input_bytes = ItemBytes + KeyBytes, moved_bytes = input_bytes + StagedBytes;

  /// Heads are found in registers, which is slow for part of a layout.
  CASK_HOST_DEVICE static int chunk_for(int items) { return HasHeads ? Layout::items : Chunks::chunk_for(items); }
  CASK_HOST_DEVICE static Index ahead_bytes(const Thresholds& table) { return table.scan_ahead_bytes; }
};

/// For each item `InputBytes` are read and `PackedBytes` are kept, none of it in a type wider than `WidestBytes`. A
/// chunk goes through the registers in parts. FlaggedSelect and SelectIf, 16M and 256M.
template <std::size_t InputBytes, std::size_t PackedBytes, std::size_t WidestBytes>
struct SelectTuning {
  static constexpr int threads = PackedBytes <= 64 ? 256 : 64;
  static constexpr int blocks_per_multiprocessor = WidestBytes <= 8 ? 5 : 3;
  static constexpr int width = items_within(WidestBytes == 8 ? 32 : 16, WidestBytes);
  static constexpr int most_rows = clamped(static_cast<int>(160 / PackedBytes) / width, 1, smaller(16, 96 / width));
  static constexpr int part_rows =
      clamped(static_cast<int>(104 / InputBytes) / width, 1, smaller(larger(most_rows / 2, 1), 32 / width));
  using Part = Chunk<part_rows, width>;
  using Layout = Chunk<most_rows / part_rows * part_rows, width>;
  static constexpr std::size_t input_bytes = InputBytes, moved_bytes = InputBytes + PackedBytes;

  CASK_HOST_DEVICE static int chunk_for(int items) { return divide_up(items, Part::items) * Part::items; }
  CASK_HOST_DEVICE static Index ahead_bytes(const Thresholds& table) { return table.select_ahead_bytes; }
};

/// Each item takes room for its key, `StagedBytes` for its value, and two for its place. RunLengthEncode and
/// ReduceByKey, 100M.
template <std::size_t KeyBytes, std::size_t ValueBytes, std::size_t StagedBytes>
struct RunTuning {
  static constexpr int threads = KeyBytes + StagedBytes <= 64 ? 256 : 64;
  static constexpr int blocks_per_multiprocessor = larger(KeyBytes, StagedBytes) <= 8 ? 4 : 2;
  static constexpr int width = items_within(16, larger(KeyBytes, StagedBytes));
  static constexpr int row_bytes = cell_bytes_for(width, KeyBytes) + cell_bytes_for(width, StagedBytes) + 2 * width;
  using Chunks = StagedChunks<smaller(216 / row_bytes, 64 / width), width>;
  using Layout = typename Chunks::Layout;
  static constexpr std::size_t input_bytes = KeyBytes + ValueBytes, moved_bytes = 2 * input_bytes;

  CASK_HOST_DEVICE static int chunk_for(int items) { return Chunks::chunk_for(items); }
  CASK_HOST_DEVICE static Index ahead_bytes(const Thresholds& table) { return table.select_ahead_bytes; }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
