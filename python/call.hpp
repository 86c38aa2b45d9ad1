// One Python call as it is put together: it checks each argument by name, and ends as a request to the compiled
// library.
#pragma once

#include <string>

#include "array.hpp"

namespace cask::python {

/// Raises the exception that suits `status`, with LastError().
void check(cudaError_t status);

class Call {
 public:
  /// `first` is the main input. It decides the framework, the device and the stream.
  Call(const char* name, const char* argument, nb::handle first);

  [[nodiscard]] nb::tuple shape() const { return shape_of(first_, first_.ndim); }
  [[nodiscard]] std::int64_t size() const { return size_of(first_); }
  [[nodiscard]] const char* dtype() const { return name_of(request_.in.type); }

  /// Works on the whole array if `axis` is None, and else row by row. Returns the shape that is left without the axis.
  nb::tuple along(nb::handle axis);

  /// Works on segments, given as offsets or as a pair of begins and ends. Returns their number.
  std::int64_t segments(nb::handle offsets);

  /// An input with the shape of the first. Returns its dtype.
  const char* second(const char* argument, nb::handle array);

  void need_integers() const;
  void bounds(nb::handle low, nb::handle high);

  // Each checks `out` or, if that is None, makes an array; and returns it. The dtype "integers" stands for any, and
  // makes int64.
  nb::object output(const char* argument, nb::handle out, const nb::tuple& shape, const char* dtype);
  nb::object sums(nb::handle out, const nb::tuple& shape, nb::handle dtype);
  nb::object second_output(const char* argument, nb::handle out, const nb::tuple& shape, const char* dtype);

  void run(detail::Operation operation, std::int64_t k, bool descending);

  /// Finds a sum, an extreme or an extreme's index for each place in `shape`, and returns them. Only sums take `dtype`.
  nb::object reduce(detail::Operation operation, const nb::tuple& shape, nb::handle dtype, nb::handle out);

  /// For a call that counts its output. Returns that count: an int if it waits, and else an array on the device.
  nb::object run_counting(detail::Operation operation, bool wait);

 private:
  struct Array {
    Tensor tensor;
    detail::AnyArray erased;
  };

  [[noreturn]] void refuse(PyObject* exception, const char* argument, const std::string& problem) const;
  Array view(const char* argument, nb::handle array, bool written);
  Array integer_list(const char* argument, nb::handle array);
  nb::object place(const char* argument, nb::handle out, const nb::tuple& shape, const char* dtype,
                   detail::AnyArray* slot);

  std::string name_, first_argument_;
  nb::object first_array_;
  const Framework* framework_;
  Tensor first_;
  detail::Request request_;
  nb::object owners_[8];
  int owner_count_ = 0;
  std::pair<nb::object, nb::object> strided_outputs_[2];  // each with the copy that stands in for it
};

}  // namespace cask::python
