// What the kernels of the bucket sort share. It is a sample sort for millions of items, whose speed hardly depends on
// how the keys are spread:
//   1. A sorted sample gives splitters (sample.cuh).
//   2. Each tile is grouped by bucket, stably, and written back in one piece with its buckets' starts (partition.cuh).
//      There is no counting pass, no look-back and no scattered write.
//   3. A block gathers its bucket's run from every tile, and sorts it in shared memory (finish.cuh).
// For more items than one partition can split, the first two steps are repeated within each bucket.
#pragma once

#include <cask/detail/kernels/sort/columns.cuh>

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

  /// Whole waves of them, unless they would be tiny.
  [[nodiscard]] CASK_HOST_DEVICE int final_buckets(int n) const {
    return smaller(divide_up(divide_up(larger(n, 1), mean_items), wave) * wave,
                   n / smaller(Tuning::least_items, mean_items) + 1);
  }

  /// Each of the numbers rises with `n`, except for the second level's.
  [[nodiscard]] CASK_HOST_DEVICE Division division(int level, int n) const {
    const int wanted = final_buckets(n);
    int first = levels == 1 ? smaller(wanted, Tuning::most_buckets) : 1;
    while (levels == 2 && 2 * first * first < wanted) first *= 2;
    const int buckets = level == 0 ? first : smaller(divide_up(wanted, first), Tuning::most_buckets);
    const int each = level + 1 == levels ? Tuning::samples_each : Tuning::coarse_samples_each;
    const int samples = smaller(buckets * each, Tuning::most_lists * Tuning::List::capacity);
    const int lists = level == 0 ? Tuning::most_lists : divide_up(samples, Tuning::List::capacity);
    return {level == 0 ? 1 : first, buckets, lists, divide_up(samples, lists)};
  }

  [[nodiscard]] CASK_HOST_DEVICE int most_first_tiles(int n) const {
    return divide_up(divide_up(larger(n, 1), tile_items[0]), wave) * wave;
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
};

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
    return starts[(Index{number / 16} * most_tiles + tile) * 16 + number % 16];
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
    CASK_UNROLL
    for (int i = 0; i < Count; ++i) {
      const int tile = group.first_tile + first_tile + i, start = i < tiles_ ? level.start(tile, bucket) : 0;
      lengths_[i] = i < tiles_ ? level.start(tile, bucket + 1) - start : 0;
      sources_[i] = i < tiles_ ? group.first + (first_tile + i) * group.tile_items + start : 0;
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
