// The counting passes of the radix sorts, and those of CountingSort.
#pragma once

#include <cask/detail/kernels/sort/counting/kernels.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Some neighbouring bits of a code.
struct BitField {
  int first, width;

  template <class Code>
  [[nodiscard]] CASK_DEVICE unsigned of(Code code) const {
    return static_cast<unsigned>(code >> first) & ((1U << width) - 1);
  }
};

template <class Order, class ValueType>
struct SortPass {
  using Key = typename Order::Key;
  using Value = ValueType;
  static constexpr int threads = CountingTuning::threads;

  Order order;
  BitField field;
  const Key* keys;
  const Value* values;
  KeysAndValues<Key, Value> to;  // without keys, they are not wanted

  template <class Body>
  CASK_DEVICE void with_keys(Body body) const {
    body([&](Index i) { return keys[i]; });
  }
  [[nodiscard]] CASK_DEVICE unsigned digit(Key key) const { return field.of(order.code(key)); }
  [[nodiscard]] CASK_DEVICE bool holds_keys() const { return true; }
  [[nodiscard]] CASK_DEVICE bool moves() const { return true; }
  CASK_DEVICE void note_start(int, unsigned) const {}

  CASK_DEVICE void put(unsigned target, Key key, [[maybe_unused]] const Value& value) const {
    if (to.keys != nullptr) to.keys[target] = key;
    if constexpr (!is_none<Value>) to.values[target] = value;
  }
};

/// A key's bucket, or `buckets` for one that is left out.
template <class Keys>
struct BucketOf {
  Keys keys;
  Index buckets;

  CASK_DEVICE Index operator()(Index i) const {
    return static_cast<Index>(
        smaller(detail::convert<std::uint64_t>(detail::read(keys, i)), static_cast<std::uint64_t>(buckets)));
  }
};

/// One of at most two. The first reads the caller's keys and drops those that are left out, and the last writes the
/// caller's indices.
template <class Keys, class OutIndices, class OutOffsets>
struct GroupPass {
  using Key = unsigned;
  using Value = unsigned;
  static constexpr int threads = with_callers_code(CountingTuning::threads);

  BucketOf<Keys> bucket_of;
  OutIndices out_indices;
  OutOffsets out_offsets;  // written only by a pass that is both
  BitField field;
  KeysAndValues<Key, Value> to{};  // these two are for the first of two
  unsigned* starts = nullptr;
  const Key* keys = nullptr;  // and these for the second
  const Value* values = nullptr;

  template <class Body>
  CASK_DEVICE void with_keys(Body body) const {
    if (keys != nullptr) return body([&](Index i) { return keys[i]; });
    body([&](Index i) CASK_INLINE { return static_cast<Key>(bucket_of(i)); });
  }
  [[nodiscard]] CASK_DEVICE unsigned digit(Key key) const {
    return key == static_cast<Key>(bucket_of.buckets) ? left_out : field.of(key);
  }
  [[nodiscard]] CASK_DEVICE bool holds_keys() const { return to.keys != nullptr; }
  [[nodiscard]] CASK_DEVICE bool moves() const { return !is_discard<OutIndices> || holds_keys(); }

  CASK_DEVICE void note_start(int digit, unsigned start) const {
    if (starts != nullptr) {
      starts[digit] = start;
    } else if (keys == nullptr && digit <= bucket_of.buckets) {
      detail::write(out_offsets, digit, Index{start});
    }
  }

  CASK_DEVICE void put(unsigned target, Key key, Value position) const {
    if (!holds_keys()) return detail::write(out_indices, target, Index{position});
    to.keys[target] = key;
    to.values[target] = position;
  }
};

/// The offsets after two passes. The second has read the keys in the order of their low digits, so a bucket starts
/// where that pass had got to with its high digit when it reached its low one. A block takes one low digit.
template <class OutOffsets>
struct GroupOffsetsKernel {
  static constexpr int threads = with_callers_code(CountingTuning::threads), blocks_per_multiprocessor = 3;
  static constexpr int digits_each = left_out / threads;

  struct Shared {
    unsigned counts[left_out];
    unsigned warp_totals[threads / warp_size];
  };

  CountedTiles tiles;  // these three are the second pass's
  BitField field;
  const unsigned* keys;
  const unsigned* low_starts;
  Index buckets;
  OutOffsets out_offsets;

  CASK_DEVICE void operator()(Shared& shared) const {
    const unsigned reached = low_starts[blockIdx.x];
    const int tile = smaller(static_cast<int>(reached / tiles.tile_items), tiles.tiles - 1);
    for (int digit = thread_index(); digit < tiles.digits; digit += threads) shared.counts[digit] = 0;
    unsigned targets[digits_each];
    const unsigned counted = tiles.find_targets<threads>(tile, targets, shared.warp_totals);
    CASK_UNROLL_BY(8)
    for (unsigned i = tile * tiles.tile_items + thread_index(); i < reached; i += threads)
      atomicAdd(shared.counts + field.of(keys[i]), 1U);
    __syncthreads();
    CASK_UNROLL
    for (int i = 0; i < digits_each; ++i) {
      const int digit = thread_index() * digits_each + i;
      const Index bucket = (Index{digit} << field.first) + blockIdx.x;
      if (bucket < buckets) detail::write(out_offsets, bucket, Index{targets[i] + shared.counts[digit]});
    }
    if (blockIdx.x == 0 && thread_index() == 0) detail::write(out_offsets, buckets, Index{counted});
  }
};

/// The end of a CountingSort that sorts: copies the indices of the keys that are not left out.
template <class Position, class OutIndices>
struct CopyGrouped {
  const unsigned* sorted;
  const Position* positions;
  Index buckets;
  OutIndices out_indices;

  CASK_DEVICE void operator()(Index i) const {
    if (static_cast<Index>(sorted[i]) < buckets) detail::write(out_indices, i, positions[i]);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
