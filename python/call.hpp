// One Python call from start to finish. It goes through its schema, checks each argument by the name that the Python
// function has for it, makes the outputs, and ends as a request to the compiled library.
#pragma once

#include "array.hpp"
#include "binding.hpp"
#include "scratch.hpp"
#include "work.hpp"

namespace cask::python {

/// Raises the exception that suits `status`, with LastError().
void check(cudaError_t status);

/// What turns the rows of the first argument into items. Each may be None.
struct RowChoice {
  nb::handle gather, weights;
};

class Call {
 public:
  /// Takes all but the outputs. The first argument decides the framework, the device and the stream. The call works on
  /// the whole array if `axis` is None, and else row by row. A call that expands takes the size of its output last.
  /// Sliced rows are read where they lie, unless the call `has_out`, which may overlap them.
  Call(const Binding& binding, const nb::tuple& arguments, nb::handle axis, const RowChoice& choice, bool has_out);

  /// Returns the output, or a tuple of them. Only sums take `dtype`. A call that counts what it keeps cuts its outputs
  /// to that count if it may `wait`, and else returns the count after them, on the device.
  nb::object run(nb::handle out, nb::handle dtype, bool wait, bool invariant);

  /// For placeholders: returns the outputs, as `run` does without a wait, and the plan of the work.
  nb::tuple plan(nb::handle dtype, bool invariant);

 private:
  static constexpr int most_arrays = detail::Schema::most_parameters + 3;  // ranges are two, and a matrix three

  struct Array {
    Tensor tensor;
    detail::AnyArray erased;
  };

  /// The memory of an argument, or of the copy that stands in for it.
  struct Region {
    const char* argument = nullptr;
    std::uintptr_t begin = 0, end = 0;
  };

  struct Output {
    const char* argument = nullptr;
    int place = 0;  // in the schema
    bool is_given = false;
    nb::object array;             // the caller's, or the one that cask made
    nb::object copy;              // what the kernels write, if they cannot write the caller's array itself
    const void* start = nullptr;  // of the caller's array
  };

  [[nodiscard]] const char* name() const { return binding_.function.c_str(); }
  [[nodiscard]] const char* first_name() const { return binding_.names[0].c_str(); }
  [[nodiscard]] const detail::Schema& schema() const { return *entry_->schema; }

  [[noreturn]] void refuse(PyObject* exception, const char* argument, const std::string& problem) const;
  [[noreturn]] void refuse_dtype(const char* argument, detail::ItemType found, const char* wanted) const;

  /// Checks an array's library, device and dtype.
  Array view(const char* argument, nb::handle array);

  /// If `*seen` is strided or lazy, points it at a plain copy of `array`, and returns that.
  nb::object make_plain(nb::handle array, Array* seen);

  /// The distance between the rows of the first argument, if it is not contiguous and the call can read it so; else 0.
  [[nodiscard]] std::int64_t usable_stride(nb::handle axis) const;

  /// `axis` counted from 0, if the call can work along it.
  [[nodiscard]] int checked_axis(nb::handle axis) const;

  Array input(const char* argument, nb::handle array);
  Array integer_list(const char* argument, nb::handle array);

  /// Checks an input that the second count counts.
  void second_items(int place, const char* argument, const Array& array);

  void require_list(const char* argument, const Array& array) const;
  void require_shape_of(const char* other, const detail::Dimensions& shape, const char* argument,
                        const Array& array) const;
  void require_one_each(const char* argument, const Array& array, const detail::Dimensions& rows) const;

  const Region& add_region(const char* argument, const Array& array);
  void refuse_overlaps(const Region& written) const;

  /// Nothing for a whole array, nor for a single row, which the call for whole arrays serves sooner.
  std::optional<detail::AnySegments> rows_along(nb::handle axis);

  /// Takes the first axis as the items, where the call has no `axis`.
  void choose_rows(const RowChoice& choice);

  // The first of these passes an argument to the one for its role.
  detail::AnyValue value_of(const detail::Parameter& parameter, const char* argument, nb::handle given);
  detail::AnyArray items(const detail::Parameter& parameter, const char* argument, nb::handle array);
  detail::AnySegments segments(nb::handle offsets);
  std::int64_t integer(const detail::Parameter& parameter, const char* argument, nb::handle given) const;
  detail::Setting setting(const char* argument, nb::handle given);
  detail::AnyNumber number(const char* argument, nb::handle given) const;

  void place_outputs(nb::handle out, nb::handle dtype);
  void place_count();
  void place_sums(Output* output, nb::handle out, const detail::Inferred& inferred, nb::handle dtype);
  void make(Output* output, const detail::Dimensions& shape, const char* dtype);

  /// Checks the caller's array. `dtype` is null if several will do.
  void accept(Output* output, nb::handle out, const detail::Dimensions& shape, const char* dtype);

  /// Needs the call's device to be current, and not the GIL.
  [[nodiscard]] cudaError_t enqueue() const;

  /// Enqueues a call that counts, and waits for its count.
  std::int64_t enqueue_and_count();

  /// Brings the results to the caller's arrays, and tells their library of the write.
  void deliver() const;
  nb::object results();

  const Binding& binding_;
  const Entry* entry_;
  nb::handle first_array_;
  const Framework* framework_ = nullptr;
  Array first_{};
  std::optional<detail::AnyMatrix> matrix_;
  detail::CallShapes shapes_;
  detail::ByPlace<detail::ItemType> dtypes_{};
  std::int64_t row_stride_ = 0;
  Work work_;
  detail::Request& request_ = work_.request;
  LibraryScratch scratch_;
  std::array<nb::object, most_arrays> owners_;
  std::array<Region, most_arrays> regions_;
  detail::ByPlace<Output> outputs_;
  int owner_count_ = 0, region_count_ = 0, output_count_ = 0;
};

}  // namespace cask::python
