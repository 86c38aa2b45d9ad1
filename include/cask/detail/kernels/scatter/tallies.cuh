// A tally keeps an output as `planes` words that start at zero, and takes each item by integer additions or maxima of
// those. So the order of the items does not matter. It has
//   Item, parts, adds
//   term(item, part)
//   result(word, used)    where `word(plane)` gives an output's words, which are zero outside the span `used`
#pragma once

#include <cask/detail/kernels/reduce/folds.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct Term {
  int plane;
  Word word;  // 0 changes nothing
};

template <class T>
struct IntegerSum {
  using Item = T;
  static constexpr int parts = 1, planes = 1;
  static constexpr bool adds = true;

  CASK_DEVICE static Term term(T item, int) { return {0, static_cast<Word>(item)}; }

  template <class WordOf>
  CASK_DEVICE static T result(WordOf word, Span) {
    return static_cast<T>(word(0));
  }
};

/// By codes that rise towards the wanted end. NaN has the highest, and -0 counts as less than +0.
template <class T, class Result>
struct ExtremeTally {
  using Item = T;
  using Bits = unsigned_t<sizeof(T)>;
  static constexpr int parts = 1, planes = 1;
  static constexpr bool adds = false, is_float = std::is_floating_point_v<T>;
  static constexpr Bits ones = highest_number<Bits>, sign = std::is_signed_v<T> ? ones ^ ones >> 1 : 0;

  bool least;
  Result if_empty;

  [[nodiscard]] CASK_DEVICE Term term(T item, int) const {
    const auto bits = detail::recast<Bits>(item);
    if constexpr (is_float) {
      if ((bits & ~sign) > detail::recast<Bits>(T{highest_number<T>})) return {0, ones};
    }
    return {0, static_cast<Bits>(bits ^ (is_float && bits >= sign ? ones : sign) ^ (least ? ones : 0))};
  }

  template <class WordOf>
  CASK_DEVICE Result result(WordOf word, Span) const {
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
  using Bits = unsigned_t<sizeof(T)>;
  static constexpr bool adds = true;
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

  [[nodiscard]] CASK_DEVICE Term term(T item, int part) const {
    constexpr Bits hidden = Bits{1} << fraction_bits<T>;
    const auto bits = detail::recast<Bits>(item);
    const bool negative = bits >> sign_bit != 0;
    const int field = static_cast<int>(bits >> fraction_bits<T>) & special_field;
    if (field == special_field) return {planes - (bits % hidden != 0 ? 1 : negative ? 2 : 3), part == 0 ? 1U : 0U};
    const auto digits =
        static_cast<int>((bits % hidden | (field != 0 ? hidden : 0)) >> part * part_bits) & ((1 << part_bits) - 1);
    const int exponent = larger(field, 1) - 1 + part * part_bits, plane = static_cast<int>(exponent * reciprocal >> 20);
    return {plane, static_cast<Word>(Index{negative ? -digits : digits} * (1 << (exponent - plane * span)))};
  }

  template <class WordOf>
  CASK_DEVICE T result(WordOf word, Span used) const {
    constexpr Bits infinity = Bits{special_field} << fraction_bits<T>;
    if (used.end > planes - 3) {
      const bool rises = word(planes - 3) != 0, falls = word(planes - 2) != 0;
      if (word(planes - 1) != 0 || (rises && falls)) return detail::recast<T>(Bits{highest_number<Bits> >> 1});
      return detail::recast<T>(falls ? infinity | Bits{1} << sign_bit : infinity);
    }
    // From the top, until the planes below can change only the last bits. Of those, the carry counts, and whether more
    // is left.
    const auto signed_word = [&](int plane) { return static_cast<Index>(word(plane)); };
    __int128_t sum = 0, carry = 0;
    int last = static_cast<int>(used.end);
    while (last > used.begin && (sum >> 70 == 0 || sum >> 70 == -1)) sum = sum * (1 << span) + signed_word(--last);
    bool has_more = false;
    for (int plane = static_cast<int>(used.begin); plane < last; ++plane) {
      carry += signed_word(plane);
      has_more = has_more || (carry & ((1 << span) - 1)) != 0;
      carry >>= span;
    }
    sum = 2 * (sum + carry) + (has_more ? 1 : 0);
    const Bits size = smaller(rounded(static_cast<__uint128_t>(sum < 0 ? -sum : sum), last * span - 1), infinity);
    return detail::recast<T>(sum < 0 ? size | Bits{1} << sign_bit : size);
  }

 private:
  /// The bits of `size` times 2^shift of the least subnormal, to the nearest and then to even.
  CASK_DEVICE static Bits rounded(__uint128_t size, int shift) {
    if (size == 0) return 0;
    int length = 0;
    while (size >> length >> 32 != 0) length += 32;
    length += log2_of(static_cast<unsigned>(size >> length)) + 1;
    const int exponent = larger(length + shift - precision, 0), dropped = exponent - shift;
    if (exponent >= special_field) return highest_number<Bits>;
    const auto kept = dropped <= 0 ? size << -dropped
                                   : (size + (__uint128_t{1} << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped;
    return (static_cast<Bits>(exponent) << fraction_bits<T>)+static_cast<Bits>(kept);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
