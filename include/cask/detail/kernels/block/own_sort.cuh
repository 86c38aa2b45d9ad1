// A sort in a caller's kernel: the merge sort's tile, in the block's own shape.
#pragma once

#include <cask/detail/base/requirements.hpp>
#include <cask/detail/kernels/sort/fields.cuh>
#include <cask/detail/kernels/sort/merge/tile.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// A kernel cannot refuse a bit range.
template <class T, class Given>
CASK_DEVICE Given within_key(const Given& given) {
  if constexpr (std::is_same_v<Given, cask::Order>) {
    constexpr int bits = key_facts<T>.bits;
    Ordering ordering = ordering_of(given);
    ordering.begin_bit = clamped(ordering.begin_bit, 0, bits);
    ordering.end_bit = clamped(ordering.end_bit, ordering.begin_bit, bits);
    return Given(ordering);
  } else {
    return given;
  }
}

/// `values` is null, and its type None, where there are none.
template <int Threads, int N, class T, class Value, class Given>
CASK_DEVICE void sort_own_block(T* keys, [[maybe_unused]] Value* values, const Given& given) {
  static_assert(meets<Only<std::is_same_v<Given, cask::Order>, RadixKey<T>>>);
  static_assert(sizeof(T) <= 32, "cask: BlockSort takes keys of up to 32 bytes");
  const auto order = detail::order_from<T>(detail::within_key<T>(given));
  using Order = std::remove_const_t<decltype(order)>;
  using Tile = MergeTile<Order, !is_none<Value>, BlockShape<Threads, N>>;
  union Shared {
    typename Tile::Shared tile;
    Array<bits_t<Value>, Threads * N> values;
  };
  Shared& shared = static_shared<Shared>();
  const int first = thread_index() * N;
  CASK_UNROLL
  for (int i = 0; i < N; ++i) shared.tile.keys[first + i] = {detail::from_bytes<typename Order::Key>(keys + i)};
  const Tile tile(order, Threads * N, shared.tile);
  tile.sort();

  [[maybe_unused]] int origins[N];
  CASK_UNROLL
  for (int i = 0; i < N; ++i) {
    const typename Order::Key key = tile.key_at(first + i);
    detail::write(keys, i, detail::from_bytes<T>(&key));
    if constexpr (!is_none<Value>) origins[i] = tile.origin_at(first + i);
  }
  if constexpr (!is_none<Value>) {
    __syncthreads();
    CASK_UNROLL
    for (int i = 0; i < N; ++i) shared.values[first + i] = detail::from_bytes<bits_t<Value>>(values + i);
    __syncthreads();
    CASK_UNROLL
    for (int i = 0; i < N; ++i) detail::write(values, i, detail::from_bytes<Value>(&shared.values[origins[i]]));
    __syncthreads();
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
