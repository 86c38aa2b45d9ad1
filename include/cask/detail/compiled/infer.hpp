// The shapes and types of a call's outputs, for a front end that makes them itself. It touches no device.
#pragma once

#include <array>
#include <cask/detail/compiled/request.hpp>
#include <functional>
#include <numeric>
#include <vector>

namespace cask::detail {
inline namespace CASK_ANY_BUILD {

using Dimensions = std::vector<Index>;

struct CallShapes {
  Dimensions items;     // of the first input; one dimension, unless the call goes row by row
  Dimensions segments;  // none for a whole array, those before the last for rows, and else their number
  Index integer = 0;    // k, or the number of bins
  Dimensions other{};   // of the inputs that a second count counts
  Dimensions row{};     // of a Matrix, whose outputs end with these too
};

struct Inferred {
  Dimensions shape;
  ItemType type;
};

/// One for each of a schema's parameters, at its place.
template <class T>
using ByPlace = std::array<T, Schema::most_parameters>;

inline Index size_of(const Dimensions& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies<>());
}

inline Dimensions infer_shape(Length length, const CallShapes& shapes) {
  const Index items = detail::size_of(shapes.items);
  Dimensions shape = shapes.segments;
  switch (length) {
    case Length::items: return shapes.items;
    case Length::items_and_total: return {items + 1};
    case Length::kept: return {items};
    case Length::other_items: return shapes.other;
    case Length::both_items:
    case Length::kept_of_both: return {items + detail::size_of(shapes.other)};
    case Length::kept_of_fewer: return {smaller(items, detail::size_of(shapes.other))};
    case Length::one:
    case Length::each_segment: break;
    case Length::slots:
    case Length::filled_slots:
    case Length::bins: shape.push_back(shapes.integer); break;
    case Length::bins_and_total: shape.push_back(shapes.integer + 1); break;
  }
  return shape;
}

/// Where the library takes several types, this is NumPy's choice: integers have 64 bits.
inline ItemType infer_type(const Schema& schema, const Parameter& output, const ByPlace<ItemType>& dtypes) {
  if (output.items == Items::flags) return {ItemType::boolean, 1};
  if (output.source == nullptr) return {ItemType::signed_integer, 8};
  const ItemType source = dtypes[schema.place_of(output.source)];
  if (output.items == Items::reals && !source.is_float()) return {ItemType::ieee_float, 8};
  if (output.items != Items::sums || source.is_float()) return source;
  return {source.kind == ItemType::unsigned_integer ? ItemType::unsigned_integer : ItemType::signed_integer, 8};
}

/// Reads `dtypes` at the places of the inputs, and fills in those of the outputs.
inline ByPlace<Inferred> infer(const Schema& schema, const CallShapes& shapes, const ByPlace<ItemType>& dtypes) {
  ByPlace<Inferred> outputs;
  for (int place = 0; place < schema.size; ++place) {
    const Parameter& parameter = schema.parameters[place];
    if (parameter.role != Role::output) continue;
    outputs[place] = {detail::infer_shape(parameter.length, shapes), detail::infer_type(schema, parameter, dtypes)};
    outputs[place].shape.insert(outputs[place].shape.end(), shapes.row.begin(), shapes.row.end());
  }
  return outputs;
}

}  // namespace CASK_ANY_BUILD
}  // namespace cask::detail
