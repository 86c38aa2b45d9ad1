// A tally keeps an output as `planes` words that start at zero, and takes each item by integer additions or maxima of
// those. So the order of the items does not matter. It has
//   Item, Counter, parts, adds, has_planes
//   term(item, part)
//   result(word, used)    where `word(plane)` gives an output's words, which are zero outside the planes `used`
#pragma once

#include <cask/detail/kernels/reduce/folds.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Counter>
struct Term {
  int plane;
  Counter word;  // 0 changes nothing
};

struct Planes {
  int first, end;

  [[nodiscard]] CASK_DEVICE int count() const { return end - first; }
  [[nodiscard]] CASK_DEVICE Planes with(int plane) const { return {smaller(first, plane), larger(end, plane + 1)}; }
};

template <class T>
using counter_for_t = std::conditional_t<sizeof(T) <= 4, unsigned, Word>;

template <class T>
struct IntegerSum {
  using Item = T;
  using Counter = counter_for_t<T>;
  static constexpr int parts = 1, planes = 1;
  static constexpr bool adds = true, has_planes = false;

  CASK_DEVICE static Term<Counter> term(T item, int) { return {0, static_cast<Counter>(item)}; }

  template <class WordOf>
  CASK_DEVICE static T result(WordOf word, Planes) {
    return static_cast<T>(word(0));
  }
};

/// By codes that rise towards the wanted end. NaN has the highest, and -0 counts as less than +0.
template <class T, class Result>
struct ExtremeTally {
  using Item = T;
  using Counter = counter_for_t<T>;
  using Bits = unsigned_t<sizeof(T)>;
  static constexpr int parts = 1, planes = 1;
  static constexpr bool adds = false, has_planes = false, is_float = std::is_floating_point_v<T>;
  static constexpr Bits ones = highest_number<Bits>, sign = std::is_signed_v<T> ? ones ^ ones >> 1 : 0;

  bool least;
  Result if_empty;

  [[nodiscard]] CASK_DEVICE Term<Counter> term(T item, int) const {
    const auto bits = detail::recast<Bits>(item);
    if constexpr (is_float) {
      if ((bits & ~sign) > detail::recast<Bits>(T{highest_number<T>})) return {0, ones};
    }
    return {0, static_cast<Bits>(bits ^ (is_float && bits >= sign ? ones : sign) ^ (least ? ones : 0))};
  }

  template <class WordOf>
  CASK_DEVICE Result result(WordOf word, Planes) const {
    if (word(0) == 0) return if_empty;
    const auto code = static_cast<Bits>(word(0) ^ (least ? ones : 0));
    return detail::convert<Result>(
        detail::recast<T>(static_cast<Bits>(code ^ (is_float && code < sign ? ones : sign))));
  }
};

/// The exact sum, rounded once. The exponents are cut into planes of `span` each. Within its plane a float is an
/// integer, and the span is so short that all items of a call cannot overflow a word. A double is two such integers.
/// The last three planes count +inf, -inf and NaN.
template <class T>
struct ExactSum {
  using Item = T;
  using Counter = Word;
  using Bits = unsigned_t<sizeof(T)>;
  static constexpr bool adds = true, has_planes = true;
  static constexpr int parts = sizeof(T) / 4, precision = fraction_bits<T> + 1, part_bits = divide_up(precision, parts);
  static constexpr int sign_bit = 8 * sizeof(T) - 1, special_field = (1 << (sign_bit - fraction_bits<T>)) - 1;
  static constexpr Index most_items = Index{1} << 36;

  int span, planes;
  unsigned reciprocal;  // of the span, in 20 bits

  static ExactSum of(Index n) {
    int span = 24;
    while (span > 1 && n > Index{1} << (64 - part_bits - span)) --span;
    return {span, (special_field - 2 + (parts - 1) * part_bits) / span + 4, (1U << 20) / span + 1};
  }

  [[nodiscard]] CASK_DEVICE Term<Counter> term(T item, int part) const {
    const auto bits = detail::recast<Bits>(item);
    const int sign = bits >> sign_bit != 0 ? -1 : 1;
    auto digits = static_cast<int>(digits_of(bits) >> part * part_bits);
    if (parts > 1) digits &= (1 << part_bits) - 1;
    int exponent = exponent_of(field_of(bits), part);
    if (field_of(bits) == special_field) {
      exponent = (planes - (bits % hidden != 0 ? 1 : sign < 0 ? 2 : 3)) * span;
      digits = sign;
    }
    const int plane = plane_of(exponent);
    return {plane, static_cast<Word>(Index{digits} *
                                     static_cast<int>(static_cast<unsigned>(sign) << (exponent - plane * span)))};
  }

  template <class WordOf>
  CASK_DEVICE T result(WordOf word, Planes used) const {
    if (used.end > planes - 3) {
      const bool rises = word(planes - 3) != 0, falls = word(planes - 2) != 0;
      if (word(planes - 1) != 0 || (rises && falls)) return detail::recast<T>(Bits{highest_number<Bits> >> 1});
      return detail::recast<T>(infinity | (falls ? Bits{1} << sign_bit : 0));
    }
    // From the top, until the planes below can change only the last bits. Of those, the carry counts, and whether more
    // is left.
    const auto signed_word = [&](int plane) { return static_cast<Index>(word(plane)); };
    __int128_t sum = 0, carry = 0;
    int last = used.end;
    while (last > used.first && (sum >> 70 == 0 || sum >> 70 == -1)) sum = sum * (1 << span) + signed_word(--last);
    bool has_more = false;
    for (int plane = used.first; plane < last; ++plane) {
      carry += signed_word(plane);
      has_more = has_more || (carry & ((1 << span) - 1)) != 0;
      carry >>= span;
    }
    sum = 2 * (sum + carry) + (has_more ? 1 : 0);
    return nearest(sum, last * span - 1);
  }

  /// The sum of a few items as one integer, which holds them if their exponents are near that of the first.
  struct Window {
    static constexpr int exponents = 127 - 12 - precision;  // for up to 2^12 items

    __int128_t sum = 0;
    int least = 0;
    bool holds_all = true;

    CASK_DEVICE void add(T item) {
      const auto bits = detail::recast<Bits>(item);
      const auto digits = static_cast<Index>(digits_of(bits));
      if (digits == 0) return;
      const int exponent = exponent_of(field_of(bits), 0);
      if (sum == 0) least = exponent - exponents / 2;
      const auto shift = static_cast<unsigned>(exponent - least);
      holds_all = holds_all && shift < exponents && field_of(bits) != special_field;
      if (holds_all)
        sum += static_cast<__int128_t>(static_cast<__uint128_t>(bits >> sign_bit != 0 ? -digits : digits) << shift);
    }
    [[nodiscard]] CASK_DEVICE T result() const { return nearest(sum, least); }
  };

  /// Rises with the exponent, and is 0 for zero alone.
  CASK_DEVICE static unsigned size_of(T item) {
    const auto bits = detail::recast<Bits>(item);
    return static_cast<Bits>(bits << 1) == 0 ? 0 : field_of(bits) + 1;
  }

  /// The planes of the items whose sizes are from `least` to `greatest`.
  [[nodiscard]] CASK_DEVICE Planes planes_of(unsigned least, unsigned greatest) const {
    const auto plane = [&](unsigned size, int part) { return plane_of(exponent_of(static_cast<int>(size) - 1, part)); };
    return {smaller(plane(least, 0), planes - 3), greatest > special_field ? planes : plane(greatest, parts - 1) + 1};
  }

 private:
  static constexpr Bits hidden = Bits{1} << fraction_bits<T>, infinity = Bits{special_field} << fraction_bits<T>;

  CASK_DEVICE static int field_of(Bits bits) { return static_cast<int>(bits >> fraction_bits<T>) & special_field; }
  CASK_DEVICE static int exponent_of(int field, int part) { return larger(field, 1) - 1 + part * part_bits; }
  [[nodiscard]] CASK_DEVICE int plane_of(int exponent) const { return static_cast<int>(exponent * reciprocal >> 20); }
  CASK_DEVICE static Bits digits_of(Bits bits) {
    return (bits & highest_number<Bits> >> 1) - exponent_of(field_of(bits), 0) * hidden;
  }

  /// `sum` times 2^shift of the least subnormal, to the nearest and then to even.
  CASK_DEVICE static T nearest(__int128_t sum, int shift) {
    if (sum == 0) return 0;
    const auto size = static_cast<__uint128_t>(sum < 0 ? -sum : sum);
    const auto high = static_cast<Word>(size >> 64);
    auto leading = static_cast<Word>(size);
    if (high != 0) {  // the last bit also stands for all below it
      const int dropped = 1 + log2_of(high);
      leading = static_cast<Word>(size >> dropped) | (leading << (64 - dropped) != 0 ? 1 : 0);
      shift += dropped;
    }
    const auto rounded = detail::recast<Bits>(static_cast<T>(leading));
    const int field = field_of(rounded) + shift - (special_field / 2 + fraction_bits<T> - 1);
    Bits bits = field >= special_field ? infinity : field * hidden + rounded % hidden;
    if (field <= 0) bits = static_cast<Bits>(shift >= 0 ? leading << shift : leading >> -shift);  // which is exact
    return detail::recast<T>(sum < 0 ? bits | Bits{1} << sign_bit : bits);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
