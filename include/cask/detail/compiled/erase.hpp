// From the arguments of a compiled call to its request. Types that the library lacks stop here.
#pragma once

#include <cask/detail/compiled/request.hpp>
#include <cask/detail/runtime/invocation.hpp>
#include <cask/segments.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class T>
constexpr bool is_built_in = is_number<T> && sizeof(widened_t<T>) <= 8;

template <class T>
constexpr ItemType item_type() {
  static_assert(is_built_in<T>,
                "cask: the compiled library takes pointers to built-in numbers of up to 64 bits; for "
                "other items and for iterators, include <cask_algorithm.cuh> and compile with nvcc");
  if constexpr (is_short_float<T>) {
    return {std::is_same_v<T, __half> ? ItemType::ieee_float : ItemType::brain_float, 2};
  } else {
    return {std::is_same_v<T, bool>       ? ItemType::boolean
            : std::is_floating_point_v<T> ? ItemType::ieee_float
            : std::is_signed_v<T>         ? ItemType::signed_integer
                                          : ItemType::unsigned_integer,
            sizeof(T)};
  }
}

template <class In>
AnyArray erase_input([[maybe_unused]] const In& in) {
  if constexpr (std::is_pointer_v<In>) {
    return {const_cast<void*>(static_cast<const void*>(in)), item_type<item_t<In>>()};
  } else {
    return {nullptr, item_type<In*>()};  // which stops with the message
  }
}

template <class Out>
AnyArray erase_output(const Out& out) {
  static_assert(!std::is_const_v<std::remove_pointer_t<Out>>,
                "cask: an output must be a pointer to non-const device memory");
  return erase_input(out);
}

/// An output of one item.
template <class Out>
AnyArray erase_single(const Out& out) {
  return erase_output(out);
}
template <class T>
AnyArray erase_single(const HostResult<T>& result) {
  return {nullptr, item_type<T>(), &state_of(result)};
}

// Each of these passes its argument on. A type that is not built in has had its message.

template <class Array>
Array integers(Array array) {
  static_assert(std::is_integral_v<item_t<Array>> || !is_built_in<item_t<Array>>,
                "cask: counts, indices, offsets and the keys of bins must have an integer type");
  return array;
}

template <class In, class Out>
Out same_type_as(Out out) {
  if constexpr (is_built_in<item_t<In>> && is_built_in<item_t<Out>>) {
    static_assert(item_type<item_t<In>>() == item_type<item_t<Out>>(),
                  "cask: in the compiled library this call's output must have its input's type");
  }
  return out;
}

template <class In, class Out>
Out sums_of(Out out) {
  if constexpr (is_built_in<item_t<In>> && is_built_in<item_t<Out>>) {
    constexpr ItemType from = item_type<item_t<In>>(), to = item_type<item_t<Out>>();
    static_assert(from.is_float() == to.is_float() && to.kind != ItemType::boolean,
                  "cask: in the compiled library integers sum to integers other than bool, and floats to floats");
  }
  return out;
}

template <class Offsets>
AnySegments erase_segments(const Offsets& offsets) {
  return {AnySegments::offsets, erase_input(integers(offsets))};
}
inline AnySegments erase_segments(const Rows& rows) { return {AnySegments::rows, {}, {}, rows.length}; }
template <class Begins, class Ends>
AnySegments erase_segments(const Ranges<Begins, Ends>& ranges) {
  return {AnySegments::ranges, erase_input(integers(ranges.begins)), erase_input(integers(ranges.ends))};
}

/// A request as it is put together.
class Erasing {
 public:
  template <class In>
  Erasing(Operation operation, const In& in, const Count& n) : request_{operation, {}, n, erase_input(in)} {}

  /// An output with the input's type.
  template <class In, class Out>
  Erasing& to(const In&, const Out& out) {
    return set(&Request::out, erase_output(same_type_as<In>(out)));
  }
  template <class In, class Out>
  Erasing& to_one(const In&, const Out& out) {
    return set(&Request::out, erase_single(same_type_as<In>(out)));
  }
  template <class In, class Out>
  Erasing& sums(const In&, const Out& out) {
    return set(&Request::out, erase_output(sums_of<In>(out)));
  }
  template <class In, class Out>
  Erasing& one_sum(const In&, const Out& out) {
    return set(&Request::out, erase_single(sums_of<In>(out)));
  }
  template <class Second>
  Erasing& by(const Second& second) {
    return set(&Request::second, erase_input(second));
  }
  template <class Values, class Out>
  Erasing& values(const Values& in, const Out& out) {
    return by(in).set(&Request::second_out, erase_output(same_type_as<Values>(out)));
  }
  template <class Out>
  Erasing& indices(const Out& out, AnyArray Request::* slot = &Request::second_out) {
    return set(slot, erase_output(integers(out)));
  }
  template <class Out>
  Erasing& one_index(const Out& out) {
    return set(&Request::second_out, erase_single(integers(out)));
  }
  template <class Out>
  Erasing& count(const Out& out) {
    return set(&Request::out_count, erase_single(integers(out)));
  }
  template <class Segments>
  Erasing& each(const Segments& segments, const Count& count) {
    return set(&Request::segments, erase_segments(segments)).set(&Request::num_segments, count);
  }
  Erasing& in_order(Order order) { return set(&Request::order, order); }
  Erasing& slots(std::int64_t k) { return set(&Request::k, k); }

  template <class Number>
  Erasing& bound(AnyNumber Request::* slot, const Number& number) {
    AnyNumber erased{item_type<Number>()};
    if constexpr (std::is_integral_v<Number>) erased.integer = static_cast<std::uint64_t>(number);
    if constexpr (is_built_in<Number>) erased.real = convert<double>(number);
    return set(slot, erased);
  }

  cudaError_t run(const Options& options) {
    request_.options = options;
    // What stream 0 means is for the caller's build to say, not the library's.
    const_cast<Settings&>(settings_of(request_.options)).stream = named_stream(options.stream());
    return run_compiled(request_);
  }

 private:
  template <class T>
  Erasing& set(T Request::* member, const T& value) {
    request_.*member = value;
    return *this;
  }

  Request request_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
