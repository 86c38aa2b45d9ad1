// The number at a row and a column of an input. A plain array has one column.
#pragma once

#include <cask/detail/simt/items.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class In>
Index width_of([[maybe_unused]] const In& in) {
  if constexpr (is_matrix<In>) {
    return in.width;
  } else {
    return 1;
  }
}

template <class In>
CASK_DEVICE item_t<In> read_cell(const In& in, Index item, Index) {
  return detail::read(in, item);
}

template <class Numbers, class Ids, class Weights, class T = item_t<Matrix<Numbers, Ids, Weights>>>
CASK_DEVICE T read_cell(const Matrix<Numbers, Ids, Weights>& in, Index item, Index column) {
  Index row = item;
  if constexpr (is_given<Ids>)
    row = static_cast<Index>(smaller<Word>(detail::convert<Index>(detail::read(in.ids, item)), in.num_rows - 1));
  const T number = detail::convert<T>(detail::read(in.numbers, row * in.row_stride + column));
  if constexpr (!is_given<Weights>) {
    return number;
  } else if constexpr (std::is_floating_point_v<T>) {
    return rounded_product(number, detail::convert<T>(detail::read(in.factors, item)));
  } else {
    return static_cast<T>(static_cast<Word>(number) * detail::convert<Word>(detail::read(in.factors, item)));
  }
}

/// The items of `in`, in the order of `positions`.
template <class In>
struct Permuted : IteratorOf<item_t<In>> {
  In in;
  const std::uint64_t* positions;
};

template <class In>
CASK_DEVICE item_t<In> read_cell(const Permuted<In>& permuted, Index item, Index column) {
  return detail::read_cell(permuted.in, static_cast<Index>(permuted.positions[item]), column);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
