// What one tile does in one pass of the radix sort. The block keeps it in shared memory.
#pragma once

#include <cask/detail/sort/radix_plan.cuh>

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

template <class Columns>
struct RadixTask {
  using Key = typename Columns::Key;
  using Value = typename Columns::Value;

  RadixTile tile;
  Index index;  // of the tile
  int pass;
  // Each phase reads it afresh, or the compiler would keep a digit beside each key, and run out of registers.
  HeldDigit<typename Columns::Order> digit;
  bool moves;                                  // false if the piece skips this digit
  int turn;                                    // how many passes the piece has had
  typename Columns::Order::Code checked_bits;  // of this digit, and without values of those sorted before it too
  Rest<const Key, const Value> from;           // without values, each is its index
  Rest<Key, Value> to;                         // without keys, they are not wanted
  bool to_outputs;                             // in place of `to`

  [[nodiscard]] CASK_DEVICE Index first() const { return tile.piece.begin + tile.origin; }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
