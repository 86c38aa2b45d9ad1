// The end of the radix sort's shortcut, for 32-bit integers alone. The top digits have left the keys in buckets; these
// are gathered into batches that fit a block, and each batch is sorted in place. Where that fails, the keys are still
// in an order from which a stable sort gives the right result.
#pragma once

#include <cask/detail/kernels/sort/block/block_sort.cuh>
#include <cask/detail/kernels/sort/network.cuh>
#include <cask/detail/kernels/sort/radix/plan.cuh>
#include <cask/detail/simt/search.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

constexpr int finish_window = FinishShape::capacity - FinishShape::threads;

/// A batch is the buckets that start in one window of the array. If that is too much, the last is a batch by itself.
template <class Order>
struct CutBatchesKernel {
  static constexpr int threads = 64, blocks_per_multiprocessor = 8;
  static constexpr int windows_each = threads / warp_size * (warp_size - 1);  // the last lane only finds an end
  using Shared = None;

  Order order;
  const typename Order::Key* keys;
  Extent count;
  RadixProgress* progress;
  Piece* batches;  // one for each window, and then those others

  CASK_DEVICE void operator()(Shared&) const {
    if (progress->top_digits == 0) return;
    const int shift = lowest_bit(progress->top_digits) * digit_bits;
    const auto bucket_at = [&](Index i) { return order.code(keys[i]) >> shift; };
    const Index n = read_count(count), windows = divide_up<Index>(n, finish_window);
    const Index window = Index{blockIdx.x} * windows_each + warp_index() * (warp_size - 1) + lane_index();
    const Index origin = smaller(window * finish_window, n);

    Index begin = origin;
    if (origin > 0) {
      const auto open = bucket_at(origin - 1);
      begin = detail::first_failing(origin, smaller(origin + FinishShape::capacity + 1, n),
                                    [&](Index i) { return bucket_at(i) == open; });
    }
    Index end = detail::shuffle_from(begin, smaller(lane_index() + 1, warp_size - 1));
    if (lane_index() == warp_size - 1 || window >= windows) return;
    if (window == 0) atomicAdd(&progress->batches, static_cast<Word>(windows));

    if (end - begin > FinishShape::capacity) {
      const auto last = bucket_at(end - 1);
      const Index middle = detail::first_failing(begin, end, [&](Index i) { return bucket_at(i) != last; });
      if (end - middle > FinishShape::capacity) {
        atomicOr(&progress->bucket_too_long, 1U);
      } else {
        batches[windows + static_cast<Index>(atomicAdd(&progress->second_batches, Word{1}))] = {middle, end - middle, 0,
                                                                                                0};
        atomicAdd(&progress->batches, Word{1});
      }
      end = middle;
    }
    batches[window] = {begin, clamped<Index>(end - begin, 0, FinishShape::capacity), 0, 0};
  }
};

/// The keys go to about one bin each, in any order within it; then threads sort short
/// runs of neighbours, which shift to and fro until nothing crosses between them.
template <class Columns>
struct FinishKeysKernel {
  using Key = typename Columns::Key;
  using Code = typename Columns::Order::Code;
  static constexpr int threads = 256, blocks_per_multiprocessor = 4;
  static constexpr int rows = FinishShape::capacity / threads, run = 9;  // odd, so that runs start in different banks
  static constexpr int bins_per_thread = 20, bins = threads * bins_per_thread;
  static constexpr int most_rounds = 8;

  struct Shared {
    alignas(
        16) unsigned starts[bins + 2 * warp_size];  // each lane has a spare one, which saves a branch at each atomic
    unsigned factor;
    unsigned warp_totals[threads / warp_size];
    Code offsets[FinishShape::capacity + run];
  };

  Columns columns;
  Pieces batches;
  RadixProgress* progress;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    const Sweep sweep = shifts.sweep(static_cast<Index>(*batches.listed));
    if (sweep.first >= sweep.end || progress->bucket_too_long != 0) return;
    const auto first = static_cast<unsigned>(sweep.first), count = static_cast<unsigned>(sweep.end),
               step = static_cast<unsigned>(sweep.step);
    const Code below_buckets = (Code{1} << lowest_bit(progress->top_digits) * digit_bits) - 1;
    Key* next_keys = columns.out_keys + batches.list[first].begin;
    int next_length = static_cast<int>(batches.list[first].length);
    int patience = 16;  // a slow batch uses up 8, and any other earns 1
    for (unsigned next = first + step; next < count + step; next += step, ++patience) {
      Key* const keys = detail::in_device_memory(next_keys);
      const int length = next_length;
      next_keys = columns.out_keys + batches.list[smaller(next, count - 1)].begin;
      next_length = static_cast<int>(batches.list[smaller(next, count - 1)].length);
      if (length == 0) continue;

      const Scale scale = spread(keys, length, below_buckets, shared);
      if (next < count && thread_index() == 0) detail::prefetch_items(next_keys, 0, next_length);
      if (!settle(length, shared)) {
        // A few such batches are cheaper to sort slowly than to sort everything again.
        patience -= 8;
        if (patience < 0) {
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
  /// A code's offset is its distance from the start of the batch's buckets, moved to the top of the word.
  struct Scale {
    Code least;
    int spare_bits;
    unsigned factor;  // from an offset to its bin

    CASK_DEVICE Scale(Code first, Code last)
        : least(first),
          spare_bits(31 - log2_of(static_cast<unsigned>(last - first))),
          factor(static_cast<unsigned>(divide_roughly(0x1p32F * (bins - 1), static_cast<float>(offset_of(last))))) {}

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

    // Here and in the cutting, the bounds matter only if the keys changed under the sort, and so are not in their
    // buckets.
    const auto counter_of = [&](int row, unsigned factor) {
      return shared.starts + (row * threads < own_length ? smaller<unsigned>(__umulhi(own[row], factor), bins - 1)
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
