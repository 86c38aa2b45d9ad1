// The end of the radix sort's shortcut. The top digits have left the keys in buckets; these are gathered into chunks
// that fit a block, and each chunk is sorted in place. Where that fails, the keys are still in an order from which a
// stable sort gives the right result.
#pragma once

#include <cask/detail/simt/search.cuh>
#include <cask/detail/sort/block_sort.cuh>
#include <cask/detail/sort/network.cuh>
#include <cask/detail/sort/radix_plan.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct ChunkShape {
  static constexpr int threads = 512, items_per_thread = 9, capacity = threads * items_per_thread;
  static constexpr int window = capacity - threads;
};

/// A chunk is the buckets that start in one window of the array. If that is too much, the last is a chunk by itself.
template <class Order>
struct CutChunksKernel {
  static constexpr int threads = 64, blocks_per_multiprocessor = 8;
  static constexpr int windows_each = threads / warp_size * (warp_size - 1);  // the last lane only finds an end
  using Shared = None;

  Order order;
  const typename Order::Key* keys;
  Extent count;
  RadixProgress* progress;
  Piece* chunks;  // one for each window, and then those others

  CASK_DEVICE void operator()(Shared&) const {
    if (progress->top_digits == 0) return;
    const int shift = first_lane(progress->top_digits) * digit_bits;
    const auto bucket_at = [&](Index i) { return order.code(keys[i]) >> shift; };
    const Index n = read_count(count), windows = divide_up<Index>(n, ChunkShape::window);
    const Index window = Index{blockIdx.x} * windows_each + warp_index() * (warp_size - 1) + lane_index();
    const Index origin = smaller(window * ChunkShape::window, n);

    Index begin = origin;
    if (origin > 0) {
      const auto open = bucket_at(origin - 1);
      begin = first_failing(origin, smaller(origin + ChunkShape::capacity + 1, n),
                            [&](Index i) { return bucket_at(i) == open; });
    }
    Index end = shuffle_from(begin, smaller(lane_index() + 1, warp_size - 1));
    if (lane_index() == warp_size - 1 || window >= windows) return;
    if (window == 0) atomicAdd(&progress->chunks, static_cast<Word>(windows));

    if (end - begin > ChunkShape::capacity) {
      const auto last = bucket_at(end - 1);
      const Index middle = first_failing(begin, end, [&](Index i) { return bucket_at(i) != last; });
      if (end - middle > ChunkShape::capacity) {
        atomicOr(&progress->bucket_too_long, 1U);
      } else {
        chunks[windows + static_cast<Index>(atomicAdd(&progress->second_chunks, Word{1}))] = {middle, end - middle, 0,
                                                                                              0};
        atomicAdd(&progress->chunks, Word{1});
      }
      end = middle;
    }
    chunks[window] = {begin, end - begin, 0, 0};
  }
};

/// For keys with values.
template <class Columns>
struct FinishPairsKernel {
  using Sort = PieceSortKernel<Columns, ChunkShape::threads, ChunkShape::items_per_thread>;
  using Shared = typename Sort::Shared;
  static constexpr int threads = Sort::threads, blocks_per_multiprocessor = 2;

  Columns columns;
  Pieces chunks;
  RadixProgress* progress;

  CASK_DEVICE void operator()(Shared& shared) const {
    if (progress->bucket_too_long == 0) Sort{columns, chunks}(shared);
  }
};

/// For keys alone, none of them special. They go to about one bin each, in any order within it; then threads sort short
/// runs of neighbours, which shift to and fro until nothing crosses between them.
template <class Columns>
struct FinishKeysKernel {
  using Key = typename Columns::Key;
  using Code = typename Columns::Order::Code;
  static constexpr int threads = sizeof(Key) == 4 ? 256 : 512, blocks_per_multiprocessor = sizeof(Key) == 4 ? 4 : 2;
  static constexpr int rows = ChunkShape::capacity / threads, run = 9;  // odd, so that runs start in different banks
  static constexpr int bins_per_thread = sizeof(Key) == 4 ? 20 : 12, bins = threads * bins_per_thread;
  static constexpr int most_rounds = 8;

  struct Shared {
    alignas(
        16) unsigned starts[bins + 2 * warp_size];  // each lane has a spare one, which saves a branch at each atomic
    unsigned factor;
    unsigned warp_totals[threads / warp_size];
    Code offsets[ChunkShape::capacity + run];
  };

  Columns columns;
  Pieces chunks;
  RadixProgress* progress;

  CASK_DEVICE void operator()(Shared& shared) const {
    const auto count = static_cast<unsigned>(*chunks.listed);
    if (blockIdx.x >= count || progress->bucket_too_long != 0) return;
    const Code below_buckets = (Code{1} << first_lane(progress->top_digits) * digit_bits) - 1;
    Key* next_keys = columns.out_keys + chunks.list[blockIdx.x].begin;
    int next_length = static_cast<int>(chunks.list[blockIdx.x].length);
    unsigned slow_chunks = 0;
    for (unsigned next = blockIdx.x + gridDim.x; next < count + gridDim.x; next += gridDim.x) {
      Key* const keys = in_device_memory(next_keys);
      const int length = next_length;
      next_keys = columns.out_keys + chunks.list[smaller(next, count - 1)].begin;
      next_length = static_cast<int>(chunks.list[smaller(next, count - 1)].length);
      if (length == 0) continue;

      const Scale scale = spread(keys, length, below_buckets, shared);
      if (next < count && thread_index() == 0) prefetch_items(next_keys, 0, next_length);
      if (!settle(length, shared)) {
        // A few such chunks are cheaper to sort slowly than to sort everything again.
        if (++slow_chunks > 2 + next / gridDim.x / 8) {
          if (thread_index() == 0) atomicOr(&progress->finish_gave_up, 1U);
          return;
        }
        sort_in_shared<threads>(shared.offsets, length);
      }
      const int own_length = length - thread_index();
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) {
        const Key key = columns.order.plain_key(scale.code_of(shared.offsets[thread_index() + row * threads]));
        if (row * threads < own_length) (keys + thread_index())[row * threads] = key;
      }
    }
  }

 private:
  /// A code's offset is its distance from the start of the chunk's buckets, moved to the top of the word.
  struct Scale {
    Code least;
    int spare_bits;
    unsigned factor;  // from an offset to its bin

    CASK_DEVICE Scale(Code first, Code last) : least(first) {
      const auto high = static_cast<int>(top_word(last - first));
      spare_bits = high != 0 ? __clz(high) : 32 + __clz(static_cast<int>(last - first));
      factor =
          static_cast<unsigned>(divide_roughly(0x1p32F * (bins - 1), static_cast<float>(top_word(offset_of(last)))));
    }

    CASK_DEVICE static unsigned top_word(Code bits) { return static_cast<unsigned>(bits >> (8 * sizeof(Code) - 32)); }
    [[nodiscard]] CASK_DEVICE Code offset_of(Code code) const { return (code - least) << spare_bits; }
    [[nodiscard]] CASK_DEVICE Code code_of(Code offset) const { return (offset >> spare_bits) + least; }
  };

  /// Puts the offsets in the order of their bins. Ends with a barrier.
  CASK_DEVICE Scale spread(const Key* keys, int length, Code below_buckets, Shared& shared) const {
    const int own_length = length - thread_index();
    Code own[rows];
    CASK_UNROLL
    for (int row = 0; row < rows; ++row)
      own[row] = row * threads < own_length ? (keys + thread_index())[row * threads] : 0;
    const Scale scale(columns.order.plain_code(keys[0]) & ~below_buckets,
                      columns.order.plain_code(keys[length - 1]) | below_buckets);
    const unsigned zeros[4] = {};
    CASK_UNROLL
    for (int i = 0; i < bins_per_thread / 4; ++i)
      store_words<16, Reuse::likely>(shared.starts + 4 * (i * threads + thread_index()), zeros);
    __syncthreads();

    const auto counter_of = [&](int row, unsigned factor) {
      return shared.starts + (row * threads < own_length ? __umulhi(Scale::top_word(own[row]), factor)
                                                         : bins + warp_size + lane_index());
    };
    CASK_UNROLL
    for (int row = 0; row < rows; ++row) {
      own[row] = scale.offset_of(columns.order.plain_code(own[row]));
      atomicAdd(counter_of(row, scale.factor), 1U);
    }
    if (thread_index() == 0) shared.factor = scale.factor;
    __syncthreads();
    scan_counters<threads, bins_per_thread>(shared.starts, shared.warp_totals);
    const unsigned factor = shared.factor;  // read afresh, or the compiler would keep each bin in a register
    constexpr int at_once = 3;
    CASK_UNROLL
    for (int first = 0; first < rows; first += at_once) {
      unsigned slots[at_once];
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) slots[i] = atomicAdd(counter_of(first + i, factor), 1U);
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if ((first + i) * threads < own_length) shared.offsets[slots[i]] = own[first + i];
      }
    }
    if (thread_index() < run) shared.offsets[length + thread_index()] = ~Code{0};
    __syncthreads();
    return scale;
  }

  /// The ends of two runs met inside a run of the round before, so all is in order once no end moves.
  CASK_DEVICE static bool settle(int length, Shared& shared) {
    CASK_NO_UNROLL
    for (int round = 0; round < most_rounds; ++round) {
      bool moved = round == 0;
      CASK_NO_UNROLL
      for (int first = thread_index() * run + round % 2 * (run / 2); first < length; first += threads * run) {
        Array<Code, run> own;
        CASK_UNROLL
        for (int i = 0; i < run; ++i) own[i] = shared.offsets[first + i];
        const Code front = own[0], back = own[run - 1];
        sort_in_thread(own);
        moved |= own[0] != front || own[run - 1] != back;
        CASK_UNROLL
        for (int i = 0; i < run; ++i) shared.offsets[first + i] = own[i];
      }
      if (__syncthreads_count(moved) == 0) return true;
    }
    return false;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
