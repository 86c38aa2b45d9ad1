// What one tile does in one pass of the radix sort. The block keeps it in shared memory.
#pragma once

#include <cask/detail/kernels/sort/radix/plan.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// One digit of the keys, in the form in which a tile holds them: floats as their plain codes, integers as they are.
template <class Order>
struct HeldDigit {
  using Key = typename Order::Key;
  using Code = typename Order::Code;

  Order order;
  int index;

  [[nodiscard]] CASK_DEVICE Key hold(Key key) const {
    return Order::is_floating ? static_cast<Key>(order.plain_code(key)) : key;
  }
  [[nodiscard]] CASK_DEVICE Key key_of(Key held) const { return Order::is_floating ? order.plain_key(held) : held; }

  /// `Plain` says that the key is not special.
  template <bool Plain>
  [[nodiscard]] CASK_DEVICE Code code(Key held) const {
    return Plain && Order::is_floating ? held : order.code(key_of(held));
  }
  template <bool Plain>
  [[nodiscard]] CASK_DEVICE unsigned of(Key held) const {
    return byte_of(code<Plain>(held), index);
  }
};

/// Rotates right, by 0 to all of its bits.
template <class Bits>
CASK_HOST_DEVICE Bits rotated(Bits bits, int distance) {
  constexpr int width = 8 * sizeof(Bits);
  return static_cast<Bits>(bits >> distance % width | bits << (width - distance) % width);
}

template <class Columns>
struct RadixTask {
  using Key = typename Columns::Key;
  using Value = typename Columns::Value;

  PieceTile tile;
  Index index;  // of the tile
  int pass;
  // Each phase reads it afresh, or the compiler would keep a digit beside each key, and run out of registers.
  HeldDigit<typename Columns::Order> digit;
  int rotation;  // of the keys as they are read and written, which brings the first bit that counts to the start of a
                 // digit
  bool moves;    // false if the piece skips this digit
  bool copies;   // the piece is in order already
  int turn;      // how many passes the piece has had
  typename Columns::Order::Code checked_bits;  // of this digit, and without values of those sorted before it too
  KeysAndValues<const Key, const Value> from;  // without values, each is its index
  KeysAndValues<Key, Value> to;                // without keys, they are not wanted
  bool to_outputs;                             // in place of `to`

  [[nodiscard]] CASK_DEVICE Index first() const { return tile.piece.begin + tile.origin; }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
