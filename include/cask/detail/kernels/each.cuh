// Work that is the same for each item, in any order.
#pragma once

#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Calls `body(i)` for each i below a count.
template <class Body>
struct EachKernel {
  static constexpr int threads = 256, blocks_per_multiprocessor = 6;
  using Shared = None;

  Body body;
  Extent count;
  Index scale;  // of the count

  CASK_DEVICE void operator()(Shared&) const {
    const Index n = read_count(count) * scale;
    for (Index i = Index{blockIdx.x} * threads + thread_index(); i < n; i += Index{gridDim.x} * threads) body(i);
  }
};

/// Calls `body.store(i, body.load(i))`, with the loads of several items on their way at once. Some are made twice.
template <class Body>
struct LoadThenStoreKernel {
  static constexpr int threads = 256, blocks_per_multiprocessor = 6, each = 4, tile_items = threads * each;
  using Shared = None;

  Body body;
  Extent count;
  int tiles_each;

  CASK_DEVICE void operator()(Shared&) const {
    const Index begin = Index{blockIdx.x} * tiles_each * tile_items;
    const Index end = smaller(read_count(count), begin + Index{tiles_each} * tile_items);
    CASK_NO_UNROLL
    for (Index first = begin + thread_index(); first < end; first += tile_items) {
      Array<decltype(body.load(first)), each> loaded;
      CASK_UNROLL
      for (int i = 0; i < each; ++i) loaded.set(i, body.load(smaller(first + i * threads, end - 1)));
      CASK_UNROLL
      for (int i = 0; i < each; ++i) {
        if (first + i * threads < end) body.store(first + i * threads, loaded[i]);
      }
    }
  }
};

template <class In, class Out>
struct CopyItem {
  In in;
  Out out;

  CASK_DEVICE void operator()(Index i) const { detail::write(out, i, detail::read(in, i)); }
};

template <class T>
struct ZeroItem {
  T* items;

  [[nodiscard]] CASK_DEVICE None load(Index) const { return {}; }
  CASK_DEVICE void store(Index i, None) const { items[i] = 0; }
  CASK_DEVICE void operator()(Index i) const { items[i] = 0; }
};

struct ReadCount {
  Extent count;
  Index* copy;

  CASK_DEVICE void operator()(Index) const { *copy = read_count(count); }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
