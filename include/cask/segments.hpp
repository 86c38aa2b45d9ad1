// The ways to describe segments, besides an array of offsets.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/detail/base/config.hpp>
#include <cstdint>

namespace cask {
inline namespace CASK_LAYOUT {

/// Rows whose starts are `stride` items apart.
struct StridedRows {
  std::int64_t length, stride;
};

/// The rows of a row-major matrix: segment i covers [i * length, (i + 1) * length).
struct Rows {
  CASK_HOST_DEVICE constexpr explicit Rows(std::int64_t row_length) : length(row_length) {}

  /// Input rows that start `items` apart, for the reductions, scans and selections. Outputs stay dense.
  [[nodiscard]] CASK_HOST_DEVICE constexpr StridedRows stride(std::int64_t items) const { return {length, items}; }

  std::int64_t length;
};

/// Disjoint segments in any order, with or without gaps: segment i covers [begins[i], ends[i]).
template <class Begins, class Ends = Begins>
struct Ranges {
  CASK_EITHER_SIDE
  CASK_HOST_DEVICE Ranges(Begins begin_offsets, Ends end_offsets) : begins(begin_offsets), ends(end_offsets) {}

  Begins begins;
  Ends ends;
};

}  // namespace CASK_LAYOUT
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
