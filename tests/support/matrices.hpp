// Inputs as tables of cells: a plain array, or a Matrix in any of its forms.
#pragma once

#include <cask/matrix.hpp>

#include "segments.hpp"

namespace test {

template <class T>
struct OneColumn {
  using Number = T;
  using Cell = T;
  static constexpr Index width = 1;

  static Index rows_for(const Job& job) { return job.of.n; }

  OneColumn(Job& job, Index rows) : numbers(random_items<T>(job, rows)), argument(job.input(numbers)) {}

  [[nodiscard]] Cell cell(Index item, Index) const { return numbers[item]; }

  std::vector<T> numbers;
  const T* argument;
};

/// An indirect one has a stride, a gather and weights.
template <class T, bool Indirect = false>
struct RandomMatrix {
  using Number = T;
  using Cell = std::conditional_t<Indirect, widened_t<T>, T>;

  static Index width_for(const Job& job) {
    const Index widths[] = {2, 33, 1, 5, 16, 64, 3};
    return widths[job.of.seed % 7];
  }
  static Index rows_for(const Job& job) { return (job.of.n + width_for(job) - 1) / width_for(job); }

  RandomMatrix(Job& job, Index rows)
      : width(width_for(job)),
        stride(Indirect ? width + 3 : width),
        numbers(random_items<T>(job, (Indirect ? 7 : rows) * stride)),
        ids(random_items<std::uint16_t>(job, Indirect ? rows : 0)),
        weights(random_items<T>(job, Indirect ? rows : 0)) {
    for (auto& id : ids) id %= 7;
    if constexpr (Indirect) {
      argument =
          cask::Matrix(job.input(numbers), width).gather(job.input(ids)).stride(stride).weights(job.input(weights));
    } else {
      argument = cask::Matrix(job.input(numbers), width);
    }
  }

  [[nodiscard]] Cell cell(Index item, Index column) const {
    if constexpr (Indirect) {
      return convert<Cell>(numbers[ids[item] * stride + column]) * convert<Cell>(weights[item]);
    } else {
      return numbers[item * stride + column];
    }
  }

  Index width, stride;
  std::vector<T> numbers;
  std::vector<std::uint16_t> ids;
  std::vector<T> weights;
  std::conditional_t<Indirect, cask::Matrix<const T*, const std::uint16_t*, const T*>, cask::Matrix<const T*>> argument{
      nullptr, 0};
};

enum class Folded : std::uint8_t { sum, mean, min, max };

template <Folded What, class Out, class Cell>
Out folded(const std::vector<Cell>& cells) {
  const Span all{0, static_cast<Index>(cells.size())};
  if constexpr (What == Folded::sum) {
    return sum_of<Out>(cells, all);
  } else if constexpr (What == Folded::mean) {
    return convert<Out>(cells.empty() ? 0 : sum_of<double>(cells, all) / static_cast<double>(all.end));
  } else {
    std::vector<widened_t<Out>> wide;
    wide.reserve(cells.size());
    for (const Cell& cell : cells) wide.push_back(convert<widened_t<Out>>(cell));
    return convert<Out>(extreme_of<What == Folded::max>(wide, all));
  }
}

}  // namespace test
