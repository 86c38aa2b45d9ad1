// An order turns a key and its position into an entry, and compares entries. The position breaks ties, so no two
// entries are equal, splitters divide equal keys evenly, and steps that are not stable still give the stable order.
//
// An order has Key, Entry, is_radix, entry(key, position), less(a, b) and key_of(entry, keys).
#pragma once

#include <cask/detail/simt/intrinsics.cuh>
#include <cask/order.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

template <std::size_t Bytes>
using unsigned_t = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t, std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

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
    return (__uint128_t{code()} << 32 | position) < (__uint128_t{other.code()} << 32 | other.position);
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
constexpr bool is_floating = std::is_floating_point_v<widened_t<Key>>;

template <class Key>
CASK_HOST_DEVICE auto radix_order(Ordering ordering) {
  using Order = RadixOrder<unsigned_t<sizeof(Key)>, is_floating<Key>>;
  using Code = typename Order::Code;
  Order order;
  order.flip =
      (is_floating<Key> || std::is_signed_v<Key> ? Order::sign : 0) ^ (ordering.descending ? Order::all_bits : 0);
  if constexpr (is_floating<Key>) {
    constexpr int fraction_bits = std::is_same_v<Key, __half> ? 10 : sizeof(Key) == 2 ? 7 : sizeof(Key) == 4 ? 23 : 52;
    order.infinity = (Order::sign - 1) >> fraction_bits << fraction_bits;
  } else if (!ordering.whole_key) {
    const auto below = [](int bit) { return bit == 0 ? Code{0} : Code{Order::all_bits} >> (8 * sizeof(Key) - bit); };
    order.mask = below(ordering.end_bit) & ~below(ordering.begin_bit);
  }
  return order;
}

/// Any keys, in the order of the caller's `Less`. An entry holds a small key, and points to a large one.
template <class T, class Less>
struct ComparisonOrder {
  using Key = T;
  static constexpr bool is_radix = false;
  static constexpr bool holds_key = sizeof(T) <= 12;

  struct alignas(sizeof(T) <= 4 ? 8 : larger<std::size_t>(holds_key ? alignof(T) : 8, 4)) Entry {
    std::conditional_t<holds_key, T, const T*> key;
    unsigned position;
  };

  mutable Less key_less;

  /// A large `key` must stay where it is for as long as the entry is used.
  [[nodiscard]] CASK_DEVICE Entry entry(const T& key, unsigned position) const {
    if constexpr (holds_key) {
      return {key, position};
    } else {
      return {&key, position};
    }
  }

  [[nodiscard]] CASK_DEVICE bool less(const Entry& a, const Entry& b) const {
    const bool a_first = a.position < b.position;  // then it stays first unless `b` is less
    T left = key_of(either(a_first, b, a), nullptr), right = key_of(either(a_first, a, b), nullptr);
    return static_cast<bool>(key_less(left, right)) != a_first;
  }

  [[nodiscard]] CASK_DEVICE T key_of(const Entry& entry, const T*) const {
    if constexpr (holds_key) {
      return entry.key;
    } else {
      return *entry.key;
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
