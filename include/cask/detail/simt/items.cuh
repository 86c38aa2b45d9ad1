// How kernels read, write, convert and compare the caller's items.
#pragma once

#include <cask/detail/simt/intrinsics.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Device code only, so that a conversion which only the host has is an error: elsewhere nvcc would just drop it.
struct DeviceCast {
  template <class To, class From>
  CASK_DEVICE static To to(const From& from) {
    if constexpr (std::is_same_v<From, float> && std::is_same_v<To, bool>) {
      return !are_equal(from, 0.0F);
    } else if constexpr (std::is_floating_point_v<From> && std::is_floating_point_v<To>) {
      return resize_float(from);
    } else {
      return static_cast<To>(from);
    }
  }
};

template <class To, class From>
CASK_DEVICE To convert(const From& from) {
  return detail::convert_by<To, DeviceCast>(from);
}

/// Whether two items belong to one run.
struct SameItem {
  template <class T>
  CASK_DEVICE bool operator()(const T& a, const T& b) const {
    if constexpr (std::is_same_v<widened_t<T>, float>) {
      return are_equal(detail::convert<float>(a), detail::convert<float>(b));
    } else {
      return static_cast<bool>(detail::convert<widened_t<T>>(a) == detail::convert<widened_t<T>>(b));
    }
  }
};

template <class Out>
struct Writer {
  template <class T>
  CASK_DEVICE static void write(const Out& out, Index index, const T& value) {
    using Item = output_t<Out, T>;
    if constexpr (std::is_pointer_v<decltype(out + index)> && !std::is_copy_assignable_v<Item>) {
      ::new (static_cast<void*>(out + index)) Item(detail::convert<Item>(value));
    } else {
      *(out + index) = detail::convert<Item>(value);
    }
  }
};

/// Writes `value` to `out[index]`, as the output's item if it has one.
template <class Out, class T>
CASK_DEVICE void write(const Out& out, Index index, const T& value) {
  Writer<Out>::write(out, index, value);
}

/// An output that drops what is written past its end.
template <class Out>
struct FirstPlaces {
  Out out;
  Index size;
};

template <class Out>
struct Writer<FirstPlaces<Out>> {
  template <class T>
  CASK_DEVICE static void write(const FirstPlaces<Out>& places, Index index, const T& item) {
    if (index < places.size) detail::write(places.out, index, item);
  }
};

template <class In>
CASK_DEVICE item_t<In> read(const In& in, Index index) {
  return in[index];
}

/// The value of an `init`, as a `T`.
template <class T, class Init>
CASK_DEVICE T read_init(Init init) {
  if constexpr (compiles<future_t, Init>) {
    return detail::convert<T>(static_cast<init_t<Init>>(init));
  } else if constexpr (is_read_on_device<Init>) {
    return detail::convert<T>(*init.pointer);
  } else {
    return detail::convert<T>(init);
  }
}

/// An `init` as a kernel receives it.
template <class T, class Init>
auto settled_init(const Init& init) {
  if constexpr (is_read_on_device<Init>) {
    return init;
  } else {
    return detail::convert_on_host<T>(init);
  }
}

/// An input that is computed: item i is `function(i)`.
template <class T, class Function>
struct Generated : IteratorOf<T> {
  Function function;

  CASK_DEVICE T operator[](Index i) const { return detail::convert<T>(function(i)); }
};

struct OwnIndex {
  CASK_DEVICE Index operator()(Index i) const { return i; }
};
struct AlwaysOne {
  CASK_DEVICE int operator()(Index) const { return 1; }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
