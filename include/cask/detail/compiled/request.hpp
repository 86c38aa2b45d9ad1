// A call to the compiled library, with its types turned into values.
#pragma once

#include <cask/core.hpp>
#include <cask/detail/calls/schemas.hpp>
#include <cask/order.hpp>
#include <cask/sampling.hpp>
#include <variant>

namespace cask::detail {
inline namespace CASK_ANY_BUILD {

struct ItemType {
  enum Kind : std::uint8_t { boolean, unsigned_integer, signed_integer, ieee_float, brain_float };

  Kind kind = unsigned_integer;
  std::uint8_t bytes = 0;  // an output of that width is not written

  [[nodiscard]] CASK_HOST_DEVICE constexpr bool is_float() const { return kind >= ieee_float; }
  constexpr bool operator==(const ItemType& other) const { return kind == other.kind && bytes == other.bytes; }

  /// Whether the library can multiply items of this type by `weight`.
  [[nodiscard]] constexpr bool takes_weight(const ItemType& weight) const {
    return is_float() ? weight.is_float() : *this == weight;
  }

  /// Whether the library can sum items of this type into `sum`.
  [[nodiscard]] constexpr bool sums_to(const ItemType& sum) const {
    return is_float() == sum.is_float() && sum.kind != boolean;
  }
};

struct AnyArray {
  void* data = nullptr;
  ItemType type;
  ResultState* result = nullptr;  // in place of `data`, for a HostResult
};

/// Ids and weights that it lacks have no width.
struct AnyMatrix {
  AnyArray numbers;
  std::int64_t width = 1, row_stride = 1, num_rows = largest_index;
  AnyArray ids{}, weights{};
};

struct AnySegments {
  enum Form : std::uint8_t { offsets, rows, ranges, strided_rows };

  Form form = rows;
  Count count = 0;
  AnyArray begins{}, ends{};  // offsets are `begins`
  std::int64_t row_length = 0;
  std::int64_t limit = largest_index;  // offsets are read as no more than this
  std::int64_t row_stride = 0;
};

/// A bound of a histogram.
struct AnyNumber {
  ItemType type;
  std::uint64_t integer = 0;
  double real = 0;
};

/// One argument. Its parameter's role says which of these it is.
using AnyValue = std::variant<AnyArray, Count, AnySegments, std::int64_t, Order, AnyNumber, Setting, AnyMatrix>;

/// A schema, and a value for each of its parameters in their order. The types must follow the rules in erase.hpp.
struct Request {
  const Schema* schema = nullptr;
  Options options{};
  AnyValue values[Schema::most_parameters];

  [[nodiscard]] const AnyArray& array(int place) const { return *std::get_if<AnyArray>(values + place); }

  /// The call's first count, segments or integer; null if it has none.
  template <class T>
  [[nodiscard]] const T* find() const {
    for (int place = 0; place < schema->size; ++place) {
      if (const T* const value = std::get_if<T>(values + place)) return value;
    }
    return nullptr;
  }
};

/// The entry of a call in schemas.hpp. The library defines each on its own, so a program links only the kernels of
/// those that it names, and a call without kernels does not link.
template <class Call>
cudaError_t run_compiled(const Request& request);

}  // namespace CASK_ANY_BUILD
}  // namespace cask::detail
