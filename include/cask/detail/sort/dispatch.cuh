#pragma once

#include <cask/detail/segment/bounds.cuh>
#include <cask/detail/sort/arrays.cuh>
#include <cask/detail/sort/counting.cuh>
#include <cask/detail/sort/cub.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Checks a sort of a whole array, and runs `sort(steps, plain_arrays, n)` if there is anything to sort.
template <class Arrays, class Sort>
cudaError_t sort(Invocation& call, const Arrays& arrays, const Count& count, Sort sort) {
  const Extent n = call.count("n", count);
  call.reads_late("n", n);
  check_arrays(call, arrays, known_items(n), known_items(n), known_items(n));
  if constexpr (std::is_same_v<decltype(arrays.values), OwnIndices>) {
    call.holds("out_indices", arrays.out_values, n.capacity - 1);
  }
  if (n.capacity == 0) return call.finish();
  return Steps::run(call, [&](Steps& steps) {
    with_plain_values(steps, arrays, n, n, 1, [&](const auto& plain) { sort(steps, plain, n); });
  });
}

template <class Arrays>
cudaError_t radix_sort(const char* name, const Arrays& arrays, const Count& count, cask::Order direction,
                       const Options& options) {
  if constexpr (meets<Sortable<Arrays>, Number<key_t<Arrays>>>) {
    Invocation call(name, options);
    const auto order = checked_order<key_t<Arrays>>(call, direction);
    return detail::sort(call, arrays, count, [&](Steps& steps, const auto& plain, const Extent& n) {
      make_sorter(steps, order, plain, n).sort_whole();
    });
  } else {
    return cudaErrorInvalidValue;
  }
}

template <class Arrays, class Less>
cudaError_t merge_sort(const char* name, const Arrays& arrays, const Count& count, Less less, const Options& options) {
  using Key = key_t<Arrays>;
  if constexpr (meets<Sortable<Arrays>, Callable<Less, Key, Key>>) {
    Invocation call(name, options);
    const ComparisonOrder<Key, Less> order{less};
    return detail::sort(call, arrays, count, [&](Steps& steps, const auto& plain, const Extent& n) {
      sort_by_comparison(steps, make_sorter(steps, order, plain, n));
    });
  } else {
    return cudaErrorInvalidValue;
  }
}

template <class Arrays>
cudaError_t top_k(const Arrays& arrays, const Count& count, Index k, cask::Order direction, const Options& options) {
  if constexpr (meets<Sortable<Arrays>, Number<key_t<Arrays>>>) {
    Invocation call("TopK", options);
    const Extent n = call.count("n", count);
    const auto order = checked_order<key_t<Arrays>>(call, direction);
    k = checked_k(call, k, 1);
    call.reads_late("n", n);
    check_arrays(call, arrays, k == 0 ? 0 : known_items(n), smaller(k, known_items(n)), k);
    call.holds("out_indices", arrays.out_values, n.capacity - 1);
    if (k == 0) return call.finish();
    return Steps::run(call, [&](Steps& steps) {
      with_plain_values(steps, arrays, n, {k}, 1, [&](const auto& plain) {
        if (n.capacity > 0) make_sorter(steps, order, plain, n, k).sort_whole();
        if (n.device_bytes != 0 || k > n.capacity)
          pad_indices(steps, RowSpans{n.capacity}, {1}, n, k, plain.out_values);
      });
    });
  } else {
    return cudaErrorInvalidValue;
  }
}

template <class Keys, class OutIndices, class OutOffsets>
void count_and_place(Steps& steps, const BucketOf<Keys>& bucket_of, const Extent& n, OutIndices out_indices,
                     OutOffsets out_offsets) {
  const Index blocks = clamped<Index>(divide_up<Index>(n.capacity, Stretches::Ranks::tile_items), 1, Stretches::most);
  const Stretches stretches{n, steps.take<unsigned>(blocks * digit_values)};
  steps.launch(CountBucketsKernel<Keys>{bucket_of, stretches}, blocks);
  steps.launch(PlaceBucketsKernel<Keys, OutIndices, OutOffsets>{bucket_of, stretches, out_indices, out_offsets},
               blocks);
}

template <class Keys, class OutIndices, class OutOffsets>
void sort_by_bucket(Steps& steps, const BucketOf<Keys>& bucket_of, const Extent& n, OutIndices out_indices,
                    OutOffsets out_offsets) {
  using Position = unsigned_t<sizeof(output_t<OutIndices, Index>)>;
  auto* const sorted = steps.take<unsigned>(n.capacity);
  auto* const positions = steps.take<Position>(n.capacity);
  const auto order = radix_order<unsigned>({false, false, 0, 64 - __builtin_clzll(bucket_of.buckets)});
  const auto arrays = sort_arrays(Generated<unsigned, BucketOf<Keys>>{{}, bucket_of}, sorted, OwnIndices{}, positions);
  if (n.capacity > 0) make_sorter(steps, order, arrays, n).sort_whole();
  for_each(steps, n, CopyGrouped<Position, OutIndices>{sorted, positions, bucket_of.buckets, out_indices});
  for_each(steps, Extent{bucket_of.buckets + 1}, FindOffset<OutOffsets>{sorted, n, out_offsets});
}

template <class Keys, class OutIndices, class OutOffsets>
cudaError_t counting_sort(Keys keys, OutIndices out_indices, OutOffsets out_offsets, const Count& count, Index buckets,
                          const Options& options) {
  if constexpr (meets<Readable<Keys>, Integer<item_t<Keys>>, TakesIndices<OutIndices>, TakesIndices<OutOffsets>>) {
    Invocation call("CountingSort", options);
    const Extent n = call.count("n", count);
    if (buckets < 1 || buckets > std::numeric_limits<unsigned>::max()) {
      call.refuse("num_buckets is %lld; it must be at least 1, and below 2^32", static_cast<long long>(buckets));
    }
    call.reads("keys", keys, known_items(n));
    call.reads_late("n", n);
    call.writes("out_indices", out_indices, first_item(n.capacity));
    call.writes("out_offsets", out_offsets, call.ok() ? buckets + 1 : 0);
    call.holds("out_indices", out_indices, n.capacity - 1);
    call.holds("out_offsets", out_offsets, n.capacity);
    const BucketOf<Keys> bucket_of{keys, buckets};
    return Steps::run(call, [&](Steps& steps) {
      if (buckets <= digit_values && n.capacity <= std::numeric_limits<int>::max()) {
        count_and_place(steps, bucket_of, n, out_indices, out_offsets);
      } else {
        sort_by_bucket(steps, bucket_of, n, out_indices, out_offsets);
      }
    });
  } else {
    return cudaErrorInvalidValue;
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
