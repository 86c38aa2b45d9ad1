// What the kernels of the bucket sort share. It is a sample sort for millions of items, whose speed hardly depends on
// how the keys are spread:
//   1. A sorted sample gives splitters (sample.cuh).
//   2. Each tile is grouped by bucket, stably, and written back in one piece with its buckets' starts (partition.cuh).
//      There is no counting pass, no look-back and no scattered write.
//   3. A block gathers its bucket's run from every tile, and sorts it in shared memory (finish.cuh).
// For more items than one partition can split, the first two steps are repeated within each bucket.
#pragma once

#include <cask/detail/kernels/sort/columns.cuh>
#include <cask/detail/simt/shifts.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Items that one set of splitters divides: the whole array, or a bucket of the first level.
struct Group {
  int first, size;  // its places in the result, and among the tiles that it is cut into
  int first_tile, tiles, tile_items;
};

/// How a level divides each of its groups.
struct Division {
  int groups, buckets;
  int lists, list_items;  // in which a group's sample is sorted
};

/// What the host settles. All else follows from the count, which perhaps only the device knows.
struct BucketShape {
  using Tuning = BucketTuning;

  int levels;
  int capacity, mean_items;  // of a final bucket
  int tile_items[2];         // at most, by level
  int wave;                  // about as many blocks as the device holds at once; a power of two
  int tile_wave;             // exactly as many, of the first partition
  int many_buckets = Tuning::many_buckets;

  /// Whole waves of them, unless they would be tiny. Many are made fuller, since then a few that overflow hardly
  /// matter.
  [[nodiscard]] CASK_HOST_DEVICE int final_buckets(int n) const {
    const int roomy = divide_up(larger(n, 1), mean_items), fuller = divide_up(n, mean_items + mean_items / 7);
    return smaller(divide_up(smaller(roomy, larger(fuller, many_buckets)), wave) * wave,
                   n / smaller(Tuning::least_items, mean_items) + 1);
  }

  /// Each of the numbers rises with `n`, except for the second level's.
  [[nodiscard]] CASK_HOST_DEVICE Division division(int level, int n) const {
    const int wanted = final_buckets(n);
    int first = levels == 1 ? smaller(wanted, Tuning::most_buckets) : 1;
    while (levels == 2 && first * smaller(2 * first, Tuning::most_second_buckets) < wanted) first *= 2;
    const int buckets = level == 0 ? first : divide_up(wanted, first);
    const int each = level + 1 == levels ? Tuning::samples_each : Tuning::coarse_samples_each;
    const int samples = smaller(buckets * each, Tuning::most_lists * Tuning::List::capacity);
    const int lists = level == 0 ? Tuning::most_lists : divide_up(samples, Tuning::List::capacity);
    return {level == 0 ? 1 : first, buckets, lists, divide_up(samples, lists)};
  }

  [[nodiscard]] CASK_HOST_DEVICE int most_first_tiles(int n) const {
    return divide_up(divide_up(larger(n, 1), tile_items[0]), tile_wave) * tile_wave;
  }

  /// Equal tiles, in whole waves.
  [[nodiscard]] CASK_HOST_DEVICE Group whole(int n) const {
    const int items = divide_up(larger(divide_up(n, most_first_tiles(n)), Tuning::least_items), 128) * 128;
    return {0, n, 0, divide_up(n, items), items};
  }

  /// A group's tiles are numbered from here, which leaves room for those of the groups before it.
  [[nodiscard]] CASK_HOST_DEVICE int first_second_tile(int group, int first_item) const {
    return first_item / tile_items[1] + group;
  }
};

/// The outcome of the first sample. Where the keys turn out to be in order, it has no tile and no group.
struct BucketPlan {
  Group whole;
  Division divisions[2];
  int second_tiles;
  Word misses;  // buckets that the finish took for evenly spread, in vain
};

/// How blocks share units of work whose neighbours read the same sectors: a wave of blocks takes a few waves of units,
/// one after another.
struct Waves {
  int blocks, turns;

  [[nodiscard]] int grid(int units) const { return smaller(divide_up(units, blocks * turns) * blocks, units); }

  [[nodiscard]] CASK_DEVICE Sweep sweep(int units) const {
    const auto block = static_cast<int>(blockIdx.x);
    const int first = turns == 1 ? block : block + static_cast<int>(blockIdx.x / blocks) * blocks * (turns - 1);
    return {first, smaller(first + blocks * turns, units), blocks};
  }
};

/// Set in the position of a splitter whose key is common around it. Any other is passed by a whole tile, or not at all.
constexpr unsigned splits_tile = 1U << 31;

template <class Entry>
struct BucketLevel {
  Group* groups;
  Entry* samples;          // [group][list][item]
  Entry* splitters;        // [group][bucket]: the bucket's least entry; the first is not used
  unsigned short* starts;  // of each bucket in each tile, and then the tile's end
  int most_tiles;

  /// Sixteen buckets of a tile fill a sector, and the next tile's follow: so both a tile and a bucket find theirs near.
  [[nodiscard]] CASK_DEVICE unsigned short& start(int tile, int bucket) const {
    const auto number = static_cast<unsigned>(bucket);
    return starts[number / 16 * 16 * most_tiles + number % 16 + tile * 16U];
  }
};

/// A group's items in one tile of the first level. Its item at `place` and those after it are `shift` further on there.
struct Run {
  int place, shift;
};

/// One thread's part of a bucket: its runs in `Count` neighbouring tiles of a group.
template <int Count>
class RunsInTiles {
 public:
  int items = 0, items_before = 0;  // the second: of earlier buckets, in those tiles

  template <class Level>
  CASK_DEVICE RunsInTiles(const Level& level, int bucket, const Group& group, int first_tile)
      : tiles_(group.tiles - first_tile) {
    const unsigned short *const starts = &level.start(group.first_tile + first_tile, bucket), *const ends =
                                                                                                  &level.start(
                                                                                                      group.first_tile +
                                                                                                          first_tile,
                                                                                                      bucket + 1);
    CASK_UNROLL
    for (int i = 0; i < Count; ++i) {
      const int start = i < tiles_ ? starts[16 * i] : 0;
      lengths_[i] = (i < tiles_ ? ends[16 * i] : 0) - start;
      sources_[i] = static_cast<int>(group.first + static_cast<unsigned>(first_tile + i) * group.tile_items + start);
      items += lengths_[i];
      items_before += start;
    }
  }

  /// Calls `visit(i, run, length)` for each, given the place of the first.
  template <class Visit>
  CASK_DEVICE void each(int place, Visit visit) const {
    CASK_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (i < tiles_) visit(i, Run{place, sources_[i] - place}, lengths_[i]);
      place += lengths_[i];
    }
  }

 private:
  int tiles_, sources_[Count], lengths_[Count];
};

/// A tile of the second level.
struct GatheredTile {
  int group;
  int origin, items;  // within the group
  int target;         // where it is written
  int first_run, last_run;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
