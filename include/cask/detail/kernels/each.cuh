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

template <class In, class Out>
struct CopyItem {
  In in;
  Out out;

  CASK_DEVICE void operator()(Index i) const { detail::write(out, i, detail::read(in, i)); }
};

template <class T>
struct ZeroItem {
  T* items;

  CASK_DEVICE void operator()(Index i) const { items[i] = 0; }
};

struct ReadCount {
  Extent count;
  Index* copy;

  CASK_DEVICE void operator()(Index) const { *copy = read_count(count); }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
