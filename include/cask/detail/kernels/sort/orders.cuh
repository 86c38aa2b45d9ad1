// An order turns a key and its position into an entry, and compares entries. The position breaks ties, so no two
// entries are equal, splitters divide equal keys evenly, and steps that are not stable still give the stable order.
//
// An order has Key, Entry, is_radix, entry(key, position), less(a, b) and key_of(entry, keys); and, for keys alone,
// precedes(a, b).
#pragma once

#include <cask/detail/base/keys.hpp>
#include <cask/detail/simt/items.cuh>
#include <cask/order.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Code>
struct RadixEntry;

template <>
struct alignas(8) RadixEntry<std::uint32_t> {
  unsigned position;
  std::uint32_t bits;

  CASK_DEVICE static RadixEntry of(std::uint32_t code, unsigned position) { return {position, code}; }
  [[nodiscard]] CASK_DEVICE std::uint32_t code() const { return bits; }
  CASK_DEVICE bool operator<(const RadixEntry& other) const {
    return (Word{bits} << 32 | position) < (Word{other.bits} << 32 | other.position);
  }
};

/// In three words, since a fourth of padding would cost shared memory.
template <>
struct RadixEntry<std::uint64_t> {
  unsigned position, low, high;

  CASK_DEVICE static RadixEntry of(std::uint64_t code, unsigned position) {
    return {position, static_cast<unsigned>(code), static_cast<unsigned>(code >> 32)};
  }
  [[nodiscard]] CASK_DEVICE std::uint64_t code() const { return std::uint64_t{high} << 32 | low; }
  CASK_DEVICE bool operator<(const RadixEntry& other) const {
    const bool by_rest = (Word{low} << 32 | position) < (Word{other.low} << 32 | other.position);
    return (high < other.high) | ((high == other.high) & by_rest);
  }
};

/// Numbers, seen as their `Bits`, in the order of an unsigned code. All integers of a width share one, as do all
/// floats.
template <class Bits, bool Floating>
struct RadixOrder {
  using Key = Bits;
  using Code = unsigned_t<larger<std::size_t>(sizeof(Bits), 4)>;
  using Entry = RadixEntry<Code>;
  static constexpr bool is_radix = true, is_floating = Floating;
  static constexpr Code all_bits = std::numeric_limits<Bits>::max(), sign = all_bits / 2 + 1;

  Code flip = 0;         // the bits to invert
  Code mask = all_bits;  // the bits that count
  Code infinity = 0;

  [[nodiscard]] CASK_DEVICE Code code(Bits key) const {
    Code bits = key;
    if constexpr (Floating) {
      const Code size = bits & ~sign;
      if (bits >= sign) bits = size == 0 ? 0 : bits ^ (sign - 1);
      if (size > infinity) bits = sign - 1;
      return bits ^ flip;
    } else {
      return (bits ^ flip) & mask;
    }
  }

  /// Whether other keys have this one's code, although all bits count: -0 and NaN.
  [[nodiscard]] CASK_DEVICE bool is_special([[maybe_unused]] Bits key) const {
    if constexpr (Floating) {
      return key == sign || (key & ~sign) > infinity;
    } else {
      return false;
    }
  }

  /// The code of a key that is not special, in fewer steps.
  [[nodiscard]] CASK_DEVICE Code plain_code(Bits key) const { return Floating ? mirrored(key) ^ flip : code(key); }

  /// The inverse of plain_code, where all bits count.
  [[nodiscard]] CASK_DEVICE Bits plain_key(Code code) const { return static_cast<Bits>(mirrored(code ^ flip)); }

  /// Turns round the order of negative floats.
  [[nodiscard]] CASK_DEVICE static Code mirrored(Code bits) {
    const auto is_negative = !Floating ? 0 : static_cast<std::make_signed_t<Bits>>(bits) >> (8 * sizeof(Bits) - 1);
    return bits ^ (static_cast<Code>(is_negative) & (sign - 1));
  }

  /// The least code among four keys. Floats are compared as they are, which saves three codes.
  [[nodiscard]] CASK_DEVICE Code least_code(Bits a, Bits b, Bits c, Bits d) const {
    if constexpr (Floating && sizeof(Bits) == sizeof(float)) {
      const auto first = [descending = flip < sign](Bits x, Bits y) {
        const auto p = from_bytes<float>(&x), q = from_bytes<float>(&y);
        const float result = descending ? extreme_or_nan<true>(p, q) : least_number(p, q);
        return from_bytes<Bits>(&result);
      };
      return code(first(first(a, b), first(c, d)));
    } else {
      return smaller(smaller(code(a), code(b)), smaller(code(c), code(d)));
    }
  }

  /// Whether equal codes mean equal bits, for every key.
  [[nodiscard]] CASK_HOST_DEVICE bool keeps_all_bits() const { return !Floating && mask == all_bits; }

  [[nodiscard]] CASK_DEVICE Entry entry(const Bits& key, unsigned position) const {
    return Entry::of(code(key), position);
  }
  [[nodiscard]] CASK_DEVICE static Entry last_entry() { return Entry::of(~Code{0}, ~0U); }
  [[nodiscard]] CASK_DEVICE bool less(const Entry& a, const Entry& b) const { return a < b; }

  [[nodiscard]] CASK_DEVICE bool precedes(Bits a, Bits b) const { return code(a) < code(b); }

  /// Decodes the key where its code tells all of it, and else reads it again.
  [[nodiscard]] CASK_DEVICE Bits key_of(const Entry& entry, const Bits* original) const {
    const Code bits = entry.code() ^ flip;
    if constexpr (Floating) {
      if (bits == 0 || bits == sign - 1) return *original;
      return static_cast<Bits>(bits >= sign ? bits ^ (sign - 1) : bits);
    } else {
      return keeps_all_bits() ? static_cast<Bits>(bits) : *original;
    }
  }
};

template <class Key>
CASK_HOST_DEVICE auto radix_order(Ordering ordering) {
  using Order = RadixOrder<unsigned_t<sizeof(Key)>, is_float_key<Key>>;
  using Code = typename Order::Code;
  Order order;
  order.flip = (has_sign_bit<Key>() ? Order::sign : 0) ^ (ordering.descending ? Order::all_bits : 0);
  if constexpr (is_float_key<Key>) {
    order.infinity = static_cast<Code>(bits_of_infinity<Key>());
  } else if (!ordering.whole_key) {
    const auto below = [](int bit) { return bit == 0 ? Code{0} : Code{Order::all_bits} >> (8 * sizeof(Key) - bit); };
    order.mask = below(ordering.end_bit) & ~below(ordering.begin_bit);
  }
  return order;
}

/// Any keys, in the order of the caller's `Less`. An entry holds a small key, and points to a large one.
template <class T, class Less>
struct ComparisonOrder {
  using Key = held_t<T>;
  static constexpr bool is_radix = false;
  static constexpr bool holds_key = sizeof(T) <= 12;

  struct alignas(sizeof(T) <= 4 ? 8 : larger<std::size_t>(holds_key ? alignof(T) : 8, 4)) Entry {
    std::conditional_t<holds_key, Key, const Key*> key;
    unsigned position;
  };

  mutable Less key_less;

  /// A large `key` must stay where it is for as long as the entry is used.
  [[nodiscard]] CASK_DEVICE Entry entry(const Key& key, unsigned position) const {
    if constexpr (holds_key) {
      return {key, position};
    } else {
      return {&key, position};
    }
  }

  [[nodiscard]] CASK_DEVICE bool precedes(const Key& a, const Key& b) const {
    T left = detail::recast<T>(a), right = detail::recast<T>(b);
    return static_cast<bool>(key_less(left, right));
  }

  /// No entry is less than itself, whatever the caller's comparison says. So ranks found by counting stay in bounds.
  [[nodiscard]] CASK_DEVICE bool less(const Entry& a, const Entry& b) const {
    const bool a_first = a.position < b.position;  // then it stays first unless `b` is less
    const bool swapped =
        precedes(key_of(detail::either(a_first, b, a), nullptr), key_of(detail::either(a_first, a, b), nullptr));
    return (swapped != a_first) & (a.position != b.position);
  }

  [[nodiscard]] CASK_DEVICE Key key_of(const Entry& entry, const Key*) const {
    if constexpr (holds_key) {
      return entry.key;
    } else {
      return *entry.key;
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
