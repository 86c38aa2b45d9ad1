// Chooses and enqueues the engines that sort pieces of given lengths.
#pragma once

#include <cask/detail/runtime/steps.cuh>
#include <cask/detail/sort/merge_sort.cuh>
#include <cask/detail/sort/radix_sort.cuh>
#include <cask/detail/sort/sample_sort.cuh>
#include <cask/detail/sort/top_k.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Differs from call to call.
inline unsigned next_sampling_seed() {
  thread_local unsigned calls = 0;
  return ++calls * 0x10001U;
}

/// The inputs that an output may overwrite.
struct Aliased {
  bool keys = false, values = false;

  [[nodiscard]] bool any() const { return keys || values; }
};

template <class Columns>
class Sorter {
  using Order = typename Columns::Order;
  using Entry = typename Columns::Entry;
  using Key = typename Columns::Key;
  using Value = typename Columns::Value;
  using Tiles = SplitTiles<Entry>;

 public:
  using SmallBlock = PieceSortKernel<Columns, 256, 8>;
  using LargeBlock = PieceSortKernel<Columns, 1024, 8>;

  /// `items` is the arrays' length.
  Sorter(Steps& steps, const Columns& columns, const Extent& items, Aliased aliased)
      : steps_(steps), columns_(columns), items_(items), aliased_(aliased) {}

  [[nodiscard]] const Columns& columns() const { return columns_; }
  [[nodiscard]] const Extent& items() const { return items_; }

  [[nodiscard]] Sorter of_first(const Extent& items) const { return {steps_, columns_, items, aliased_}; }

  [[nodiscard]] Index longest_sampled() const {
    if (steps_.fit<LargeSplit, LargeBucket>()) return 8 * one_row_each;
    return steps_.fit<SmallSplit, SmallBucket>() ? longest_in_small_tiles : longest_read_whole;
  }

  /// Copies the inputs if an output may overwrite them.
  void detach() {
    if (aliased_.keys) columns_.keys = scratch_copy(steps_, columns_.keys, items_);
    if constexpr (Columns::has_values) {
      if (aliased_.values) columns_.values = scratch_copy(steps_, columns_.values, items_);
    }
    aliased_ = {};
  }

  void sort_whole() {
    const Index n = items_.capacity;
    if (n <= SmallBlock::capacity) return sort_in_blocks<SmallBlock>(Pieces::whole(items_));
    if constexpr (Order::is_radix) {
      if (select_first_k(Pieces::whole(items_))) return;
    }
    const Index sampled = smaller(n, longest_sampled());
    if (sampled == n) return sample_sort();
    steps_.measure_alternative([&] { of_first({sampled}).sample_sort(); });
    if constexpr (Order::is_radix) {
      if constexpr (sizeof(Key) == 4 && !Columns::has_values) {
        if (n <= longest_with_short_radix_tiles) return radix_sort_whole<true>();
        steps_.measure_alternative(
            [&] { of_first({longest_with_short_radix_tiles}).template radix_sort_whole<true>(); });
      }
      radix_sort_whole<false>();
    } else {
      sort_by_merging(columns_, items_, {rest_in_outputs(), take_rest()},
                      [&](const auto& kernel, Index blocks) { steps_.launch(kernel, blocks); });
    }
  }

  template <class Kernel>
  void sort_in_blocks(const Pieces& pieces) {
    const Kernel kernel{columns_, pieces};
    if (pieces.length == 0) return steps_.launch_resident(kernel, pieces.most());
    steps_.launch(kernel, smaller<Index>(pieces.most(), 1 << 20));
  }

  RadixPlan<Key> plan_radix_sort(const Pieces& pieces) {
    return make_radix_plan<false, Columns>(steps_, pieces, items_.capacity);
  }

  void radix_sort(const RadixPlan<Key>& plan) {
    if (plan.most_tiles > 0)
      sort_by_digits<false>(steps_, columns_, plan, {rest_in_outputs(), rest_between_passes()}, aliased_.any(), false);
  }

  /// Finds the first k of each row without sorting it, if k is small enough for that.
  bool select_first_k(const Pieces& rows) {
    using Kernel = TopKKernel<Columns>;
    const Index count = rows.most(), k = columns_.k;
    if (k == 0 || k > Kernel::largest_k || !steps_.fit<Kernel>()) return false;
    // An odd number of parts, so that no period in the data that is a power of two favours a few of them.
    const Index most_parts = smaller(steps_.device().multiprocessors, Kernel::most_parts);
    const auto odd = [](Index parts) { return static_cast<int>((larger<Index>(parts, 1) - 1) | 1); };
    const int parts = odd(smaller(most_parts / count, rows.length / Kernel::round_items));
    if (rows.length > Index{smaller(parts, 3)} << 30) return false;

    const int all = static_cast<int>(k),
              kept = parts == 1 || all <= 64 ? all : smaller(all, larger(40, 2 * all / parts + 16));
    Kernel kernel{columns_, rows,    parts,   kept,    smaller(Kernel::largest_k, Kernel::width * kept),
                  false,    nullptr, nullptr, nullptr, nullptr};
    if (parts > 1 || steps_.measuring()) {
      const Index lists =
          steps_.measuring() ? smaller(most_parts, count * (rows.length / Kernel::round_items + 2)) : count * parts;
      kernel.control = steps_.control();
      kernel.lists = steps_.take<typename Kernel::List>(lists);
      kernel.listed = steps_.take<Entry>(lists * smaller<Index>(Kernel::largest_k, Kernel::width * k));
      kernel.unfinished = steps_.take<int>(lists);
    }
    steps_.launch(kernel, smaller<Index>(count, 1 << 20) * parts);
    if (kept < all) {
      kernel.kept = kernel.list_places = all;
      kernel.is_retry = true;
      steps_.launch(kernel, count * parts);
    }
    return true;
  }

 private:
  static constexpr Index longest_read_whole = 16 << 10, longest_with_short_radix_tiles = 4 << 20;
  static constexpr Index one_row_each = Index{Tiles::most_tiles} * Tiles::threads,
                         longest_in_small_tiles = 2 * one_row_each;
  using SmallSplit = SplitKernel<Order, 1, 2>;
  using LargeSplit = SplitKernel<Order, 4, 8>;
  using SmallBucket = BucketKernel<Columns, 1024, 6>;
  using LargeBucket = BucketKernel<Columns, 1024, 10>;

  template <bool Short>
  void radix_sort_whole() {
    const RadixPlan<Key> plan = make_radix_plan<Short, Columns>(steps_, Pieces::whole(items_), items_.capacity);
    sort_by_digits<Short>(steps_, columns_, plan, {rest_in_outputs(), rest_between_passes()}, aliased_.any(), true);
  }

  Rest<Key, Value> take_rest() {
    return {steps_.take<Key>(items_.capacity), steps_.take<Value>(Columns::has_values ? items_.capacity : 0)};
  }

  /// A radix sort of one pass needs none.
  Rest<Key, Value> rest_between_passes() {
    return __builtin_popcount(counted_digits(columns_.order, aliased_.any())) == 1 ? Rest<Key, Value>{} : take_rest();
  }

  /// The outputs where they are plain arrays as long as the inputs, and else scratch.
  Rest<Key, Value> rest_in_outputs() {
    const auto array = [&](auto* type, const auto& out, bool wanted) {
      using T = std::remove_pointer_t<decltype(type)>;
      if constexpr (std::is_same_v<decltype(out), T* const&>) {
        if (is_none<T> || (wanted && columns_.k == 0)) return out;
      }
      return steps_.take<T>(items_.capacity);
    };
    return {array(static_cast<Key*>(nullptr), columns_.out_keys, columns_.wants_keys),
            array(static_cast<Value*>(nullptr), columns_.out_values, true)};
  }

  /// Enough buckets that each has room for `slack` times their average size, and more if multiprocessors would idle.
  [[nodiscard]] Sampling sampling(int samples, int bucket_capacity, double slack) const {
    int buckets = 2;
    while (buckets * bucket_capacity < slack * static_cast<double>(items_.capacity)) buckets *= 2;
    while (2 * buckets <= smaller(steps_.device().multiprocessors, 128)) buckets *= 2;
    return {samples, buckets, next_sampling_seed()};
  }

  /// With these samples and this slack, about one call in a hundred, at worst, has a bucket that overflows.
  void sample_sort() {
    detach();
    const Index n = items_.capacity;
    if (n <= longest_read_whole) {
      using Kernel = ReadAllKernel<Columns>;
      const Sampling chosen = sampling(Kernel::threads, Kernel::Gather::capacity, 4);
      return steps_.launch(Kernel{columns_, items_, chosen}, chosen.buckets);
    }
    if (n <= longest_in_small_tiles)
      return split_and_sort<SmallSplit, SmallBucket>(sampling(1024, SmallBucket::Sort::capacity, 3));
    const bool few = n <= 400000;
    split_and_sort<LargeSplit, LargeBucket>(sampling(few ? 2048 : 4096, LargeBucket::Sort::capacity, few ? 2.5 : 2));
  }

  template <class Split, class Bucket>
  void split_and_sort(const Sampling& sampling) {
    const Index n = items_.capacity;
    const Tiles tiles{steps_.take<Entry>(n),
                      steps_.take<unsigned>((Tiles::most_buckets + 1) * Index{Tiles::most_tiles}),
                      static_cast<int>(divide_up(n, one_row_each)) * Tiles::threads};
    steps_.launch(Split{{columns_.order, columns_.keys, nullptr, nullptr, nullptr}, items_, sampling, tiles},
                  divide_up<Index>(n, tiles.tile_items));
    steps_.launch(Bucket{columns_, items_, tiles}, sampling.buckets);
  }

  Steps& steps_;
  Columns columns_;
  Extent items_;
  Aliased aliased_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
