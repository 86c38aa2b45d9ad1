// The device memory that lives from call to call. Copies of cask in one process take turns with it.
#pragma once

#include <cask/detail/base/config.hpp>
#include <cstddef>

namespace cask::detail {
inline namespace CASK_LAYOUT {

/// The unit in which blocks talk to each other.
using Word = unsigned long long;

/// The start of a call's state; the look-back's tile words follow it. Every kernel sees this one layout, and none
/// needs it cleared: the counters end each launch at 0, and tile words carry the epoch that wrote them.
struct Control {
  static constexpr int meetings = 96;  // that one launch may hold

  alignas(128) Word ticket;  // the epoch above, the number of tickets taken below
  Word agreed_tiles;         // where only the device knows their number; FindIf keeps its find here
  unsigned grid_arrivals;    // apart, so that a caller's kernel which misuses GridReduce spoils no other call
  alignas(128) unsigned arrivals[meetings];
};

/// What a GridResult holds.
struct GridScratch {
  void* totals;  // a place for each of `blocks`
  unsigned blocks;
  unsigned* arrivals;
};

/// A tile word has 32 bits of a value, below 2 bits of status, below the epoch.
constexpr unsigned epoch_mask = (1U << 30) - 1;

static_assert(sizeof(Control) == 512 && offsetof(Control, agreed_tiles) == 8 &&
                  offsetof(Control, grid_arrivals) == 16 && offsetof(Control, arrivals) == 128,
              CASK_LAYOUT_CHANGED);
static_assert(sizeof(GridScratch) == 24 && offsetof(GridScratch, arrivals) == 16, CASK_LAYOUT_CHANGED);

}  // namespace CASK_LAYOUT
}  // namespace cask::detail
