#include "binding.hpp"

#include <stdexcept>

#include "own_calls.hpp"
#include "unwritten.hpp"

namespace cask::python {
namespace {

using detail::Items;
using detail::Length;
using detail::Role;

template <class Call>
void take_if_named(std::string_view name, Entry* entry) {
  if constexpr (!Call::schema.takes_function()) {
    if (name != Call::schema.name) return;
    *entry = {&Call::schema, detail::run_compiled<Call>, nullptr, {}, count_place(Call::schema)};
    if constexpr (Call::schema.parameters[0].takes_matrix)
      entry->run_on_matrix = detail::run_compiled<detail::declare::OfMatrix<Call>>;
  }
}

template <class... Calls>
Entry entry_among(detail::declare::CallList<Calls...>, std::string_view name) {
  Entry entry;
  (take_if_named<Calls>(name, &entry), ...);
  return entry;
}

Entry entry_for(const std::string& call, std::size_t arguments, const nb::tuple& wanted) {
  Entry entry = entry_named(call);
  if (entry.schema == nullptr) throw std::invalid_argument("cask: the compiled library has no call " + call);
  const std::size_t choices = wanted.size();  // none if all are wanted
  std::size_t given = entry.schema->expands() ? 1 : 0, outputs = 0;
  for (int place = 0; place < entry.schema->size; ++place) {
    const Role role = entry.schema->parameters[place].role;
    if (role != Role::output && role != Role::count) ++given;
    if (role != Role::output || place == entry.count_place) continue;
    if (outputs >= choices || nb::cast<bool>(wanted[outputs])) entry.outputs.push_back(place);
    ++outputs;
  }
  if (given != arguments || (choices != 0 && choices != outputs)) {
    throw std::invalid_argument("cask: " + call + " has " + std::to_string(given) + " arguments and " +
                                std::to_string(outputs) + " outputs, which its binding does not match");
  }
  return entry;
}

const char* word_for(Role role) {
  switch (role) {
    case Role::input: return "array";
    case Role::segments: return "segments";
    case Role::integer: return "integer";
    case Role::bound: return "number";
    case Role::setting: return "setting";
    default: return "flag";
  }
}

const char* word_for(Length length) {
  switch (length) {
    case Length::items: return "items";
    case Length::items_and_total: return "items and total";
    case Length::kept: return "kept";
    case Length::one:
    case Length::each_segment: return "one";
    case Length::slots:
    case Length::filled_slots:
    case Length::bins: return "slots";
    case Length::bins_and_total: return "slots and total";
    case Length::other_items: return "other items";
    case Length::both_items: return "both";
    case Length::kept_of_both: return "kept of both";
    case Length::kept_of_fewer: return "kept of fewer";
  }
  return "";
}

const char* word_for(Items items) {
  switch (items) {
    case Items::copies:
    case Items::folds: return "items";
    case Items::sums: return "sums";
    case Items::reals: return "reals";
    case Items::flags: return "flags";
    default: return "integers";
  }
}

}  // namespace

Entry entry_named(std::string_view call) {
  const Entry entry = entry_among(detail::declare::AllCalls{}, call);
  return entry.schema != nullptr ? entry : entry_among(detail::declare::PythonCalls{}, call);
}

Binding::Binding(const char* function_name, const char* call, const nb::tuple& argument_names, const char* rows,
                 const nb::tuple& wanted, bool any_order)
    : function(function_name), is_unsorted(any_order) {
  if (*call != '\0') whole = entry_for(call, argument_names.size(), wanted);
  for (const nb::handle name : argument_names) names.emplace_back(nb::str(name).c_str());
  if (*rows != '\0') by_rows = entry_for(rows, names.size() + 1, wanted);  // the axis stands for its segments
}

nb::tuple Binding::describe() const {
  const Entry& entry = by_rows ? *by_rows : whole;
  const detail::Schema& schema = *entry.schema;
  nb::list roles, outputs;
  detail::ByPlace<int> argument_at{};
  for (int place = 0; place < schema.size; ++place) {
    const Role role = schema.parameters[place].role;
    if (role == Role::output || role == Role::count || (role == Role::segments && by_rows)) continue;
    argument_at[place] = static_cast<int>(roles.size());
    roles.append(word_for(role));
  }
  if (schema.expands()) roles.append("size");
  for (const int place : entry.outputs) {
    const detail::Parameter& output = schema.parameters[place];
    const int source = output.source == nullptr ? 0 : argument_at[schema.place_of(output.source)];
    outputs.append(nb::make_tuple(word_for(output.length), word_for(output.items), source));
  }
  return nb::make_tuple(nb::tuple(roles), nb::tuple(outputs), entry.run_on_matrix != nullptr, entry.count_place >= 0);
}

}  // namespace cask::python
