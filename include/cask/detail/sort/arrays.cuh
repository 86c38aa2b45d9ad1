// From the caller's pointers and iterators to the columns that the sort kernels take. Kernels see keys and values as
// plain bits wherever they can, so that types of one width share their code.
#pragma once

#include <cask/detail/requirements.hpp>
#include <cask/detail/sort/sorter.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Stands for the values in a sort that writes each key's index.
struct OwnIndices {};

/// The arguments of a sort. Those that it does not have are None.
template <class Keys, class OutKeys, class Values = None, class OutValues = None>
struct SortArrays {
  Keys keys;
  OutKeys out_keys;
  Values values{};
  OutValues out_values{};
};

template <class Keys, class OutKeys, class... Values>
SortArrays<Keys, OutKeys, Values...> sort_arrays(Keys keys, OutKeys out_keys, Values... values) {
  return {keys, out_keys, values...};
}

template <class In, class Out>
struct Carried : Copyable<In, Out> {};
template <class In>
struct Carried<In, None> : Readable<In> {};
template <class Out>
struct Carried<OwnIndices, Out> : TakesIndices<Out> {};
template <>
struct Carried<None, None> : std::true_type {};

template <class Arrays>
struct Sortable : std::conjunction<Carried<decltype(Arrays::keys), decltype(Arrays::out_keys)>,
                                   Carried<decltype(Arrays::values), decltype(Arrays::out_values)>> {};

template <class Arrays>
using key_t = item_t<decltype(Arrays::keys)>;

/// Calls `body(arrays)`, for a sort that reads `items` and may write `scale` slots for each of `written`. The compiled
/// library overloads it for values whose width only the call knows.
template <class Arrays, class Body>
void with_plain_values(Steps&, const Arrays& arrays, const Extent& /*items*/, const Extent& /*written*/,
                       Index /*scale*/, Body body) {
  body(arrays);
}

template <class T>
using bits_or_self_t =
    std::conditional_t<!is_none<T> && sizeof(T) == alignof(T) && sizeof(T) <= 8, unsigned_t<sizeof(T)>, T>;

/// An input as an array of `Stored`. One that is no array is copied into scratch.
template <class Stored, class In>
const Stored* as_array([[maybe_unused]] Steps& steps, [[maybe_unused]] const In& in,
                       [[maybe_unused]] const Extent& items) {
  if constexpr (is_none<item_t<In>>) {
    return nullptr;
  } else if constexpr (std::is_pointer_v<In>) {
    return reinterpret_cast<const Stored*>(in);
  } else {
    return reinterpret_cast<const Stored*>(scratch_copy(steps, in, items));
  }
}

/// An output of `T`s, for a kernel that has them as `Stored`.
template <class T, class Stored, class Out>
auto as_output([[maybe_unused]] const Out& out) {
  if constexpr (is_none<Out>) {
    return static_cast<Stored*>(nullptr);
  } else if constexpr (std::is_same_v<Out, T*>) {
    return reinterpret_cast<Stored*>(out);
  } else {
    return Recast<T, Out>{out};
  }
}

/// An input that is no array is read from its copy; an output that is none could be anything.
template <class In, class Out>
bool may_alias([[maybe_unused]] const Steps& steps, [[maybe_unused]] const In& in, [[maybe_unused]] const Out& out) {
  if constexpr (!std::is_pointer_v<In> || is_none<Out>) {
    return false;
  } else if constexpr (std::is_pointer_v<Out>) {
    return sizeof(*in) == sizeof(*out) &&
           (steps.measuring() || static_cast<const void*>(in) == static_cast<const void*>(out));
  } else {
    return true;
  }
}

template <class Order, class Keys, class OutKeys, class Values, class OutValues>
auto make_sorter(Steps& steps, const Order& order, const SortArrays<Keys, OutKeys, Values, OutValues>& arrays,
                 const Extent& items, Index k = 0) {
  using Key = typename Order::Key;
  using Value = std::conditional_t<std::is_same_v<Values, OwnIndices>, output_t<OutValues, Index>, item_t<Values>>;
  using StoredValue = bits_or_self_t<Value>;
  const auto out_keys = as_output<item_t<Keys>, Key>(arrays.out_keys);
  const auto out_values = as_output<Value, StoredValue>(arrays.out_values);
  const Columns<Order, StoredValue, std::decay_t<decltype(out_keys)>, std::decay_t<decltype(out_values)>> columns{
      order,
      as_array<Key>(steps, arrays.keys, items),
      as_array<StoredValue>(steps, arrays.values, items),
      out_keys,
      out_values,
      k,
      !is_none<OutKeys>};
  const auto overwritten = [&](const auto& in) {
    return may_alias(steps, in, arrays.out_keys) || may_alias(steps, in, arrays.out_values);
  };
  const Aliased aliased{overwritten(arrays.keys), overwritten(arrays.values)};
  return Sorter(steps, columns, items, aliased);
}

/// Checks the arrays, by the names that the call gives them. The host knows `read` items to be read, `written` to be
/// written, and `indexed` to get an index if there are indices.
template <class Keys, class OutKeys, class Values, class OutValues>
void check_arrays(Invocation& call, const SortArrays<Keys, OutKeys, Values, OutValues>& arrays, Index read,
                  Index written, Index indexed) {
  constexpr bool indices = std::is_same_v<Values, OwnIndices>, pairs = !indices && !is_none<Values>;
  const char* const keys = pairs || is_none<OutKeys> ? "keys" : "in";
  call.reads(keys, arrays.keys, read);
  call.reads("values", arrays.values, read);
  call.writes(pairs ? "out_keys" : indices ? "out_values" : "out", arrays.out_keys, written, keys);
  if constexpr (indices) {
    call.writes("out_indices", arrays.out_values, indexed, is_none<OutKeys> ? keys : nullptr);
  } else {
    call.writes("out_values", arrays.out_values, written, "values");
  }
}

CASK_EITHER_SIDE
template <class Key, class Call>
CASK_HOST_DEVICE auto checked_order(Call& call, const cask::Order& order) {
  constexpr int bits = 8 * sizeof(Key);
  const Ordering ordering = ordering_of(order);
  if (!ordering.whole_key && is_floating<Key>) {
    call.refuse("order has a bit range, which only integer keys can have");
  } else if (ordering.begin_bit < 0 || ordering.end_bit < ordering.begin_bit || ordering.end_bit > bits) {
    call.refuse("order has the bit range [%d, %d); it must lie within [0, %d)", ordering.begin_bit, ordering.end_bit,
                bits);
  }
  return radix_order<Key>(call.ok() ? ordering : Ordering{});
}

/// The slots of a top-k past a segment's length.
template <class Spans, class OutIndices>
struct PadIndices {
  Spans spans;
  Extent array;
  Index k;
  OutIndices out_indices;

  CASK_DEVICE void operator()(Index slot) const {
    const Span span = clipped(spans(slot / k), read_count(array));
    if (slot % k >= span.end - span.begin) write(out_indices, slot, -1);
  }
};

template <class Spans, class OutIndices>
void pad_indices(Steps& steps, const Spans& spans, const Extent& segments, const Extent& array, Index k,
                 const OutIndices& out) {
  for_each(steps, segments, PadIndices<Spans, OutIndices>{spans, array, k, out}, k);
}

/// A refused k comes back as 0.
inline Index checked_k(Invocation& call, Index k, Index segments) {
  if (k >= 0 && k <= largest_index / larger<Index>(segments, 1)) return k;
  call.refuse("k is %lld; it must not be negative, nor the outputs have 2^63 slots", static_cast<long long>(k));
  return 0;
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
