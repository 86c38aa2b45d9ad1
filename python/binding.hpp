// What ties a Python function to a call: the call's schema and entry, and the function's names for its arguments.
#pragma once

#include <nanobind/nanobind.h>

#include <cask/detail/compiled/request.hpp>
#include <optional>
#include <string>
#include <vector>

namespace cask::python {

namespace nb = nanobind;

/// A call of the compiled library, as one Python function uses it.
struct Entry {
  const detail::Schema* schema = nullptr;
  cudaError_t (*run)(const detail::Request&) = nullptr;
  cudaError_t (*run_on_matrix)(const detail::Request&) = nullptr;  // if it takes one
  std::vector<int> outputs;  // the places of those that the function returns, without the count
  int count_place = -1;
};

/// The call of that name, with no outputs chosen. It has no schema if there is none.
Entry entry_named(std::string_view call);

struct Binding {
  /// Raises ValueError unless the arguments fit the schemas. module.cpp says what they mean.
  Binding(const char* function_name, const char* call, const nb::tuple& argument_names, const char* rows,
          const nb::tuple& wanted, bool any_order);

  /// The role of each argument, and for each output its length, what it holds, and the argument it is made from.
  [[nodiscard]] nb::tuple describe() const;

  std::string function;
  std::vector<std::string> names;
  Entry whole;
  std::optional<Entry> by_rows;
  bool is_unsorted;
};

}  // namespace cask::python
