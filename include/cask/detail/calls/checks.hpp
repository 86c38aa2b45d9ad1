// The checks that a schema gives. They go over the arguments in rounds: sizes first, since they say how long each array
// is; then inputs, which may overlap each other; then outputs, which may not.
#pragma once

#include <cask/detail/calls/types.hpp>
#include <cask/detail/runtime/invocation.hpp>
#include <cask/order.hpp>
#include <cask/sampling.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// What the host knows of a call's sizes.
struct Sizes {
  bool has_n = false, has_segments = false, has_rows = false;
  Extent n, other, segments;
  Index row_length = 0, row_gap = 0;
  Index integer = 0;
  Index width = 1;  // of a Matrix, and so of the outputs

  /// The items that are sure to be touched.
  [[nodiscard]] CASK_HOST_DEVICE Index items() const {
    if (has_segments && segments.capacity == 0) return 0;
    if (has_n) return known_items(n);
    return has_rows ? known_items(items_in({Rows(row_length), segments})) : 1;
  }

  /// The places between the first of those items and the last that belong to no row. `n` includes them.
  [[nodiscard]] CASK_HOST_DEVICE Index gaps() const {
    return has_n || items() == 0 ? 0 : (known_items(segments) - 1) * row_gap;
  }

  [[nodiscard]] CASK_HOST_DEVICE Index both() const { return saturated_sum(n.capacity, other.capacity); }

  [[nodiscard]] CASK_HOST_DEVICE Index fewer() const { return smaller(n.capacity, other.capacity); }

  [[nodiscard]] CASK_HOST_DEVICE Index slots() const {
    return has_segments ? known_items({segments.capacity * integer, nullptr, segments.device_bytes}) : integer;
  }

  /// The places of an array that are sure to be touched.
  [[nodiscard]] CASK_HOST_DEVICE Index touched(Length length) const {
    switch (length) {
      case Length::items: return items();
      case Length::items_and_total: return n.device_bytes != 0 ? 1 : saturated_sum(n.capacity, 1);
      case Length::kept: return first_item(n.capacity);
      case Length::one: return 1;
      case Length::each_segment: return known_items(segments);
      case Length::slots: return slots();
      case Length::filled_slots: return has_segments ? first_item(items()) * slots() : smaller(items(), slots());
      case Length::bins: return integer;
      case Length::bins_and_total: return integer + 1;
      case Length::other_items: return known_items(other);
      case Length::both_items: return n.device_bytes + other.device_bytes != 0 ? first_item(both()) : both();
      case Length::kept_of_both: return first_item(both());
      case Length::kept_of_fewer: return first_item(fewer());
    }
    return 0;
  }

  /// The largest that an output of indices or counts may have to hold.
  [[nodiscard]] CASK_HOST_DEVICE Index largest(Items held, bool of_both, bool of_fewer) const {
    if (held == Items::segment_ids) return segments.capacity - 1;
    return held == Items::counts ? (of_both    ? both()
                                    : of_fewer ? fewer()
                                               : n.capacity)
                                 : (has_segments ? row_length : n.capacity) - 1;
  }
};

template <class Call, int Place>
constexpr Parameter parameter_at = Call::schema.parameters[Place];

/// `Caller` is an Invocation, or the like for a call from a kernel.
template <class Call, class Caller, class... Arguments>
class Checks {
  static_assert(sizeof...(Arguments) == Call::schema.size, "cask: a call passes other arguments than its schema lists");
  static_assert(Call::schema.size + 3 <= detail::Arguments::most_regions,
                "cask: Ranges, their count and a workspace need room too");

 public:
  CASK_HOST_DEVICE explicit Checks(Caller& call) : call_(call) {}

  [[nodiscard]] CASK_HOST_DEVICE const Sizes& sizes() const { return sizes_; }

  CASK_EITHER_SIDE
  template <int Place, class T>
  CASK_HOST_DEVICE void size([[maybe_unused]] const T& argument) {
    constexpr Parameter parameter = parameter_at<Call, Place>;
    if constexpr (parameter.role == Role::count) {
      sizes_.has_n = true;
      Extent& count = parameter.length == Length::other_items ? sizes_.other : sizes_.n;
      count = call_.count(parameter.name, argument);
      if (!parameter.may_be_overwritten) call_.reads_late(parameter.name, count);
    } else if constexpr (parameter.role == Role::segments) {
      sizes_.has_segments = true;
      sizes_.segments = call_.count("num_segments", argument.count);
      call_.reads_late("num_segments", sizes_.segments);
      describe(argument.description);
    } else if constexpr (parameter.role == Role::integer) {
      integer(parameter, argument);
    } else if constexpr (parameter.role == Role::order) {
      order<item_t<typename TypeAt<0, Arguments...>::type>>(ordering_of(argument));
    }
  }

  CASK_EITHER_SIDE
  template <int Place, class T>
  CASK_HOST_DEVICE void input([[maybe_unused]] const T& argument) {
    constexpr Parameter parameter = parameter_at<Call, Place>;
    if constexpr (is_matrix<T>) {
      matrix(argument);
    } else if constexpr (parameter.takes_matrix) {
      // Under another name they cannot be scanned in place, where dense results would overwrite rows not yet read.
      call_.reads(sizes_.row_gap == 0 ? "in" : "in's rows", argument, sizes_.items() + sizes_.gaps());
    } else if constexpr (parameter.role == Role::input) {
      call_.reads(parameter.name, argument, takes_slots && sizes_.integer == 0 ? 0 : sizes_.touched(parameter.length));
    } else if constexpr (parameter.role == Role::setting) {
      setting(parameter, argument);
    } else if constexpr (!parameter.may_be_overwritten) {
      init(argument);
    }
  }

  /// Returns what the steps take in place of `argument`.
  CASK_EITHER_SIDE
  template <int Place, class T>
  CASK_HOST_DEVICE auto output(const T& argument) {
    constexpr Parameter parameter = parameter_at<Call, Place>;
    if constexpr (parameter.role == Role::output && parameter.length == Length::one) {
      auto target = call_.open(argument);
      writes<Place>(target);
      return target;
    } else {
      if constexpr (parameter.role == Role::output) writes<Place>(argument);
      if constexpr (parameter.may_be_overwritten) init(argument);  // after the outputs, so that it may be one
      return argument;
    }
  }

 private:
  static constexpr bool takes_slots = Call::schema.has(Length::filled_slots),
                        counts_both = Call::schema.has(Length::kept_of_both),
                        counts_fewer = Call::schema.has(Length::kept_of_fewer);

  CASK_EITHER_SIDE
  template <class Description>
  CASK_HOST_DEVICE void describe(const Description& description) {
    const Index known = known_items(sizes_.segments), most = sizes_.segments.capacity;
    if constexpr (is_ranges<Description>) {
      call_.reads("begins", description.begins, known);
      call_.reads("ends", description.ends, known);
    } else if constexpr (is_strided<Description>) {
      describe(Rows(description.length));
      if (description.stride < description.length || description.stride >= largest_index / larger<Index>(most, 1)) {
        call_.refuse("Rows has stride %lld; it must be at least their length, and the matrix have under 2^63 items",
                     static_cast<long long>(description.stride));
      } else if (sizes_.has_n && sizes_.segments.device_bytes == 0 && most > 0 && call_.ok() &&
                 (most - 1) * description.stride > sizes_.n.capacity - description.length) {
        call_.refuse("%lld rows that are %lld items apart do not fit in n = %lld", static_cast<long long>(most),
                     static_cast<long long>(description.stride), static_cast<long long>(sizes_.n.capacity));
      } else if (call_.ok()) {
        sizes_.row_gap = description.stride - description.length;
      }
    } else if constexpr (!is_rows<Description>) {
      call_.reads("offsets", description, known == 0 ? 0 : saturated_sum(known, 1));
    } else if (description.length < 0 || description.length >= largest_index / larger<Index>(most, 1)) {
      call_.refuse("Rows has length %lld; it must not be negative, nor the matrix have 2^63 items",
                   static_cast<long long>(description.length));
    } else if (sizes_.has_n && sizes_.segments.device_bytes == 0 && most * description.length > sizes_.n.capacity) {
      call_.refuse("%lld rows of %lld items do not fit in n = %lld", static_cast<long long>(most),
                   static_cast<long long>(description.length), static_cast<long long>(sizes_.n.capacity));
    } else {
      sizes_.has_rows = true;
      sizes_.row_length = description.length;
    }
  }

  CASK_EITHER_SIDE
  CASK_HOST_DEVICE void integer(const Parameter& parameter, Index value) {
    // There are that many slots for each segment, and all have to be counted.
    const Index most = smaller(parameter.most, largest_index / larger<Index>(sizes_.segments.capacity, 1));
    if (value >= parameter.least && value <= most) {
      sizes_.integer = value;
    } else {
      call_.refuse("%s is %lld; it must be from %lld to %lld", parameter.name, static_cast<long long>(value),
                   static_cast<long long>(parameter.least), static_cast<long long>(most));
    }
  }

  CASK_EITHER_SIDE
  template <class Key>
  CASK_HOST_DEVICE void order(const Ordering& ordering) {
    constexpr int bits = key_facts<Key>.bits;
    constexpr bool has_floats = key_facts<Key>.has_floats;
    if (ordering.any_order && !takes_slots) {
      call_.refuse("order is unsorted(), which only a top-k can be");
    } else if (!ordering.whole_key && has_floats) {
      call_.refuse("order has a bit range, which only integer keys can have");
    } else if (ordering.begin_bit < 0 || ordering.end_bit < ordering.begin_bit || ordering.end_bit > bits) {
      call_.refuse("order has the bit range [%d, %d); it must lie within [0, %d)", ordering.begin_bit, ordering.end_bit,
                   bits);
    }
  }

  CASK_EITHER_SIDE
  template <class Numbers, class Ids, class Weights>
  CASK_HOST_DEVICE void matrix(const Matrix<Numbers, Ids, Weights>& in) {
    bool gathers = is_given<Ids>;
    if constexpr (is_typed_at_run_time<Ids>) gathers = in.ids.exists();
    const Index items = sizes_.items(), rows = gathers ? first_item(items) : items;
    const Index most_rows = larger(larger(larger(items, sizes_.n.capacity), sizes_.segments.capacity), sizes_.integer);
    if (!std::is_same_v<Caller, Invocation>)
      return call_.refuse("in is a Matrix, which a call from a kernel cannot take");
    if (in.width < 0 || in.row_stride < 0 ||
        larger(in.width, in.row_stride) >= largest_index / larger<Index>(most_rows, 1)) {
      return call_.refuse("Matrix has width %lld and stride %lld; they must not be negative, nor give 2^63 numbers",
                          static_cast<long long>(in.width), static_cast<long long>(in.row_stride));
    }
    if (in.num_rows < first_item(items))
      return call_.refuse("Matrix gathers from %lld rows; it needs at least one", static_cast<long long>(in.num_rows));
    sizes_.width = in.width;
    // Only a plain one may be scanned in place. Where rows lie apart, an output may lie between them.
    const bool is_plain = !gathers && in.row_stride == in.width;
    call_.reads(is_plain ? "in" : "in's rows", in.numbers, (is_plain ? rows : first_item(rows)) * in.width);
    if constexpr (is_given<Ids>) call_.reads("in's ids", in.ids, items);
    if constexpr (is_given<Weights>) call_.reads("in's weights", in.factors, items);
  }

  void setting(const Parameter& parameter, const Setting& given) {
    if (given.device_bytes == 4)
      call_.reads(parameter.name, static_cast<const int*>(given.on_device), known_items(sizes_.segments));
    if (given.device_bytes == 8)
      call_.reads(parameter.name, static_cast<const Index*>(given.on_device), known_items(sizes_.segments));
    if (!(given.number >= static_cast<double>(parameter.least)))
      call_.refuse("%s is %g; it must be a number%s", parameter.name, given.number,
                   parameter.least == 0 ? ", and not negative" : "");
  }

  template <class T>
  CASK_HOST_DEVICE void init(const T&) {}
  CASK_EITHER_SIDE
  template <class T>
  CASK_HOST_DEVICE void init(const DeviceValue<T>& value) {
    call_.reads("init", value.pointer, 1);
  }

  /// A tile of runs reads the last key of the one before it, perhaps after that was written back in place. So in place
  /// such keys must keep their bits.
  template <int Place, class Out>
  static constexpr bool keeps_keys() {
    if constexpr (parameter_at<Call, Place>.items == Items::copies) {
      using From = item_t<source_t<Call, Place, Arguments...>>;
      using To = output_t<Out, From>;
      return Call::schema.parameters[Call::schema.place_of(parameter_at<Call, Place>.source)].items !=
                 Items::comparable ||
             std::is_same_v<From, To> || (is_integer<From> && is_integer<To>);
    } else {
      return true;
    }
  }
  template <int Place, class Out>
  static constexpr bool may_be_in_place = keeps_keys<Place, Out>();

  CASK_EITHER_SIDE
  template <int Place, class Out>
  CASK_HOST_DEVICE void writes(const Out& out) {
    constexpr Parameter parameter = parameter_at<Call, Place>;
    call_.writes(parameter.name, out, sizes_.touched(parameter.length) * sizes_.width,
                 may_be_in_place<Place, Out> ? parameter.in_place : nullptr);
    if constexpr (parameter.items == Items::indices || parameter.items == Items::counts ||
                  parameter.items == Items::segment_ids) {
      call_.holds(parameter.name, out, sizes_.largest(parameter.items, counts_both, counts_fewer));
    }
  }

  Caller& call_;
  Sizes sizes_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
