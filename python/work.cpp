#include "work.hpp"

#include <cask/version.hpp>
#include <cstring>

#include "binding.hpp"

namespace cask::python {
namespace {

using detail::AnyArray;
using detail::Role;

class Writer {
 public:
  template <class... Numbers>
  void numbers(const Numbers&... all) {
    (bytes.append(reinterpret_cast<const char*>(&all), sizeof(all)), ...);
  }
  void address(const void* placeholder) { numbers(reinterpret_cast<std::uintptr_t>(placeholder) >> 48); }

  std::string bytes;
};

class Reader {
 public:
  Reader(std::string_view bytes, const std::vector<void*>& arrays) : rest_(bytes), arrays_(arrays) {}

  template <class... Numbers>
  void numbers(Numbers&... all) {
    (take(&all, sizeof(all)), ...);
  }
  template <class Pointer>
  void address(Pointer& pointer) {
    std::uintptr_t number = 0;
    numbers(number);
    failed_ |= number > arrays_.size();
    pointer = number == 0 || failed_ ? nullptr : arrays_[number - 1];
  }

  [[nodiscard]] bool has_read_all() const { return !failed_ && rest_.empty(); }

 private:
  void take(void* field, std::size_t bytes) {
    failed_ |= bytes > rest_.size();
    if (failed_) return;
    std::memcpy(field, rest_.data(), bytes);
    rest_.remove_prefix(bytes);
  }

  std::string_view rest_;
  const std::vector<void*>& arrays_;
  bool failed_ = false;
};

// Each of these lists the fields of a value, for a Writer and a Reader alike.

template <class Archive>
void fields(Archive& archive, AnyArray& array) {
  archive.address(array.data);
  archive.numbers(array.type.kind, array.type.bytes);
}

template <class Archive>
void fields(Archive& archive, Count& count) {
  std::int64_t capacity = extent_of(count).capacity;
  archive.numbers(capacity);
  count = capacity;
}

template <class Archive>
void fields(Archive& archive, detail::AnySegments& segments) {
  archive.numbers(segments.form, segments.row_length, segments.limit, segments.row_stride);
  fields(archive, segments.count);
  fields(archive, segments.begins);
  fields(archive, segments.ends);
}

template <class Archive>
void fields(Archive& archive, detail::AnyMatrix& matrix) {
  archive.numbers(matrix.width, matrix.row_stride, matrix.num_rows);
  for (AnyArray* array : {&matrix.numbers, &matrix.ids, &matrix.weights}) fields(archive, *array);
}

template <class Archive>
void fields(Archive& archive, std::int64_t& integer) {
  archive.numbers(integer);
}

template <class Archive>
void fields(Archive& archive, Order& order) {
  bool falls = ordering_of(order).descending;
  archive.numbers(falls);
  order = falls ? descending : ascending;
}

template <class Archive>
void fields(Archive& archive, detail::AnyNumber& number) {
  archive.numbers(number.type.kind, number.type.bytes, number.integer, number.real);
}

template <class Archive>
void fields(Archive& archive, detail::Setting& setting) {
  archive.numbers(setting.number, setting.device_bytes, setting.is_integer);
  archive.address(setting.on_device);
}

template <class Archive>
void fields(Archive& archive, Work& work) {
  archive.numbers(settings_of(work.request.options).invariant, work.fresh);
  for (int place = 0; place < work.request.schema->size; ++place)
    std::visit([&](auto& value) { fields(archive, value); }, work.request.values[place]);
}

detail::AnyValue blank_value(Role role) {
  switch (role) {
    case Role::count: return Count(0);
    case Role::segments: return detail::AnySegments{};
    case Role::integer: return detail::AnyValue(std::in_place_type<std::int64_t>);
    case Role::order: return ascending;
    case Role::bound: return detail::AnyNumber{};
    case Role::setting: return detail::Setting{};
    default: return AnyArray{};
  }
}

/// A plan starts with this, the call's name, and a colon, or a star for a Matrix.
const std::string& release() {
  static const std::string text = std::to_string(CASK_VERSION_MAJOR) + "." + std::to_string(CASK_VERSION_MINOR) + "." +
                                  std::to_string(CASK_VERSION_PATCH) + " ";
  return text;
}

}  // namespace

cudaError_t Work::enqueue() const {
  CASK_TRY(detail::report_cuda(fill_before(request, fresh), request.schema->name));
  CASK_TRY(run(request));
  return detail::report_cuda(fill_after(request, fresh), request.schema->name);
}

std::string plan_of(Work work) {
  Writer writer{release() + work.request.schema->name +
                (work.request.find<detail::AnyMatrix>() != nullptr ? "*" : ":")};
  fields(writer, work);
  return writer.bytes;
}

bool read_plan(std::string_view plan, const std::vector<void*>& arrays, Work* work) {
  const std::size_t start = release().size(), end = plan.find_first_of(":*");
  if (plan.substr(0, start) != release() || end == std::string_view::npos) return false;
  const Entry entry = entry_named(plan.substr(start, end - start));
  work->run = plan[end] == '*' ? entry.run_on_matrix : entry.run;
  if (work->run == nullptr) return false;
  work->request.schema = entry.schema;
  for (int place = 0; place < entry.schema->size; ++place)
    work->request.values[place] = blank_value(entry.schema->parameters[place].role);
  if (plan[end] == '*') work->request.values[0] = detail::AnyMatrix{};
  Reader reader(plan.substr(end + 1), arrays);
  fields(reader, *work);
  return reader.has_read_all();
}

}  // namespace cask::python
