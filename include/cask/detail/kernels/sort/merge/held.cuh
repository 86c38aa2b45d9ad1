// How the merges hold keys in shared memory.
#pragma once

#include <cask/detail/simt/warp.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Key>
constexpr bool is_held_whole = sizeof(Key) <= 32;

/// As aligned as its size allows, so that it moves in few pieces.
template <class Key>
struct alignas(larger(alignof(Key), smaller<std::size_t>(sizeof(Key) & (0 - sizeof(Key)), 16))) AlignedKey {
  Key key;

  CASK_DEVICE const Key& operator*() const { return key; }

  /// Whether an array of keys can be taken for one of these.
  CASK_DEVICE static bool suits(const Key* keys) {
    return alignof(AlignedKey) == alignof(Key) || reinterpret_cast<std::uintptr_t>(keys) % alignof(AlignedKey) == 0;
  }
};

/// Large keys stay where they are.
template <class Key>
using HeldKey = std::conditional_t<is_held_whole<Key>, AlignedKey<Key>, const Key*>;

/// By `ranks` threads, which must then call await_copies().
template <class Key>
CASK_DEVICE void hold_keys(HeldKey<Key>* held, const Key* keys, int count, int rank, int ranks) {
  if constexpr (is_held_whole<Key>) {
    using Piece = std::conditional_t<alignof(Key) >= 16, Sixteen, unsigned_t<smaller<std::size_t>(alignof(Key), 8)>>;
    constexpr int bytes = sizeof(Key), piece_bytes = sizeof(Piece);
    CASK_UNROLL_BY(4)
    for (int i = rank; i < count * (bytes / piece_bytes); i += ranks)
      detail::copy_to_shared(reinterpret_cast<Piece*>(held) + i, reinterpret_cast<const Piece*>(keys) + i);
  } else {
    for (int i = rank; i < count; i += ranks) held[i] = keys + i;
  }
}

template <class Out, class Key>
CASK_DEVICE void write_key(const Out& out, Index slot, const Key& key) {
  constexpr std::size_t bytes = alignof(AlignedKey<Key>);
  if constexpr (std::is_same_v<Out, Key*> && is_held_whole<Key> && bytes > alignof(Key) && bytes >= 4) {
    if (AlignedKey<Key>::suits(out)) {
      const Words<Key> parts = detail::to_words(key);
      CASK_UNROLL
      for (int i = 0; i < words_in<Key>; i += static_cast<int>(bytes / 4))
        detail::store_words<bytes, Reuse::likely>(reinterpret_cast<unsigned*>(out + slot) + i, parts.words + i);
      return;
    }
  }
  detail::write(out, slot, key);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
