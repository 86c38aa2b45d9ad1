// Items that a sort has brought together. An exact sum of many outputs then needs tallies for the crowded ones only.
#pragma once

#include <cask/detail/kernels/scatter/kernel.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Ids out of range become `outputs`, which sorts last.
template <class Ids, class Values>
struct NoteIdAndValue {
  Ids ids;
  Values values;
  Index outputs;
  unsigned* keys;
  item_t<Values>* copies;

  CASK_DEVICE void operator()(Index i) const {
    const auto id = detail::convert<Index>(detail::read(ids, i));
    keys[i] = static_cast<unsigned>(id >= 0 && id < outputs ? id : outputs);
    copies[i] = detail::read(values, i);
  }
};

template <class T, class In>
struct BitsAs {
  In in;

  CASK_DEVICE auto operator()(Index i) const {
    return detail::recast<bits_t<T>>(detail::convert<T>(detail::read(in, i)));
  }
};

template <class Value>
struct SortedById {
  const unsigned* keys;
  const Value* values;
  const Index* offsets;
  Index outputs;
};

/// The number of the tallies of an output with more than `few` items, which no other such output has; or -1.
template <class Value>
struct CrowdedOutputs : SortedById<Value> {
  int few;

  [[nodiscard]] CASK_DEVICE Index of_output(Index output) const {
    if (output >= this->outputs) return -1;
    const Index begin = this->offsets[output];
    return this->offsets[output + 1] - begin > few ? begin / few : -1;
  }
  CASK_DEVICE Index operator()(Index item) const { return of_output(this->keys[item]); }
};

template <class T, class Out>
struct WriteSortedSum {
  CrowdedOutputs<bits_t<T>> sorted;
  Tallies<ExactSum<T>> tallies;
  Out out;

  CASK_DEVICE void operator()(Index output) const {
    const Index crowded = sorted.of_output(output);
    detail::write(
        out, output,
        crowded >= 0 ? tallies.result(crowded) : sum_of({sorted.offsets[output], sorted.offsets[output + 1]}));
  }

 private:
  /// Goes over the few items again for each plane that they reach, and so needs no room for the planes.
  [[nodiscard]] CASK_DEVICE T sum_of(Span items) const {
    const auto each_term = [&](auto visit) {
      for (Index i = items.begin; i < items.end; ++i) {
        CASK_UNROLL
        for (int part = 0; part < ExactSum<T>::parts; ++part)
          visit(tallies.tally.term(detail::recast<T>(sorted.values[i]), part));
      }
    };
    Span used{tallies.tally.planes, 0};
    each_term([&](const Term& term) {
      if (term.word != 0) used = {smaller<Index>(used.begin, term.plane), larger<Index>(used.end, term.plane + 1)};
    });
    return tallies.tally.result(
        [&](int plane) {
          Word word = 0;
          each_term([&](const Term& term) { word += term.plane == plane ? term.word : 0; });
          return word;
        },
        used);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
