#include "array.hpp"

#include <algorithm>
#include <unordered_map>

#include "work.hpp"

namespace cask::python {

namespace {

using detail::ItemType;

const DLPackExchangeAPI* table_of(nb::handle type) {
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api") == 0) return nullptr;
  const auto* header =
      static_cast<const DLPackExchangeAPIHeader*>(PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
  while (header != nullptr && header->version.major != DLPACK_MAJOR_VERSION) header = header->prev_api;
  const auto* const table = reinterpret_cast<const DLPackExchangeAPI*>(header);
  return table != nullptr && table->dltensor_from_py_object_no_sync != nullptr ? table : nullptr;
}

Tensor tensor_of(Placeholder& array) {
  Tensor tensor{};
  tensor.data = placeholder_address(array.number);
  tensor.device = {kDLCUDA, 0};
  tensor.ndim = static_cast<int>(array.shape.size());
  tensor.shape = array.shape.data();
  for (const std::uint8_t code : {kDLBool, kDLUInt, kDLInt, kDLFloat, kDLBfloat}) {
    for (const std::uint8_t bits : {8, 16, 32, 64}) {
      const std::optional<ItemType> type = type_of({code, bits, 1});
      if (type && array.dtype == name_of(*type)) tensor.dtype = {code, bits, 1};
    }
  }
  return tensor;
}

}  // namespace

const char* name_of(ItemType type) {
  static const char* const names[][4] = {{"bool"},
                                         {"uint8", "uint16", "uint32", "uint64"},
                                         {"int8", "int16", "int32", "int64"},
                                         {"", "float16", "float32", "float64"},
                                         {"", "bfloat16"}};
  return names[type.kind][__builtin_ctz(type.bytes)];
}

std::optional<ItemType> type_of(const DLDataType& dtype) {
  const auto bytes = static_cast<std::uint8_t>(dtype.bits / 8);
  if (dtype.lanes != 1 || (dtype.bits != 8 && dtype.bits != 16 && dtype.bits != 32 && dtype.bits != 64)) return {};
  if (dtype.code == kDLBool && bytes == 1) return ItemType{ItemType::boolean, bytes};
  if (dtype.code == kDLUInt) return ItemType{ItemType::unsigned_integer, bytes};
  if (dtype.code == kDLInt) return ItemType{ItemType::signed_integer, bytes};
  if (dtype.code == kDLFloat && bytes > 1) return ItemType{ItemType::ieee_float, bytes};
  if (dtype.code == kDLBfloat && bytes == 2) return ItemType{ItemType::brain_float, bytes};
  return {};
}

bool is_on_gpu(const Tensor& tensor) {
  return tensor.device.device_type == kDLCUDA || tensor.device.device_type == kDLCUDAManaged;
}

std::int64_t size_of(const Tensor& tensor) {
  std::int64_t size = 1;
  for (int i = 0; i < tensor.ndim; ++i) size *= tensor.shape[i];
  return size;
}

bool is_contiguous(const Tensor& tensor) {
  if (tensor.strides == nullptr || size_of(tensor) == 0) return true;
  std::int64_t stride = 1;
  for (int i = tensor.ndim - 1; i >= 0; stride *= tensor.shape[i--]) {
    if (tensor.shape[i] != 1 && tensor.strides[i] != stride) return false;
  }
  return true;
}

std::int64_t row_stride_of(const Tensor& tensor, int first_of_row) {
  std::int64_t width = 1, row_stride = 0, rows = 1;
  for (int i = tensor.ndim - 1; i >= first_of_row; width *= tensor.shape[i--]) {
    if (tensor.shape[i] != 1 && tensor.strides[i] != width) return 0;
  }
  for (int i = first_of_row - 1; i >= 0; rows *= tensor.shape[i--]) {
    if (tensor.shape[i] == 1) continue;
    // CuPy divides a negative stride by the item's size as an unsigned number, which makes it huge.
    if (tensor.strides[i] > INT64_MAX / 8 / tensor.shape[i]) return 0;
    if (rows == 1) row_stride = tensor.strides[i];
    if (tensor.strides[i] != rows * row_stride) return 0;
  }
  return width > 1 && row_stride >= width ? row_stride : 0;
}

bool repeats_items(const Tensor& tensor) {
  if (tensor.strides == nullptr || size_of(tensor) == 0) return false;
  for (int i = 0; i < tensor.ndim; ++i) {
    if (tensor.shape[i] > 1 && tensor.strides[i] == 0) return true;
  }
  return false;
}

detail::Dimensions shape_of(const Tensor& tensor) { return {tensor.shape, tensor.shape + tensor.ndim}; }

bool has_shape(const Tensor& tensor, const detail::Dimensions& shape) {
  return std::equal(shape.begin(), shape.end(), tensor.shape, tensor.shape + tensor.ndim);
}

nb::tuple as_tuple(const detail::Dimensions& shape) {
  const auto size = static_cast<Py_ssize_t>(shape.size());
  auto tuple = nb::steal<nb::tuple>(PyTuple_New(size));
  for (Py_ssize_t i = 0; i < size; ++i) PyTuple_SetItem(tuple.ptr(), i, PyLong_FromLongLong(shape[i]));
  return tuple;
}

const Framework* Framework::of(nb::handle array) {
  static auto& known = *new std::unordered_map<PyObject*, Framework>;  // guarded by the GIL
  const nb::handle type = array.type();
  if (const auto found = known.find(type.ptr()); found != known.end()) return &found->second;
  Framework framework;
  framework.has_placeholders_ = nb::isinstance<Placeholder>(array);
  if (!framework.has_placeholders_ && !nb::hasattr(array, "__dlpack__")) return nullptr;
  framework.adapter = nb::module_::import_("cask._frameworks").attr("adapter_for")(array).release();
  framework.empty_ = nb::getattr(framework.adapter, "empty").release();
  framework.empty_of_same_dtype_ = nb::getattr(framework.adapter, "empty_of_same_dtype").release();
  framework.is_negated_ = nb::getattr(framework.adapter, "is_negated").release();
  framework.mark_written_ = nb::getattr(framework.adapter, "mark_written").release();
  framework.why_unwritable = nb::getattr(framework.adapter, "why_unwritable").release();
  framework.must_wait = nb::cast<bool>(framework.adapter.attr("must_wait"));
  framework.sums_bytes_signed = nb::cast<bool>(framework.adapter.attr("sums_bytes_signed"));
  framework.knows_graphs = nb::cast<bool>(framework.adapter.attr("knows_graphs"));
  framework.table_ = framework.must_wait ? nullptr : table_of(type);
  return &known.emplace(type.inc_ref().ptr(), framework).first->second;
}

Tensor Framework::view(nb::handle array, nb::object* owner) const {
  if (has_placeholders_) {
    *owner = nb::borrow(array);
    return tensor_of(nb::cast<Placeholder&>(array));
  }
  Tensor tensor{};
  if (table_ != nullptr) {
    if (table_->dltensor_from_py_object_no_sync(array.ptr(), &tensor) != 0) throw nb::python_error();
    *owner = nb::borrow(array);
    return tensor;
  }
  *owner = adapter.attr("export")(array);
  tensor.device.device_type = kDLCPU;
  if (owner->is_none()) return tensor;
  // The capsule is not consumed, so it frees its tensor when it goes.
  const void* const exported = PyCapsule_GetPointer(owner->ptr(), "dltensor");
  if (exported == nullptr) throw nb::python_error();
  return *static_cast<const Tensor*>(exported);
}

nb::object Framework::make(nb::handle like, const nb::tuple& shape, const char* dtype, bool same_dtype) const {
  return same_dtype && !empty_of_same_dtype_.is_none() ? empty_of_same_dtype_(like, shape) : empty_(like, shape, dtype);
}

bool Framework::is_lazy(nb::handle array, const Tensor& tensor) const {
  // PyTorch's zero tensors have items but no memory.
  if (tensor.data == nullptr && size_of(tensor) != 0) return true;
  return !is_negated_.is_none() && is_negated_(array).ptr() == Py_True;
}

void Framework::mark_written(nb::handle array) const {
  if (!mark_written_.is_none()) mark_written_(array);
}

cudaStream_t Framework::current_stream(int device) const {
  void* stream = nullptr;
  if (table_ == nullptr) {
    stream = PyLong_AsVoidPtr(adapter.attr("current_stream")(device).ptr());
  } else if (table_->current_work_stream(kDLCUDA, device, &stream) != 0) {
    throw nb::python_error();
  }
  return static_cast<cudaStream_t>(stream);
}

}  // namespace cask::python
