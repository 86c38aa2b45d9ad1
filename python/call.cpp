#include "call.hpp"

namespace cask::python {
namespace {

using detail::AnySegments;
using detail::ItemType;

std::string text_of(nb::handle object) { return nb::str(object).c_str(); }

bool is_integer(ItemType type) { return !type.is_float() && type.kind != ItemType::boolean; }

/// Empty if there is a GPU.
std::string why_no_gpu() {
  int devices = 0;
  const cudaError_t status = detail::claim(cudaGetDeviceCount(&devices));
  if (status == cudaSuccess) return "";
  return std::string(". No GPU can be used: ") + cudaGetErrorString(status) + detail::cure_for(status);
}

/// Runs `work`, which returns a status, with `device` current.
template <class Work>
cudaError_t on_device(int device, const char* call, Work work) {
  int previous = 0;
  CASK_TRY(detail::report_cuda(detail::claim(cudaGetDevice(&previous)), call));
  if (previous == device) return work();
  CASK_TRY(detail::report_cuda(detail::claim(cudaSetDevice(device)), call));
  const cudaError_t status = work();
  detail::claim(cudaSetDevice(previous));
  return status;
}

}  // namespace

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  PyErr_SetString(status == cudaErrorInvalidValue       ? PyExc_ValueError
                  : status == cudaErrorMemoryAllocation ? PyExc_MemoryError
                                                        : PyExc_RuntimeError,
                  LastError());
  throw nb::python_error();
}

Call::Call(const char* name, const char* argument, nb::handle first)
    : name_(name), first_argument_(argument), first_array_(nb::borrow(first)), framework_(Framework::of(first)) {
  const Array array = view(argument, first, false);
  first_ = array.tensor;
  request_.in = array.erased;
  request_.n = size();
}

void Call::refuse(PyObject* exception, const char* argument, const std::string& problem) const {
  PyErr_Format(exception, "cask.%s: %s %s", name_.c_str(), argument, problem.c_str());
  throw nb::python_error();
}

Call::Array Call::view(const char* argument, nb::handle array, bool written) {
  const Framework* const framework = Framework::of(array);
  if (framework == nullptr) {
    refuse(PyExc_TypeError, argument,
           "is a " + text_of(array.type().attr("__name__")) + "; pass a PyTorch, CuPy or JAX array on a GPU" +
               why_no_gpu());
  }
  const bool is_first = owner_count_ == 0;
  nb::object& owner = owners_[owner_count_++];
  Tensor tensor = framework->view(array, &owner);
  if (!is_on_gpu(tensor)) refuse(PyExc_TypeError, argument, "is not on a GPU; move it to one" + why_no_gpu());
  if (!framework->adapter.is(framework_->adapter)) {
    refuse(PyExc_TypeError, argument,
           "belongs to another library than " + first_argument_ + "; convert it with from_dlpack");
  }
  if (!is_first && tensor.device.device_id != first_.device.device_id) {
    refuse(PyExc_ValueError, argument, "is on another GPU than " + first_argument_);
  }
  const std::optional<ItemType> type = type_of(tensor.dtype);
  if (!type) {
    refuse(PyExc_TypeError, argument,
           "has dtype " + text_of(array.attr("dtype")) + "; cask takes bool, integers, and floats of 16 to 64 bits");
  }
  if (!is_contiguous(tensor)) {
    const nb::object copy = framework->adapter.attr("contiguous")(array);
    tensor = framework->view(copy, &owner);
    if (written) strided_outputs_[strided_outputs_[0].first.is_valid() ? 1 : 0] = {nb::borrow(array), copy};
  }
  return {tensor, {static_cast<char*>(tensor.data) + tensor.byte_offset, *type}};
}

nb::tuple Call::along(nb::handle axis) {
  if (axis.is_none()) return {};
  const int last = first_.ndim - 1;
  int given = 0;
  if (!nb::try_cast(axis, given) || last < 0 || (given != -1 && given != last)) {
    refuse(PyExc_ValueError, "axis",
           "is " + text_of(axis) + "; it must be None or the last axis of " + first_argument_ + ", whose shape is " +
               text_of(shape()));
  }
  std::int64_t rows = 1;
  for (int i = 0; i < last; ++i) rows *= first_.shape[i];
  if (rows != 1) {
    request_.segments = {AnySegments::rows, {}, {}, first_.shape[last]};
    request_.num_segments = rows;
  }
  return shape_of(first_, last);
}

Call::Array Call::integer_list(const char* argument, nb::handle array) {
  const Array list = view(argument, array, false);
  if (!is_integer(list.erased.type))
    refuse(PyExc_TypeError, argument,
           std::string("has dtype ") + name_of(list.erased.type) + "; it must hold integers");
  if (list.tensor.ndim != 1) refuse(PyExc_ValueError, argument, "must have one dimension");
  return list;
}

std::int64_t Call::segments(nb::handle offsets) {
  if (first_.ndim != 1)
    refuse(PyExc_ValueError, first_argument_.c_str(),
           "must have one dimension; for rows, use axis=-1 in the plain call");
  std::int64_t count = 0;
  if (nb::isinstance<nb::tuple>(offsets) && nb::len(offsets) == 2) {
    const Array begins = integer_list("offsets[0]", offsets[0]), ends = integer_list("offsets[1]", offsets[1]);
    count = size_of(begins.tensor);
    if (size_of(ends.tensor) != count) refuse(PyExc_ValueError, "offsets", "must have as many ends as begins");
    request_.segments = {AnySegments::ranges, begins.erased, ends.erased, 0, size()};
  } else {
    const Array list = integer_list("offsets", offsets);
    count = size_of(list.tensor) - 1;
    if (count < 0) refuse(PyExc_ValueError, "offsets", "is empty; it needs one item more than there are segments");
    request_.segments = {AnySegments::offsets, list.erased, {}, 0, size()};
  }
  // An empty array may have no address, and all its segments are empty.
  if (size() == 0) request_.segments = {AnySegments::rows};
  request_.num_segments = count;
  return count;
}

const char* Call::second(const char* argument, nb::handle array) {
  const Array other = view(argument, array, false);
  if (!std::equal(first_.shape, first_.shape + first_.ndim, other.tensor.shape,
                  other.tensor.shape + other.tensor.ndim)) {
    refuse(PyExc_ValueError, argument,
           "has shape " + text_of(shape_of(other.tensor, other.tensor.ndim)) + ", but " + first_argument_ + " has " +
               text_of(shape()));
  }
  request_.second = other.erased;
  return name_of(other.erased.type);
}

void Call::need_integers() const {
  if (request_.in.type.is_float())
    refuse(PyExc_TypeError, first_argument_.c_str(), std::string("has dtype ") + dtype() + "; it must hold integers");
}

void Call::bounds(nb::handle low, nb::handle high) {
  for (const auto& [given, bound] : {std::pair{low, &request_.low}, {high, &request_.high}}) {
    std::int64_t whole = 0;
    if (!nb::try_cast(given, bound->real)) refuse(PyExc_TypeError, "range", "must be two numbers");
    bound->type = {ItemType::ieee_float, 8};
    const nb::object integer = nb::steal(PyNumber_Index(given.ptr()));
    if (!integer.is_valid()) {
      PyErr_Clear();
    } else if (nb::try_cast(integer, bound->integer)) {
      bound->type.kind = ItemType::unsigned_integer;
    } else if (nb::try_cast(integer, whole)) {
      *bound = {{ItemType::signed_integer, 8}, static_cast<std::uint64_t>(whole), bound->real};
    }
  }
}

nb::object Call::place(const char* argument, nb::handle out, const nb::tuple& shape, const char* dtype,
                       detail::AnyArray* slot) {
  const bool integers = std::strcmp(dtype, "integers") == 0;
  if (out.is_none()) {
    nb::object made =
        framework_->make(first_array_, shape, integers ? "int64" : dtype, std::strcmp(dtype, this->dtype()) == 0);
    *slot = view(argument, made, true).erased;
    return made;
  }
  const Array given = view(argument, out, true);
  const ItemType type = given.erased.type;
  if (!nb::cast<bool>(framework_->adapter.attr("is_writable")(out)))
    refuse(PyExc_TypeError, argument, "cannot be written; leave it out");
  if (integers ? !is_integer(type) : *dtype != '\0' && std::strcmp(name_of(type), dtype) != 0) {
    refuse(PyExc_TypeError, argument, std::string("has dtype ") + name_of(type) + "; it must hold " + dtype);
  }
  const nb::tuple found = shape_of(given.tensor, given.tensor.ndim);
  if (!found.equal(shape))
    refuse(PyExc_ValueError, argument, "has shape " + text_of(found) + "; it must have " + text_of(shape));
  *slot = given.erased;
  return nb::borrow(out);
}

nb::object Call::output(const char* argument, nb::handle out, const nb::tuple& shape, const char* dtype) {
  return place(argument, out, shape, dtype, &request_.out);
}

nb::object Call::second_output(const char* argument, nb::handle out, const nb::tuple& shape, const char* dtype) {
  return place(argument, out, shape, dtype, &request_.second_out);
}

nb::object Call::sums(nb::handle out, const nb::tuple& shape, nb::handle dtype) {
  const ItemType in = request_.in.type;
  std::string wanted;  // empty for whatever `out` has
  if (!dtype.is_none()) {
    wanted = text_of(framework_->adapter.attr("dtype_name")(dtype));
    if (wanted.empty())
      refuse(PyExc_TypeError, "dtype", "is " + text_of(dtype) + ", which names no type that cask takes");
  } else if (out.is_none()) {
    const bool is_unsigned = in.kind == ItemType::unsigned_integer && (in.bytes > 1 || !framework_->sums_bytes_signed);
    wanted = in.is_float() ? name_of(in) : is_unsigned ? "uint64" : "int64";
  }
  nb::object result = output("out", out, shape, wanted.c_str());
  const ItemType to = request_.out.type;
  if (in.is_float() ? !to.is_float() : !is_integer(to)) {
    refuse(PyExc_TypeError, dtype.is_none() ? "out" : "dtype",
           std::string("is ") + name_of(to) + ", but " + name_of(in) + " sums only to " +
               (in.is_float() ? "floats" : "integers"));
  }
  return result;
}

void Call::run(detail::Operation operation, std::int64_t k, bool descending) {
  request_.operation = operation;
  request_.k = k;
  request_.order = descending ? cask::descending : cask::ascending;
  request_.options = framework_->current_stream(first_.device.device_id);
  cudaError_t status = cudaSuccess;
  {
    const nb::gil_scoped_release unlocked;
    status = on_device(first_.device.device_id, name_.c_str(), [&] {
      CASK_TRY(detail::run_compiled(request_));
      if (!framework_->must_wait) return cudaSuccess;
      return detail::report_cuda(detail::claim(cudaStreamSynchronize(request_.options.stream())), name_.c_str());
    });
  }
  check(status);
  for (const auto& [out, copy] : strided_outputs_) {
    if (out.is_valid()) out[nb::ellipsis()] = copy;
  }
}

nb::object Call::reduce(detail::Operation operation, const nb::tuple& shape, nb::handle dtype, nb::handle out) {
  using detail::Operation;
  const bool finds_index = operation == Operation::arg_min || operation == Operation::arg_max;
  nb::object result = operation == Operation::sum ? sums(out, shape, dtype)
                      : finds_index               ? second_output("out", out, shape, "integers")
                                                  : output("out", out, shape, this->dtype());
  run(operation, 0, false);
  return result;
}

nb::object Call::run_counting(detail::Operation operation, bool wait) {
  if (!wait) {
    nb::object count = place("count", nb::none(), {}, "integers", &request_.out_count);
    run(operation, 0, false);
    return count;
  }
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  detail::claim(cudaStreamIsCapturing(framework_->current_stream(first_.device.device_id), &capture));
  if (capture != cudaStreamCaptureStatusNone)
    refuse(PyExc_RuntimeError, "wait", "must be False while a graph is captured");

  const HostResult<std::int64_t> count;
  request_.out_count = {nullptr, {ItemType::signed_integer, 8}, &state_of(count)};
  run(operation, 0, false);
  cudaError_t status = cudaSuccess;
  {
    const nb::gil_scoped_release unlocked;
    status = count.wait();
  }
  check(status);
  return nb::int_(count.value());
}

}  // namespace cask::python
