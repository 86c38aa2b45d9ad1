// Another library's array, seen through DLPack.
#pragma once

#include <dlpack/dlpack.h>
#include <nanobind/nanobind.h>

#include <cask/detail/compiled/infer.hpp>
#include <optional>
#include <string>

namespace cask::python {

namespace nb = nanobind;
using Tensor = DLTensor;

/// NumPy's name for a type.
const char* name_of(detail::ItemType type);
std::optional<detail::ItemType> type_of(const DLDataType& dtype);

bool is_on_gpu(const Tensor& tensor);
bool is_contiguous(const Tensor& tensor);
/// The distance between rows, if the axes from `first_of_row` on make contiguous rows that lie evenly apart; else 0.
std::int64_t row_stride_of(const Tensor& tensor, int first_of_row);
/// Whether several of its items lie at one address, as they do after a broadcast.
bool repeats_items(const Tensor& tensor);
std::int64_t size_of(const Tensor& tensor);

detail::Dimensions shape_of(const Tensor& tensor);
bool has_shape(const Tensor& tensor, const detail::Dimensions& shape);
nb::tuple as_tuple(const detail::Dimensions& shape);

/// An array that a tracer knows by its shape and dtype alone.
struct Placeholder {
  std::uintptr_t number;
  detail::Dimensions shape;
  std::string dtype;
};

/// What a type of array belongs to. `adapter` is its object from _frameworks.py.
class Framework {
 public:
  /// Null if `array` has no DLPack.
  static const Framework* of(nb::handle array);

  /// `*owner` keeps the result valid.
  Tensor view(nb::handle array, nb::object* owner) const;
  [[nodiscard]] cudaStream_t current_stream(int device) const;

  [[nodiscard]] nb::object make(nb::handle like, const nb::tuple& shape, const char* dtype, bool same_dtype) const;

  /// Whether the items of `array` differ from what its memory holds, which DLPack cannot express.
  [[nodiscard]] bool is_lazy(nb::handle array, const Tensor& tensor) const;

  /// Tells the library that cask has written `array`, which a caller gave.
  void mark_written(nb::handle array) const;

  nb::handle adapter, why_unwritable;  // these handles live as long as the process
  bool must_wait = false, sums_bytes_signed = false, knows_graphs = false;

 private:
  nb::handle empty_, empty_of_same_dtype_, is_negated_, mark_written_;
  bool has_placeholders_ = false;
  const DLPackExchangeAPI* table_ = nullptr;  // C functions, which save a library that has them a capsule an array
};

}  // namespace cask::python
