// A slot for each distinct integer, so that a histogram can count them. Keys that span no more than the table are their
// own slots. Others are hashed, with linear probing, until the table proves too small.
#pragma once

#include <cask/detail/kernels/histogram/bins.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct CodeRange {
  Word least, greatest;
};

struct JoinRanges {
  CASK_DEVICE CodeRange operator()(const CodeRange& a, const CodeRange& b) const {
    return {smaller(a.least, b.least), larger(a.greatest, b.greatest)};
  }
};

template <class Order>
struct RangeOfKey {
  Order order;

  CASK_DEVICE CodeRange operator()(typename Order::Key key) const { return {order.code(key), order.code(key)}; }
};

template <class Order>
struct KeyTable {
  using Key = typename Order::Key;
  static constexpr std::size_t cost = 32;
  static constexpr int most_probes = 128;  // which the first key needs when about four fifths of the slots are taken

  Order order;
  const CodeRange* range;
  Word* owners;  // of hashed slots: 1 more than the key's distance from the least, or 0
  unsigned* overflowed;
  int bits;

  [[nodiscard]] CASK_HOST_DEVICE Index slots() const { return Index{1} << bits; }
  [[nodiscard]] CASK_DEVICE bool is_direct() const { return (range->greatest - range->least) >> bits == 0; }

  /// Returns the key's slot, which it takes if it is new; no_bin if there is no room.
  CASK_DEVICE std::uint64_t operator()(Key key) const {
    const Word distance = order.code(key) - range->least, owner = distance + 1;
    if (is_direct()) return distance;
    Word slot = (distance ^ distance >> 32) * 0x9e3779b97f4a7c15;
    slot = (slot ^ slot >> 29) * 0xbf58476d1ce4e5b9 >> (64 - bits);
    for (int probe = 0; probe < most_probes && owner != 0; ++probe, slot = (slot + 1) & (slots() - 1)) {
      // A cached value serves: a slot changes only once, and the exchange corrects a stale 0.
      Word found = owners[slot];
      if (found == 0) found = atomicCAS(owners + slot, Word{0}, owner);
      if (found == 0 || found == owner) return slot;
      if (probe % 4 == 1 && *static_cast<volatile unsigned*>(overflowed) != 0) return no_bin;
    }
    *static_cast<volatile unsigned*>(overflowed) = 1;
    return no_bin;
  }

  [[nodiscard]] CASK_DEVICE Key key_at(Index slot) const {
    const Word distance = is_direct() ? static_cast<Word>(slot) : owners[slot] - 1;
    return order.plain_key(static_cast<typename Order::Code>(range->least + distance));
  }
};

template <class Table>
struct ClearKeyTable {
  Table table;

  CASK_DEVICE void operator()(Index slot) const {
    if (slot == 0) *table.overflowed = 0;
    if (!table.is_direct()) table.owners[slot] = 0;
  }
};

template <class Table>
struct KeyOfSlot {
  Table table;

  CASK_DEVICE typename Table::Key operator()(Index slot) const { return table.key_at(slot); }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
