// The library is compiled in parts, so that they build side by side: each source once for each array or item type that
// CMakeLists.txt gives it as CASK_PART.
#pragma once

#include "erased.cuh"

namespace cask::detail {
inline namespace CASK_BUILD {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

template <class Array>
cudaError_t run_sum(const Request& request);

template <class Array>
cudaError_t run_extreme(const Request& request);

template <class Item>
cudaError_t run_select(const Request& request);

/// `Key` stands for its signed twin too, and __half for __nv_bfloat16. `Value` is None, u32 or u64.
template <class Key, class Value>
cudaError_t run_sort(const Request& request);

cudaError_t run_histogram(const Request& request);

}  // namespace CASK_BUILD
}  // namespace cask::detail
