// From the caller's pointers and iterators to the columns that the sort kernels take. Kernels see keys and values as
// plain bits wherever they can, so that types of one width share their code.
#pragma once

#include <cask/detail/kernels/sort/columns.cuh>
#include <cask/detail/steps/each.cuh>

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

  static constexpr bool has_outputs = !is_none<OutKeys> || !is_none<OutValues>;
};

template <class Keys, class OutKeys>
SortArrays<Keys, wanted_t<OutKeys>> arrays_to_sort(const Keys& keys, const OutKeys& out_keys) {
  return {keys, detail::wanted(out_keys)};
}

template <class Keys, class OutKeys, class Values, class OutValues>
auto arrays_to_sort(const Keys& keys, const OutKeys& out_keys, [[maybe_unused]] const Values& values,
                    [[maybe_unused]] const OutValues& out_values) {
  if constexpr (is_discard<OutValues>) {
    return detail::arrays_to_sort(keys, out_keys);
  } else {
    return SortArrays<Keys, wanted_t<OutKeys>, Values, OutValues>{keys, detail::wanted(out_keys), values, out_values};
  }
}

/// The compiled library specializes this, for values whose width only the call knows.
template <class Arrays>
struct PlainValues {
  /// Calls `body(arrays)`, for a sort that reads `items` and may write `scale` slots for each of `written`.
  template <class Body>
  static void with(Steps&, const Arrays& arrays, const Extent& /*items*/, const Extent& /*written*/, Index /*scale*/,
                   Body body) {
    body(arrays);
  }
};

/// An input as an array of `Stored`. One that is no array is copied into scratch.
template <class Stored, class In>
const Stored* as_array([[maybe_unused]] Steps& steps, [[maybe_unused]] const In& in,
                       [[maybe_unused]] const Extent& items) {
  if constexpr (is_none<item_t<In>>) {
    return nullptr;
  } else if constexpr (std::is_pointer_v<In>) {
    return reinterpret_cast<const Stored*>(in);
  } else {
    return reinterpret_cast<const Stored*>(detail::scratch_copy(steps, in, items));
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
  if constexpr (!std::is_pointer_v<In> || is_none<Out> || is_discard<Out>) {
    return false;
  } else if constexpr (std::is_pointer_v<Out>) {
    return sizeof(*in) == sizeof(*out) &&
           (steps.measuring() || static_cast<const void*>(in) == static_cast<const void*>(out));
  } else {
    return true;
  }
}

/// What every engine of the sorts is given.
template <class ColumnsType>
struct SortJob {
  using Columns = ColumnsType;
  using Key = typename Columns::Key;
  using Value = typename Columns::Value;
  using Buffers = KeysAndValues<Key, Value>;

  Columns columns;
  Extent items;                                             // the arrays' length
  bool overwrites_keys = false, overwrites_values = false;  // whether an output may
  bool has_lent = false;
  Buffers lent{};  // the second halves of DoubleBuffers

  [[nodiscard]] bool in_place() const { return overwrites_keys || overwrites_values; }

  [[nodiscard]] SortJob of_first(const Extent& count) const {
    return {columns, count, overwrites_keys, overwrites_values, has_lent, lent};
  }

  /// The job on copies of the inputs that an output may overwrite.
  [[nodiscard]] SortJob detached(Steps& steps) const {
    SortJob job{columns, items};
    if (overwrites_keys) job.columns.keys = copy_of(steps, columns.keys, lent.keys);
    if constexpr (Columns::has_values) {
      if (overwrites_values) job.columns.values = copy_of(steps, columns.values, lent.values);
    }
    return job;
  }

  [[nodiscard]] Buffers spare_buffers(Steps& steps) const { return has_lent ? lent : scratch_buffers(steps); }

  [[nodiscard]] Buffers scratch_buffers(Steps& steps) const {
    return {steps.take<Key>(items.capacity), steps.take<Value>(Columns::has_values ? items.capacity : 0)};
  }

  /// The outputs where they are plain arrays as long as the inputs, and else scratch.
  [[nodiscard]] Buffers final_buffers(Steps& steps) const {
    return {final_keys(steps), output_or_scratch<Value>(steps, columns.out_values, true)};
  }

  [[nodiscard]] Key* final_keys(Steps& steps) const {
    return output_or_scratch<Key>(steps, columns.out_keys, columns.wants_keys);
  }

 private:
  template <class T>
  const T* copy_of(Steps& steps, const T* input, T* lent_half) const {
    T* const copy = has_lent ? lent_half : steps.take<T>(items.capacity);
    detail::for_each(steps, items, CopyItem<const T*, T*>{input, copy});
    return copy;
  }

  template <class T, class Out>
  T* output_or_scratch(Steps& steps, [[maybe_unused]] const Out& out, [[maybe_unused]] bool wanted) const {
    if constexpr (std::is_same_v<Out, T*>) {
      if (is_none<T> || (wanted && columns.k == 0)) return out;
    }
    return steps.take<T>(items.capacity);
  }
};

/// If `k` is not 0, only the first k of each segment are wanted.
template <class Order, class Keys, class OutKeys, class Values, class OutValues>
auto make_sort_job(Steps& steps, const Order& order, const SortArrays<Keys, OutKeys, Values, OutValues>& arrays,
                   const Extent& items, Index k = 0) {
  using Key = typename Order::Key;
  using Value = std::conditional_t<std::is_same_v<Values, OwnIndices>, output_t<OutValues, Index>, item_t<Values>>;
  static_assert(!std::is_same_v<Values, OwnIndices> || sizeof(Value) <= 8,
                "cask: a sort's indices have at most 64 bits");
  using StoredValue = std::conditional_t<is_none<Value>, None, bits_t<Value>>;
  auto out_keys = detail::as_output<item_t<Keys>, Key>(arrays.out_keys);
  auto out_values = detail::as_output<Value, StoredValue>(arrays.out_values);
  const auto is_overwritten = [&](const auto& in) {
    return detail::may_alias(steps, in, arrays.out_keys) || detail::may_alias(steps, in, arrays.out_values);
  };
  SortJob<Columns<Order, StoredValue, decltype(out_keys), decltype(out_values)>> job{
      {order, detail::as_array<Key>(steps, arrays.keys, items),
       detail::as_array<StoredValue>(steps, arrays.values, items), out_keys, out_values},
      items};
  job.columns.k = k;
  job.columns.wants_keys = !is_none<OutKeys>;
  job.overwrites_keys = is_overwritten(arrays.keys);
  job.overwrites_values = is_overwritten(arrays.values);
  return job;
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
