// Sorting in registers: within a thread, and across a group of lanes.
#pragma once

#include <cask/detail/simt/warp.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class T, class Less>
CASK_DEVICE void put_in_order(T& low, T& high, Less less) {
  const T a = low, b = high;
  const bool swap = less(b, a);
  low = either(swap, b, a);
  high = either(swap, a, b);
}

/// Sorts the first `count` of a thread's items with Batcher's odd-even network, of which any prefix is a network too.
template <class T, int N, class Less>
CASK_DEVICE void sort_in_thread(Array<T, N>& items, int count, Less less) {
  constexpr int levels = N <= 2 ? 1 : N <= 4 ? 2 : N <= 8 ? 3 : 4;
  CASK_UNROLL
  for (int level = 0; level < levels; ++level) {
    CASK_UNROLL
    for (int step = 0; step < levels; ++step) {
      const int run = 1 << level, distance = run >> step;
      CASK_UNROLL
      for (int low = 0; low < N; ++low) {
        const int high = low + distance;
        if (step > level || high >= N || low >> (level + 1) != high >> (level + 1)) continue;
        if (((low & distance) != 0) == (step != 0) && high < count) put_in_order(items[low], items[high], less);
      }
    }
  }
}

/// A bitonic sort by each group of `lanes`, a power of two. Lane l of a group ends with its ranks from l * N on.
template <class T, int N>
CASK_DEVICE void sort_in_lanes(Array<T, N>& items, int lanes) {
  const auto less = [](const T& a, const T& b) { return a < b; };
  const auto keep = [](bool upper, const T& own, const T& other) { return either((other < own) != upper, other, own); };
  sort_in_thread(items, N, less);
  CASK_NO_UNROLL
  for (int size = 2; size <= lanes; size *= 2) {
    const bool upper_half = (lane_index() & size / 2) != 0;
    CASK_UNROLL
    for (int i = 0; i < N / 2; ++i) {  // against the other half, mirrored
      const T for_front = shuffle_xor(items[N - 1 - i], size - 1), for_back = shuffle_xor(items[i], size - 1);
      items[i] = keep(upper_half, items[i], for_front);
      items[N - 1 - i] = keep(upper_half, items[N - 1 - i], for_back);
    }
    CASK_NO_UNROLL
    for (int distance = size / 4; distance > 0; distance /= 2) {
      CASK_UNROLL
      for (int i = 0; i < N; ++i) items[i] = keep((lane_index() & distance) != 0, items[i], shuffle_xor(items[i], distance));
    }
    CASK_UNROLL
    for (int distance = N / 2; distance > 0; distance /= 2) {
      CASK_UNROLL
      for (int i = 0; i < N; ++i) {
        if ((i & distance) == 0) put_in_order(items[i], items[i + distance], less);
      }
    }
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
