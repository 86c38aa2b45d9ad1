// A call's segments with their number, and what the host knows of them.
#pragma once

#include <cask/count.hpp>
#include <cask/detail/base/traits.hpp>
#include <cask/segments.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// `Description` is offsets, Rows or Ranges.
template <class Description>
struct Segments {
  Description description;
  Extent count;
};

CASK_EITHER_SIDE
template <class Description>
CASK_HOST_DEVICE Segments<Description> segments_of(const Description& description, const Count& count) {
  return {description, extent_of(count)};
}

template <class Description>
constexpr bool is_ranges = false;
template <class Begins, class Ends>
constexpr bool is_ranges<Ranges<Begins, Ends>> = true;

template <class Description>
constexpr bool is_rows = std::is_same_v<Description, Rows>;

template <class Description>
constexpr bool is_strided = std::is_same_v<Description, StridedRows>;

template <class Description>
constexpr bool has_one_length = is_rows<Description> || is_strided<Description>;

template <class Description>
using if_rows_t = std::enable_if_t<has_one_length<Description>, int>;

/// The items of all rows.
CASK_HOST_DEVICE Extent items_in(const Segments<Rows>& rows) {
  return {rows.count.capacity * rows.description.length, nullptr, rows.count.device_bytes};
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
