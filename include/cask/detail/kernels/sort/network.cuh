// Sorting networks: within a thread, and across a group of lanes.
#pragma once

#include <cask/detail/simt/warp.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class T>
CASK_DEVICE T greater_if(bool upper, T own, T other) {
  if constexpr (std::is_integral_v<T>) {
    return upper ? larger(own, other) : smaller(own, other);  // one instruction
  } else {
    return detail::either((other < own) != upper, other, own);
  }
}

template <class T>
CASK_DEVICE T lesser_of(T a, T b) {
  return greater_if(false, a, b);
}
template <class T>
CASK_DEVICE T greater_of(T a, T b) {
  return greater_if(true, a, b);
}

template <class T>
CASK_DEVICE void put_in_order(T& low, T& high) {
  const T a = low, b = high;
  low = lesser_of(a, b);
  high = greater_of(a, b);
}

/// Batcher's odd-even network, for up to 16 items.
template <class T, int N>
CASK_DEVICE void sort_in_thread(Array<T, N>& items) {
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
        if (((low & distance) != 0) == (step != 0)) put_in_order(items[low], items[high]);
      }
    }
  }
}

/// A bitonic sort by each group of `lanes`, a power of two. Lane l of a group ends with its ranks from l * N on.
template <class T, int N>
CASK_DEVICE void sort_in_lanes(Array<T, N>& items, int lanes) {
  sort_in_thread(items);
  CASK_NO_UNROLL
  for (int size = 2; size <= lanes; size *= 2) {
    const bool upper_half = (lane_index() & size / 2) != 0;
    CASK_UNROLL
    for (int i = 0; i < N / 2; ++i) {  // against the other half, mirrored
      const T for_front = detail::shuffle_xor(items[N - 1 - i], size - 1),
              for_back = detail::shuffle_xor(items[i], size - 1);
      items[i] = greater_if(upper_half, items[i], for_front);
      items[N - 1 - i] = greater_if(upper_half, items[N - 1 - i], for_back);
    }
    CASK_NO_UNROLL
    for (int distance = size / 4; distance > 0; distance /= 2) {
      CASK_UNROLL
      for (int i = 0; i < N; ++i)
        items[i] = greater_if((lane_index() & distance) != 0, items[i], detail::shuffle_xor(items[i], distance));
    }
    CASK_UNROLL
    for (int distance = N / 2; distance > 0; distance /= 2) {
      CASK_UNROLL
      for (int i = 0; i < N; ++i) {
        if ((i & distance) == 0) put_in_order(items[i], items[i + distance]);
      }
    }
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
