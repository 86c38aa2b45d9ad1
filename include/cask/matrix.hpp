#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/detail/base/config.hpp>
#include <cstddef>
#include <cstdint>

namespace cask {
inline namespace CASK_LAYOUT {

/// An input whose items are rows of `width` numbers. Each column is folded by itself, and outputs have dense rows of
/// that width.
template <class Numbers, class Ids = std::nullptr_t, class Weights = std::nullptr_t>
struct Matrix {
  CASK_EITHER_SIDE
  CASK_HOST_DEVICE Matrix(Numbers first, std::int64_t row_width)
      : numbers(first), width(row_width), row_stride(row_width) {}

  /// The rows start `apart` numbers from each other.
  [[nodiscard]] Matrix stride(std::int64_t apart) const {
    Matrix changed = *this;
    changed.row_stride = apart;
    return changed;
  }

  /// Item i is the row `row_ids[i]`. Given `rows`, an id outside [0, rows) reads the last row, and CASK_DEBUG names it.
  template <class NewIds>
  [[nodiscard]] Matrix<Numbers, NewIds, Weights> gather(NewIds row_ids, std::int64_t rows = INT64_MAX) const {
    return {*this, row_ids, rows, factors};
  }

  /// Item i is multiplied by `item_weights[i]`.
  template <class NewWeights>
  [[nodiscard]] Matrix<Numbers, Ids, NewWeights> weights(NewWeights item_weights) const {
    return {*this, ids, num_rows, item_weights};
  }

  Numbers numbers;
  std::int64_t width, row_stride, num_rows = INT64_MAX;
  Ids ids{};
  Weights factors{};

 private:
  template <class, class, class>
  friend struct Matrix;

  template <class Other>
  Matrix(const Other& other, Ids row_ids, std::int64_t rows, Weights item_weights)
      : numbers(other.numbers),
        width(other.width),
        row_stride(other.row_stride),
        num_rows(rows),
        ids(row_ids),
        factors(item_weights) {}
};

}  // namespace CASK_LAYOUT
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
