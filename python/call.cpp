#include "call.hpp"

#include "device.hpp"

namespace cask::python {
namespace {

using detail::AnySegments;
using detail::Items;
using detail::ItemType;
using detail::Length;
using detail::Parameter;
using detail::Role;

std::string text_of(nb::handle object) { return nb::str(object).c_str(); }

bool is_integer(ItemType type) { return !type.is_float() && type.kind != ItemType::boolean; }

bool is_pair(nb::handle object) { return nb::isinstance<nb::tuple>(object) && nb::len(object) == 2; }

/// Empty if there is a GPU.
std::string why_no_gpu() {
  int devices = 0;
  const cudaError_t status = detail::claim(cudaGetDeviceCount(&devices));
  if (status == cudaSuccess) return "";
  return std::string(". No GPU can be used: ") + cudaGetErrorString(status) + detail::cure_for(status);
}

void* start_of(const Tensor& tensor) { return static_cast<char*>(tensor.data) + tensor.byte_offset; }

}  // namespace

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  PyErr_SetString(status == cudaErrorInvalidValue       ? PyExc_ValueError
                  : status == cudaErrorMemoryAllocation ? PyExc_MemoryError
                                                        : PyExc_RuntimeError,
                  LastError());
  throw nb::python_error();
}

Call::Call(const Binding& binding, const nb::tuple& arguments, nb::handle axis, const RowChoice& choice, bool has_out)
    : binding_(binding), entry_(&binding.whole) {
  if (arguments.size() != binding.names.size()) throw nb::type_error("cask: a binding needs an argument for each name");
  const bool expands = binding.whole.schema != nullptr && binding.whole.schema->expands();
  first_array_ = arguments[0];
  if (expands && is_pair(first_array_)) first_array_ = first_array_[0];
  framework_ = Framework::of(first_array_);
  first_ = view(first_name(), first_array_);
  if (!has_out) row_stride_ = usable_stride(axis);
  if (row_stride_ == 0) make_plain(first_array_, &first_);
  add_region(first_name(), first_);
  shapes_.items = {
      expands ? integer(detail::declare::integer("", 0), binding.names.back().c_str(), arguments[arguments.size() - 1])
              : size_of(first_.tensor)};
  const std::optional<AnySegments> rows = rows_along(axis);
  if (rows && binding.by_rows) entry_ = &*binding.by_rows;

  if (entry_->schema == nullptr) refuse(PyExc_ValueError, "axis", "is None; this call works row by row");
  if (!rows && entry_->run_on_matrix != nullptr) choose_rows(choice);
  request_.schema = entry_->schema;
  std::size_t next = 0;
  for (int place = 0; place < schema().size; ++place) {
    const Parameter& parameter = schema().parameters[place];
    if (parameter.role == Role::count) {
      std::int64_t n = detail::size_of(parameter.length == Length::items ? shapes_.items : shapes_.other);
      if (rows && rows->form == AnySegments::strided_rows)
        n = (n / rows->row_length - 1) * row_stride_ + rows->row_length;
      request_.values[place] = Count(n);
    } else if (parameter.role == Role::segments && rows) {
      request_.values[place] = *rows;
    } else if (parameter.role != Role::output) {
      request_.values[place] = value_of(parameter, binding.names[next].c_str(), arguments[next]);
      ++next;
    }
  }
  if (matrix_) request_.values[0] = *matrix_;
  work_.run = matrix_ ? entry_->run_on_matrix : entry_->run;
}

std::int64_t Call::usable_stride(nb::handle axis) const {
  const Tensor& tensor = first_.tensor;
  if (is_contiguous(tensor) || framework_->is_lazy(first_array_, tensor)) return 0;
  if (axis.is_none()) return binding_.whole.run_on_matrix != nullptr ? row_stride_of(tensor, 1) : 0;
  if (!binding_.by_rows) return 0;
  const int along = checked_axis(axis);
  if (along != tensor.ndim - 1) return row_stride_of(tensor, along + 1);  // of a Matrix
  const detail::Schema& rows = *binding_.by_rows->schema;
  return rows.parameters[rows.place_of(Role::segments)].takes_stride ? row_stride_of(tensor, along) : 0;
}

int Call::checked_axis(nb::handle axis) const {
  const int axes = first_.tensor.ndim;
  const bool takes_any = binding_.by_rows && binding_.by_rows->run_on_matrix != nullptr;
  int given = 0;
  if (!binding_.by_rows || !nb::try_cast(axis, given) || given < -axes || given >= axes ||
      (!takes_any && given != -1 && given != axes - 1)) {
    refuse(PyExc_ValueError, "axis",
           "is " + text_of(axis) + "; it must be None or " + (takes_any ? "an" : "the last") + " axis of " +
               first_name() + ", whose shape is " + text_of(as_tuple(shape_of(first_.tensor))));
  }
  return (given + axes) % axes;
}

detail::AnyValue Call::value_of(const Parameter& parameter, const char* argument, nb::handle given) {
  switch (parameter.role) {
    case Role::input: return items(parameter, argument, given);
    case Role::segments: return segments(given);
    case Role::integer: return shapes_.integer = integer(parameter, argument, given);
    case Role::bound: return number(argument, given);
    case Role::setting: return setting(argument, given);
    default: break;
  }
  const Order order = nb::bool_(given) ? descending : ascending;  // since no call here has a functor
  return binding_.is_unsorted ? order.unsorted() : order;
}

void Call::refuse(PyObject* exception, const char* argument, const std::string& problem) const {
  PyErr_Format(exception, "cask.%s: %s %s", name(), argument, problem.c_str());
  throw nb::python_error();
}

Call::Array Call::view(const char* argument, nb::handle array) {
  const Framework* const framework = Framework::of(array);
  if (framework == nullptr) {
    refuse(PyExc_TypeError, argument,
           "is a " + text_of(array.type().attr("__name__")) + "; pass a PyTorch, CuPy or JAX array on a GPU" +
               why_no_gpu());
  }
  const bool is_first = owner_count_ == 0;
  const Tensor tensor = framework->view(array, &owners_.at(owner_count_++));
  if (!is_on_gpu(tensor)) refuse(PyExc_TypeError, argument, "is not on a GPU; move it to one" + why_no_gpu());
  if (!framework->adapter.is(framework_->adapter)) {
    refuse(PyExc_TypeError, argument,
           "belongs to another library than " + std::string(first_name()) + "; convert it with from_dlpack");
  }
  if (!is_first && tensor.device.device_id != first_.tensor.device.device_id) {
    refuse(PyExc_ValueError, argument, "is on another GPU than " + std::string(first_name()));
  }
  const std::optional<ItemType> type = type_of(tensor.dtype);
  if (!type) {
    refuse(PyExc_TypeError, argument,
           "has dtype " + text_of(array.attr("dtype")) + "; cask takes bool, integers, and floats of 16 to 64 bits");
  }
  return {tensor, {start_of(tensor), *type}};
}

nb::object Call::make_plain(nb::handle array, Array* seen) {
  if (is_contiguous(seen->tensor) && !framework_->is_lazy(array, seen->tensor)) return {};
  nb::object copy = framework_->adapter.attr("plain_copy")(array);
  seen->tensor = framework_->view(copy, &owners_[owner_count_ - 1]);
  seen->erased.data = start_of(seen->tensor);
  return copy;
}

Call::Array Call::input(const char* argument, nb::handle array) {
  Array seen = view(argument, array);
  make_plain(array, &seen);
  add_region(argument, seen);
  return seen;
}

const Call::Region& Call::add_region(const char* argument, const Array& array) {
  Region& region = regions_.at(region_count_++);
  region.argument = argument;
  region.begin = reinterpret_cast<std::uintptr_t>(array.erased.data);
  region.end = region.begin + size_of(array.tensor) * array.erased.type.bytes;
  return region;
}

// The library gets pointers, so where a length depends on the data it knows only an array's first item. That is enough
// for it to judge arrays that start together, which some calls allow. All other overlaps are found here.
void Call::refuse_overlaps(const Region& written) const {
  for (int i = 0; i < region_count_; ++i) {
    const Region& other = regions_[i];
    if (other.begin != written.begin && std::max(other.begin, written.begin) < std::min(other.end, written.end)) {
      refuse(PyExc_ValueError, written.argument, std::string("overlaps ") + other.argument + "; pass separate arrays");
    }
  }
}

std::optional<AnySegments> Call::rows_along(nb::handle axis) {
  if (axis.is_none()) return {};
  const detail::Dimensions shape = shape_of(first_.tensor);
  const auto along = shape.begin() + checked_axis(axis);
  shapes_.segments.assign(shape.begin(), along);
  shapes_.items.assign(shape.begin(), along + 1);
  shapes_.row.assign(along + 1, shape.end());
  const std::int64_t rows = detail::size_of(shapes_.segments), width = detail::size_of(shapes_.row);
  if (width != 1) matrix_ = {first_.erased, width, std::max(width, row_stride_)};
  if (width == 1 && row_stride_ != 0)
    return AnySegments{AnySegments::strided_rows, rows, {}, {}, *along, detail::largest_index, row_stride_};
  if (rows == 1 && width == 1 && binding_.whole.schema != nullptr) return {};
  return AnySegments{AnySegments::rows, rows, {}, {}, *along};
}

void Call::choose_rows(const RowChoice& choice) {
  const detail::Dimensions shape = shape_of(first_.tensor);
  if (shape.empty()) refuse(PyExc_ValueError, first_name(), "must have at least one dimension");
  shapes_.items = {shape[0]};
  shapes_.row.assign(shape.begin() + 1, shape.end());
  const std::int64_t width = detail::size_of(shapes_.row);
  if (width == 1 && choice.gather.is_none() && choice.weights.is_none()) return;
  detail::AnyMatrix& matrix = matrix_.emplace(detail::AnyMatrix{first_.erased, width, std::max(width, row_stride_)});
  if (!choice.gather.is_none()) {
    const Array ids = integer_list("gather", choice.gather);
    matrix.ids = ids.erased;
    matrix.num_rows = shape[0];
    shapes_.items = shape_of(ids.tensor);
  }
  if (choice.weights.is_none()) return;
  const Array weights = input("weights", choice.weights);
  const ItemType type = first_.erased.type;
  require_one_each("weights", weights, shapes_.items);
  if (!type.takes_weight(weights.erased.type))
    refuse_dtype("weights", weights.erased.type, type.is_float() ? "floats" : name_of(type));
  matrix.weights = weights.erased;
}

detail::AnyArray Call::items(const Parameter& parameter, const char* argument, nb::handle array) {
  const bool is_first = &parameter == schema().begin();
  const Array seen = is_first ? first_ : input(argument, array);
  if (parameter.length == Length::each_segment) {
    if (!is_first) require_one_each(argument, seen, shapes_.segments);
  } else if (parameter.length == Length::bins || parameter.length == Length::bins_and_total) {
    require_list(argument, seen);
  } else if (parameter.length == Length::other_items) {
    second_items(static_cast<int>(&parameter - schema().begin()), argument, seen);
  } else if (!is_first && entry_->run_on_matrix != nullptr) {
    require_one_each(argument, seen, shapes_.items);
  } else if (!is_first) {
    require_shape_of(first_name(), shape_of(first_.tensor), argument, seen);
  }
  if (parameter.items == Items::integers && seen.erased.type.is_float())
    refuse_dtype(argument, seen.erased.type, "integers");
  if (parameter.items == Items::reals && !seen.erased.type.is_float())
    refuse_dtype(argument, seen.erased.type, "floats");
  if (parameter.items == Items::seeds && (seen.erased.type.is_float() || seen.erased.type.bytes < 4))
    refuse_dtype(argument, seen.erased.type, "integers of 32 or 64 bits");
  dtypes_[&parameter - schema().begin()] = seen.erased.type;
  return seen.erased;
}

void Call::second_items(int place, const char* argument, const Array& array) {
  const int twin = schema().twin_of(place);
  require_list(first_name(), first_);
  if (twin == 0) {
    if (schema().place_of("needles") != place) require_list(argument, array);
    shapes_.other = shape_of(array.tensor);
  } else {
    require_shape_of(schema().parameters[place - twin].name, shapes_.other, argument, array);
  }
  if (!(array.erased.type == dtypes_[twin]))
    refuse_dtype(argument, array.erased.type,
                 (name_of(dtypes_[twin]) + (", as " + binding_.names[twin]) + " does").c_str());
}

void Call::require_list(const char* argument, const Array& array) const {
  if (array.tensor.ndim != 1) refuse(PyExc_ValueError, argument, "must have one dimension");
}

void Call::require_shape_of(const char* other, const detail::Dimensions& shape, const char* argument,
                            const Array& array) const {
  if (has_shape(array.tensor, shape)) return;
  refuse(
      PyExc_ValueError, argument,
      "has shape " + text_of(as_tuple(shape_of(array.tensor))) + ", but " + other + " has " + text_of(as_tuple(shape)));
}

void Call::require_one_each(const char* argument, const Array& array, const detail::Dimensions& rows) const {
  if (has_shape(array.tensor, rows)) return;
  refuse(PyExc_ValueError, argument,
         "has shape " + text_of(as_tuple(shape_of(array.tensor))) + "; with one item for each row it must have " +
             text_of(as_tuple(rows)));
}

detail::Setting Call::setting(const char* argument, nb::handle given) {
  if (Framework::of(given) == nullptr) return {number(argument, given).real};
  const Array seen = input(argument, given);
  const ItemType type = seen.erased.type;
  require_one_each(argument, seen, shapes_.segments);
  if (type.bytes < 4 || type.kind == ItemType::unsigned_integer)
    refuse_dtype(argument, type, "floats or signed integers of 32 or 64 bits");
  return {0, seen.erased.data, type.bytes, !type.is_float()};
}

Call::Array Call::integer_list(const char* argument, nb::handle array) {
  const Array list = input(argument, array);
  if (!is_integer(list.erased.type)) refuse_dtype(argument, list.erased.type, "integers");
  require_list(argument, list);
  return list;
}

AnySegments Call::segments(nb::handle offsets) {
  if (first_.tensor.ndim != 1 && !schema().expands() && entry_->run_on_matrix == nullptr)
    refuse(PyExc_ValueError, first_name(), "must have one dimension; for rows, use axis=-1 in the plain call");
  const std::int64_t size = shapes_.items[0];
  AnySegments found;
  if (is_pair(offsets)) {
    const Array begins = integer_list("offsets[0]", offsets[0]), ends = integer_list("offsets[1]", offsets[1]);
    const std::int64_t count = size_of(begins.tensor);
    if (size_of(ends.tensor) != count) refuse(PyExc_ValueError, "offsets", "must have as many ends as begins");
    found = {AnySegments::ranges, count, begins.erased, ends.erased, 0, size};
  } else {
    const Array list = integer_list("offsets", offsets);
    const std::int64_t count = size_of(list.tensor) - 1;
    if (count < 0) refuse(PyExc_ValueError, "offsets", "is empty; it needs one item more than there are segments");
    found = {AnySegments::offsets, count, list.erased, {}, 0, size};
  }
  shapes_.segments = {extent_of(found.count).capacity};
  if (schema().parameters[0].length == Length::each_segment) require_one_each(first_name(), first_, shapes_.segments);
  // An empty array may have no address, and all its segments are empty.
  return size == 0 ? AnySegments{AnySegments::rows, found.count} : found;
}

// The library would refuse these too, but only after outputs of that size were made.
std::int64_t Call::integer(const Parameter& parameter, const char* argument, nb::handle given) const {
  const nb::object whole = nb::steal(PyNumber_Index(given.ptr()));
  if (!whole.is_valid()) {
    PyErr_Clear();
    refuse(PyExc_TypeError, argument, std::string("is ") + nb::repr(given).c_str() + "; it must be an integer");
  }
  std::int64_t value = 0;
  if (!nb::try_cast(whole, value) || value < parameter.least || value > parameter.most) {
    refuse(PyExc_ValueError, argument,
           "is " + text_of(whole) + "; it must be from " + std::to_string(parameter.least) + " to " +
               std::to_string(parameter.most));
  }
  return value;
}

detail::AnyNumber Call::number(const char* argument, nb::handle given) const {
  detail::AnyNumber number{{ItemType::ieee_float, 8}};
  if (!nb::try_cast(given, number.real)) refuse(PyExc_TypeError, argument, "must be a number");
  const nb::object whole = nb::steal(PyNumber_Index(given.ptr()));
  std::int64_t negative = 0;
  if (!whole.is_valid()) {
    PyErr_Clear();
  } else if (nb::try_cast(whole, number.integer)) {
    number.type.kind = ItemType::unsigned_integer;
  } else if (nb::try_cast(whole, negative)) {
    number = {{ItemType::signed_integer, 8}, static_cast<std::uint64_t>(negative), number.real};
  }
  return number;
}

void Call::refuse_dtype(const char* argument, ItemType found, const char* wanted) const {
  refuse(PyExc_TypeError, argument, std::string("has dtype ") + name_of(found) + "; it must hold " + wanted);
}

void Call::make(Output* output, const detail::Dimensions& shape, const char* dtype) {
  const bool same_dtype = std::strcmp(dtype, name_of(first_.erased.type)) == 0;
  output->array = framework_->make(first_array_, as_tuple(shape), dtype, same_dtype);
  const Array seen = view(output->argument, output->array);
  request_.values[output->place] = seen.erased;
  work_.fresh[output->place] = size_of(seen.tensor);
}

void Call::accept(Output* output, nb::handle out, const detail::Dimensions& shape, const char* dtype) {
  const char* const argument = output->argument;
  Array given = view(argument, out);
  const ItemType type = given.erased.type;
  if (const nb::object why = framework_->why_unwritable(out); !why.is_none()) {
    refuse(nb::object(why[0]).ptr(), argument, text_of(why[1]));
  }
  if (dtype == nullptr && schema().parameters[output->place].source == nullptr && !is_integer(type))
    refuse_dtype(argument, type, "integers");
  if (dtype != nullptr && std::strcmp(name_of(type), dtype) != 0) refuse_dtype(argument, type, dtype);
  if (!has_shape(given.tensor, shape)) {
    refuse(PyExc_ValueError, argument,
           "has shape " + text_of(as_tuple(shape_of(given.tensor))) + "; it must have " + text_of(as_tuple(shape)));
  }
  if (repeats_items(given.tensor)) {
    refuse(PyExc_ValueError, argument, "has several items at one address; pass an array that is not broadcast");
  }
  // Copies would hide from the library that two outputs are one array.
  for (const Output* earlier = outputs_.data(); earlier != output; ++earlier) {
    if (earlier->is_given && earlier->start == given.erased.data && size_of(given.tensor) != 0)
      refuse(PyExc_ValueError, argument, std::string("overlaps ") + earlier->argument + "; pass separate arrays");
  }
  output->array = nb::borrow(out);
  output->is_given = true;
  output->start = given.erased.data;
  output->copy = make_plain(out, &given);
  refuse_overlaps(add_region(argument, given));
  request_.values[output->place] = given.erased;
}

void Call::place_sums(Output* output, nb::handle out, const detail::Inferred& inferred, nb::handle dtype) {
  const ItemType in = dtypes_[schema().place_of(schema().parameters[output->place].source)];
  std::string chosen;
  if (!dtype.is_none()) {
    chosen = text_of(framework_->adapter.attr("dtype_name")(dtype));
    if (chosen.empty())
      refuse(PyExc_TypeError, "dtype", "is " + text_of(dtype) + ", which names no type that cask takes");
  }
  if (!out.is_none()) {
    accept(output, out, inferred.shape, chosen.empty() ? nullptr : chosen.c_str());
  } else if (!chosen.empty()) {
    make(output, inferred.shape, chosen.c_str());
  } else {
    make(output, inferred.shape, in.bytes == 1 && framework_->sums_bytes_signed ? "int64" : name_of(inferred.type));
  }
  const ItemType to = request_.array(output->place).type;
  if (!in.sums_to(to)) {
    refuse(PyExc_TypeError, dtype.is_none() ? output->argument : "dtype",
           std::string("is ") + name_of(to) + ", but " + name_of(in) + " sums only to " +
               (in.is_float() ? "floats" : "integers"));
  }
}

void Call::place_outputs(nb::handle out, nb::handle dtype) {
  static constexpr detail::ByPlace<const char*> numbered = {"out[0]", "out[1]", "out[2]", "out[3]", "out[4]",
                                                            "out[5]", "out[6]", "out[7]", "out[8]"};
  const std::size_t count = entry_->outputs.size();
  const bool is_split = count > 1 && !out.is_none();
  if (is_split && !((nb::isinstance<nb::tuple>(out) || nb::isinstance<nb::list>(out)) && nb::len(out) == count)) {
    refuse(PyExc_TypeError, "out",
           "must be " + (count == 2 ? "a pair of" : std::to_string(count)) + " arrays, one for each output");
  }
  const auto inferred = detail::infer(schema(), shapes_, dtypes_);
  for (const int place : entry_->outputs) {
    const nb::object given = is_split ? nb::object(out[output_count_]) : nb::borrow(out);
    Output* const output = &outputs_[output_count_];
    output->argument = count == 1 ? "out" : numbered[output_count_];
    output->place = place;
    ++output_count_;
    const Parameter& parameter = schema().parameters[place];
    const auto& [shape, type] = inferred[place];
    if (parameter.items == Items::sums) {
      place_sums(output, given, inferred[place], dtype);
    } else if (given.is_none()) {
      make(output, shape, name_of(type));
    } else {
      accept(output, given, shape,
             parameter.source != nullptr || parameter.items == Items::flags ? name_of(type) : nullptr);
    }
  }
}

void Call::place_count() {
  if (entry_->count_place < 0) return;
  Output* const count = &outputs_[output_count_++];
  count->argument = "count";
  count->place = entry_->count_place;
  make(count, {}, "int64");
}

nb::tuple Call::plan(nb::handle dtype, bool invariant) {
  place_outputs(nb::none(), dtype);
  place_count();
  request_.options.invariant(invariant);
  const std::string bytes = plan_of(work_);
  return nb::make_tuple(results(), nb::bytes(bytes.data(), bytes.size()));
}

nb::object Call::run(nb::handle out, nb::handle dtype, bool wait, bool invariant) {
  place_outputs(out, dtype);
  request_.options =
      scratch_.options(framework_, first_array_, framework_->current_stream(first_.tensor.device.device_id));
  request_.options.invariant(invariant);
  if (entry_->count_place >= 0 && wait) {
    const std::int64_t kept = enqueue_and_count();
    deliver();
    for (int i = 0; i < output_count_; ++i) {
      Output& output = outputs_[i];
      if (!is_kept(schema().parameters[output.place].length)) continue;
      if (!output.is_given && kept == work_.fresh[output.place]) continue;
      output.array = output.array[nb::slice(kept)];
      // A view would keep all the memory of the longer array.
      if (!output.is_given) output.array = framework_->adapter.attr("plain_copy")(output.array);
    }
    return results();
  }
  place_count();
  cudaError_t status = cudaSuccess;
  {
    const nb::gil_scoped_release unlocked;
    DeviceScope scope;
    status = detail::report_cuda(scope.enter(first_.tensor.device.device_id), name());
    if (status == cudaSuccess) status = enqueue();
  }
  check(status);
  deliver();
  return results();
}

cudaError_t Call::enqueue() const {
  CASK_TRY(work_.enqueue());
  if (!framework_->must_wait) return cudaSuccess;
  return detail::report_cuda(detail::claim(cudaStreamSynchronize(request_.options.stream())), name());
}

std::int64_t Call::enqueue_and_count() {
  // The question about the stream and the HostResult use the current device too, so the scope outlasts them.
  DeviceScope scope;
  check(detail::report_cuda(scope.enter(first_.tensor.device.device_id), name()));
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  detail::claim(cudaStreamIsCapturing(request_.options.stream(), &capture));
  if (capture != cudaStreamCaptureStatusNone)
    refuse(PyExc_RuntimeError, "wait", "must be False while a graph is captured");

  const HostResult<std::int64_t> result;
  request_.values[entry_->count_place] =
      detail::AnyArray{nullptr, {ItemType::signed_integer, 8}, &detail::Access::state_of(result)};
  cudaError_t status = cudaSuccess;
  std::int64_t count = 0;
  {
    const nb::gil_scoped_release unlocked;
    status = enqueue();
    if (status == cudaSuccess) count = result.value(&status);
  }
  check(status);
  return count;
}

void Call::deliver() const {
  for (int i = 0; i < output_count_; ++i) {
    const Output& output = outputs_[i];
    if (output.copy.is_valid()) {
      framework_->adapter.attr("assign")(output.array, output.copy);
    } else if (output.is_given) {
      framework_->mark_written(output.array);
    }
  }
}

nb::object Call::results() {
  if (output_count_ == 1) return std::move(outputs_[0].array);
  nb::object all = nb::steal(PyTuple_New(output_count_));
  for (int i = 0; i < output_count_; ++i) PyTuple_SetItem(all.ptr(), i, outputs_[i].array.release().ptr());
  return all;
}

}  // namespace cask::python
