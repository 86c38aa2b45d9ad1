// The calls that only Python has. In C++ each is an operator or an iterator given to another call.
#pragma once

#include <cask/detail/calls/schemas.hpp>

namespace cask::detail {
inline namespace CASK_ANY_BUILD {
namespace declare {

/// The running maximum of rows if the order is descending, and else their minimum.
struct RunningExtreme {
  static constexpr Schema schema{"RunningExtreme", input("in"), folds("out", "in", Length::items).in_place_of_source(),
                                 segments, order()};
};
struct RunningProduct {
  static constexpr Schema schema{"RunningProduct", input("in"), sums("out", "in", Length::items).in_place_of_source(),
                                 segments};
};

/// The rows of a Matrix that its gather names, and zeros for an id outside it.
struct TakeRows {
  static constexpr Schema schema{"TakeRows", items_or_matrix(), copies("out", "in", Length::items), n};
};

using PythonCalls = CallList<RunningExtreme, RunningProduct, TakeRows>;

}  // namespace declare
}  // namespace CASK_ANY_BUILD
}  // namespace cask::detail
