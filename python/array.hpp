// Another library's array, seen through DLPack.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cask/detail/compiled/request.hpp>
#include <optional>

namespace cask::python {

namespace nb = nanobind;
using Tensor = nb::dlpack::dltensor;

/// NumPy's name for a type.
const char* name_of(detail::ItemType type);
std::optional<detail::ItemType> type_of(const nb::dlpack::dtype& dtype);

bool is_on_gpu(const Tensor& tensor);
bool is_contiguous(const Tensor& tensor);
std::int64_t size_of(const Tensor& tensor);

/// The first `dimensions` of its shape.
nb::tuple shape_of(const Tensor& tensor, int dimensions);

struct ExchangeTable;

/// What a type of array belongs to. `adapter` is its object from _frameworks.py.
class Framework {
 public:
  /// Null if `array` has no DLPack.
  static const Framework* of(nb::handle array);

  /// `*owner` keeps the result valid.
  Tensor view(nb::handle array, nb::object* owner) const;
  [[nodiscard]] cudaStream_t current_stream(int device) const;

  [[nodiscard]] nb::object make(nb::handle like, const nb::tuple& shape, const char* dtype, bool same_dtype) const;

  nb::handle adapter;  // these handles live as long as the process
  bool must_wait = false, sums_bytes_signed = false;

 private:
  nb::handle empty_, empty_of_same_dtype_;
  const ExchangeTable* table_ = nullptr;
};

}  // namespace cask::python
