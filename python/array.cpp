#include "array.hpp"

#include <unordered_map>

namespace cask::python {

/// DLPack's table of C functions, major version 1, which saves a framework that has it a capsule for each array.
struct ExchangeTable {
  std::uint32_t major, minor;
  const ExchangeTable* older;
  void* unused[3];
  int (*view)(void* array, Tensor* tensor);
  int (*current_stream)(std::int32_t device_type, std::int32_t device, void** stream);
};

namespace {

using detail::ItemType;
constexpr std::int32_t on_cpu = 1, on_gpu = 2, managed = 13;

const ExchangeTable* table_of(nb::handle type) {
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api") == 0) return nullptr;
  const auto* table = static_cast<const ExchangeTable*>(PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
  while (table != nullptr && table->major != 1) table = table->older;
  return table != nullptr && table->view != nullptr ? table : nullptr;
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

std::optional<ItemType> type_of(const nb::dlpack::dtype& dtype) {
  using Code = nb::dlpack::dtype_code;
  const auto bytes = static_cast<std::uint8_t>(dtype.bits / 8);
  const auto code = static_cast<Code>(dtype.code);
  if (dtype.lanes != 1 || (dtype.bits != 8 && dtype.bits != 16 && dtype.bits != 32 && dtype.bits != 64)) return {};
  if (code == Code::Bool && bytes == 1) return ItemType{ItemType::boolean, bytes};
  if (code == Code::UInt) return ItemType{ItemType::unsigned_integer, bytes};
  if (code == Code::Int) return ItemType{ItemType::signed_integer, bytes};
  if (code == Code::Float && bytes > 1) return ItemType{ItemType::ieee_float, bytes};
  if (code == Code::Bfloat && bytes == 2) return ItemType{ItemType::brain_float, bytes};
  return {};
}

bool is_on_gpu(const Tensor& tensor) {
  return tensor.device.device_type == on_gpu || tensor.device.device_type == managed;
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

nb::tuple shape_of(const Tensor& tensor, int dimensions) {
  auto shape = nb::steal<nb::tuple>(PyTuple_New(dimensions));
  for (int i = 0; i < dimensions; ++i) PyTuple_SetItem(shape.ptr(), i, PyLong_FromLongLong(tensor.shape[i]));
  return shape;
}

const Framework* Framework::of(nb::handle array) {
  static auto& known = *new std::unordered_map<PyObject*, Framework>;  // guarded by the GIL
  const nb::handle type = array.type();
  if (const auto found = known.find(type.ptr()); found != known.end()) return &found->second;
  if (!nb::hasattr(array, "__dlpack__")) return nullptr;

  Framework framework;
  framework.adapter = nb::module_::import_("cask._frameworks").attr("adapter_for")(array).release();
  framework.empty_ = nb::getattr(framework.adapter, "empty").release();
  framework.empty_of_same_dtype_ = nb::getattr(framework.adapter, "empty_of_same_dtype").release();
  framework.must_wait = nb::cast<bool>(framework.adapter.attr("must_wait"));
  framework.sums_bytes_signed = nb::cast<bool>(framework.adapter.attr("sums_bytes_signed"));
  framework.table_ = framework.must_wait ? nullptr : table_of(type);
  return &known.emplace(type.inc_ref().ptr(), framework).first->second;
}

Tensor Framework::view(nb::handle array, nb::object* owner) const {
  Tensor tensor;
  if (table_ != nullptr) {
    if (table_->view(array.ptr(), &tensor) != 0) throw nb::python_error();
    *owner = nb::borrow(array);
    return tensor;
  }
  *owner = adapter.attr("export")(array);
  tensor.device.device_type = on_cpu;
  if (owner->is_none()) return tensor;
  // The capsule is not consumed, so it frees its tensor when it goes.
  const void* const exported = PyCapsule_GetPointer(owner->ptr(), "dltensor");
  if (exported == nullptr) throw nb::python_error();
  return *static_cast<const Tensor*>(exported);
}

nb::object Framework::make(nb::handle like, const nb::tuple& shape, const char* dtype, bool same_dtype) const {
  return same_dtype && !empty_of_same_dtype_.is_none() ? empty_of_same_dtype_(like, shape) : empty_(like, shape, dtype);
}

cudaStream_t Framework::current_stream(int device) const {
  void* stream = nullptr;
  if (table_ == nullptr) {
    stream = PyLong_AsVoidPtr(adapter.attr("current_stream")(device).ptr());
  } else if (table_->current_stream(on_gpu, device, &stream) != 0) {
    throw nb::python_error();
  }
  return static_cast<cudaStream_t>(stream);
}

}  // namespace cask::python
