// What the rows of all segmented calls share.
#pragma once

#include <cask/segment.cuh>

#include "types.cuh"

namespace bench {

template <Form F>
auto segments_as(const Problem& p) {
  if constexpr (F == Form::rows) {
    return cask::Rows(p.longest);
  } else if constexpr (F == Form::ranges) {
    return cask::Ranges<const int*>(p.begins, p.ends);
  } else {
    return p.offsets;
  }
}

inline std::vector<Shape> all_shapes() {
  return {all(4), between(0, 32), between(0, 256), all(1024), all(131072), all(4 * mebi), power_law};
}

/// These have no empty segment, for which the libraries write different extremes.
inline std::vector<Shape> few_shapes() { return {between(1, 32), between(500, 1500), power_law}; }

inline std::vector<Shape> rows_of(const std::vector<int>& lengths) {
  std::vector<Shape> shapes(lengths.size());
  std::transform(lengths.begin(), lengths.end(), shapes.begin(), all);
  return shapes;
}

}  // namespace bench
