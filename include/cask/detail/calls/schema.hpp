// The words in which a call is declared. Its schema lists its arguments, in order, and all else follows from that: the
// checks (invoke.cuh), the compiled library's entry, and the shapes and types of the outputs that Python makes.
#pragma once

#include <cask/detail/base/traits.hpp>
#include <string_view>

// Declarations name the compiled library's entries, so they must be the same for every compiler and option.
#define CASK_ANY_BUILD CASK_RELEASE CASK_VISIBILITY("hidden")

namespace cask::detail {
inline namespace CASK_ANY_BUILD {

enum class Role : std::uint8_t {
  input,
  output,
  count,     // n
  segments,  // offsets, Rows or Ranges, together with num_segments
  integer,   // k, or a number of bins
  order,
  bound,    // a number of any type
  setting,  // a number, or one for each segment
  init,
  function,
};

/// What an array holds.
enum class Items : std::uint8_t {
  // Inputs.
  any,
  flags,
  comparable,  // with ==
  keys,        // of a radix sort
  numbers,
  integers,
  seeds,
  reals,  // also an output, of any type of float
  // Outputs. The first three are made from the input `source`.
  copies,
  folds,    // in the compiled library, of the source's type
  sums,     // there, of any type of its kind
  indices,  // places in the array, or in a segment
  counts,   // up to n
  segment_ids,
};

/// How long an array is.
enum class Length : std::uint8_t {
  items,            // n, or as far as the segments reach
  items_and_total,  // n + 1
  kept,             // up to n; the device knows how many
  one,              // may be a HostResult
  each_segment,
  slots,         // the call's integer, for the array or for each segment
  filled_slots,  // those of them for which there is an item
  bins,          // the call's integer
  bins_and_total,
  other_items,  // as many as the call's second count says
  both_items,
  kept_of_both,
  kept_of_fewer,
};

constexpr bool is_kept(Length length) {
  return length == Length::kept || length == Length::kept_of_both || length == Length::kept_of_fewer;
}

struct Parameter {
  const char* name = nullptr;
  Role role = Role::function;
  Items items = Items::any;
  Length length = Length::items;
  const char* source = nullptr;
  const char* in_place = nullptr;  // the input that this output may be
  bool may_be_overwritten =
      false;                  // a count or init that an output may overlap, since it is read before any is written
  bool descending = false;    // an order's default
  bool takes_stride = false;  // of Rows
  bool takes_matrix = false;
  Index least = 0, most = largest_index;

  [[nodiscard]] constexpr Parameter in_place_of(const char* input) const {
    Parameter changed = *this;
    changed.in_place = input;
    return changed;
  }
  [[nodiscard]] constexpr Parameter in_place_of_source() const { return in_place_of(source); }

  [[nodiscard]] constexpr Parameter read_first() const {
    Parameter changed = *this;
    changed.may_be_overwritten = true;
    return changed;
  }
};

struct Schema {
  static constexpr int most_parameters = 9;

  template <class... Parameters>
  constexpr explicit Schema(const char* call, const Parameters&... all)
      : name(call), parameters{all...}, size(sizeof...(all)) {}

  [[nodiscard]] constexpr const Parameter* begin() const { return parameters; }
  [[nodiscard]] constexpr const Parameter* end() const { return parameters + size; }

  /// Both give -1 if there is none.
  [[nodiscard]] constexpr int place_of(std::string_view parameter) const {
    for (int i = 0; i < size; ++i) {
      if (parameter == parameters[i].name) return i;
    }
    return -1;
  }
  [[nodiscard]] constexpr int place_of(Role role) const {
    for (int i = 0; i < size; ++i) {
      if (parameters[i].role == role) return i;
    }
    return -1;
  }

  [[nodiscard]] constexpr bool has(Length length) const {
    for (const Parameter& parameter : *this) {
      if (parameter.length == length) return true;
    }
    return false;
  }

  /// The inputs of the second count repeat those of the first, and follow it. Any other parameter is its own twin.
  [[nodiscard]] constexpr int twin_of(int place) const {
    const bool is_second = parameters[place].role == Role::input && parameters[place].length == Length::other_items;
    return is_second ? place - place_of(Role::count) - 1 : place;
  }

  /// Whether an output is as long as the segments reach, and no input is.
  [[nodiscard]] constexpr bool expands() const {
    return parameters[0].role == Role::output || parameters[0].length == Length::each_segment;
  }

  /// Such a call is in the headers only.
  [[nodiscard]] constexpr bool takes_function() const { return place_of(Role::function) >= 0; }

  const char* name;
  Parameter parameters[most_parameters];
  int size;
};

namespace declare {

constexpr Parameter input(const char* name, Items items = Items::any, Length length = Length::items) {
  return {name, Role::input, items, length};
}

constexpr Parameter items_or_matrix(Items items = Items::any) {
  Parameter parameter = input("in", items);
  parameter.takes_matrix = true;
  return parameter;
}

constexpr Parameter copies(const char* name, const char* source, Length length) {
  return {name, Role::output, Items::copies, length, source};
}
constexpr Parameter folds(const char* name, const char* source, Length length) {
  return {name, Role::output, Items::folds, length, source};
}
constexpr Parameter sums(const char* name, const char* source, Length length) {
  return {name, Role::output, Items::sums, length, source};
}
constexpr Parameter reals(const char* name, const char* source, Length length) {
  return {name, Role::output, Items::reals, length, source};
}
constexpr Parameter indices(const char* name, Length length) { return {name, Role::output, Items::indices, length}; }
constexpr Parameter counts(const char* name, Length length) { return {name, Role::output, Items::counts, length}; }

constexpr Parameter n{"n", Role::count}, segments{"offsets", Role::segments}, init{"init", Role::init};

constexpr Parameter strided_segments = [] {
  Parameter parameter = segments;
  parameter.takes_stride = true;
  return parameter;
}();
constexpr Parameter setting(const char* name, Index least = std::numeric_limits<Index>::min()) {
  Parameter parameter{name, Role::setting};
  parameter.least = least;
  return parameter;
}
constexpr Parameter count(const char* name, Length of = Length::items) { return {name, Role::count, Items::any, of}; }
constexpr Parameter function(const char* name) { return {name, Role::function}; }
constexpr Parameter bound(const char* name) { return {name, Role::bound}; }

constexpr Parameter integer(const char* name, Index least, Index most = largest_index) {
  Parameter parameter{name, Role::integer};
  parameter.least = least;
  parameter.most = most;
  return parameter;
}

constexpr Parameter order(bool descending = false) {
  Parameter parameter{"order", Role::order};
  parameter.descending = descending;
  return parameter;
}

/// The form of a call that takes the caller's comparison, of any items, in place of an order.
template <class Call>
struct ByComparison {
  static constexpr Schema schema = [] {
    Schema changed = Call::schema;
    for (Parameter& parameter : changed.parameters) {
      if (parameter.items == Items::keys) parameter.items = Items::any;
      if (parameter.role == Role::order) parameter = function("less");
    }
    return changed;
  }();
};

/// The compiled library's entry for a Matrix, which has kernels of its own.
template <class Call>
struct OfMatrix : Call {};

/// The form of a call that ends with the caller's test of equality.
template <class Call>
struct WithEquality {
  static constexpr Schema schema = [] {
    Schema changed = Call::schema;
    changed.parameters[changed.size++] = function("equal");
    return changed;
  }();
};

}  // namespace declare

}  // namespace CASK_ANY_BUILD
}  // namespace cask::detail
