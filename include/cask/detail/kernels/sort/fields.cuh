// Keys of several fields, which are in lexicographic order. Their bits count from the last field's lowest.
#pragma once

#include <cask/detail/kernels/sort/orders.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <std::size_t>
void get();  // so that the compiler reads `get<0>(tuple)` as a call, and finds the tuple's own

template <class Key, class Visit>
CASK_DEVICE void each_field(Key& key, Visit& visit);

template <class Key, class Visit, std::size_t... Places>
CASK_DEVICE void each_element(Key& key, Visit& visit, std::index_sequence<Places...>) {
  (detail::each_field(get<Places>(key), visit), ...);
}

/// Calls `visit(field)` for each simple key within `key`, from the first.
template <class Key, class Visit>
CASK_DEVICE void each_field(Key& key, Visit& visit) {
  if constexpr (is_simple_key<Key>) {
    visit(key);
  } else if constexpr (is_wide_integer<number_t<Key>>) {
    const auto wide = detail::recast<number_t<Key>>(key);
    auto high = static_cast<std::conditional_t<std::is_same_v<number_t<Key>, __int128_t>, std::int64_t, std::uint64_t>>(
        wide >> 64);
    auto low = static_cast<std::uint64_t>(wide);
    visit(high);
    visit(low);
  } else if constexpr (compiles<if_pair_t, Key>) {
    detail::each_field(key.first, visit);
    detail::each_field(key.second, visit);
  } else if constexpr (compiles<if_list_t, Key>) {
    detail::each_field(key.head, visit);
    if constexpr (compiles<if_tail_t, Key>) detail::each_field(key.tail, visit);
  } else {
    detail::each_element(key, visit, std::make_index_sequence<std::tuple_size<Key>::value>{});
  }
}

template <class Field>
CASK_DEVICE unsigned_t<sizeof(Field)> bits_of_field(const Field& field) {
  return detail::from_bytes<unsigned_t<sizeof(Field)>>(&field);
}

/// The order of any key, as a comparison.
template <class Key>
struct FieldsLess {
  static constexpr int fields = key_facts<Key>.fields, bits = key_facts<Key>.bits;

  Ordering ordering;

  CASK_DEVICE bool operator()(Key a, Key b) const {
    const Array<Word, fields> first = codes_of(a), second = codes_of(b);
    bool is_less = false;
    CASK_UNROLL
    for (int i = fields - 1; i >= 0; --i) is_less = first[i] < second[i] || (first[i] == second[i] && is_less);
    return is_less;
  }

 private:
  CASK_DEVICE Array<Word, fields> codes_of(Key& key) const {
    Array<Word, fields> codes;
    int next = 0, lowest = bits;
    auto add = [&](auto& field) CASK_INLINE {
      constexpr int width = 8 * sizeof field;
      lowest -= width;
      const Ordering own{ordering.descending, ordering.whole_key, false, clamped(ordering.begin_bit - lowest, 0, width),
                         clamped(ordering.end_bit - lowest, 0, width)};
      codes[next++] = radix_order<std::decay_t<decltype(field)>>(own).code(detail::bits_of_field(field));
    };
    detail::each_field(key, add);
    return codes;
  }
};

/// An order for the engines that only compare keys.
template <class Key>
CASK_HOST_DEVICE auto order_of_keys(const Ordering& ordering) {
  if constexpr (is_simple_key<Key>) {
    return radix_order<Key>(ordering);
  } else {
    return ComparisonOrder<Key, FieldsLess<Key>>{{ordering}};
  }
}

/// The same from a call's `order`, which may be the caller's comparison.
CASK_EITHER_SIDE
template <class Key, class Given>
CASK_HOST_DEVICE auto order_from(const Given& given) {
  if constexpr (std::is_same_v<Given, cask::Order>) {
    return order_of_keys<Key>(ordering_of(given));
  } else {
    return ComparisonOrder<Key, Given>{given};
  }
}

/// Fields of up to 64 bits in all are packed into one unsigned integer of the same order. That loses the bits of a NaN
/// and the sign of a zero, so keys with floats cannot be unpacked for an output.
template <class Key, class OutKeys>
constexpr bool is_packable = key_facts<Key>.bits <= 64 && (!key_facts<Key>.has_floats || is_none<OutKeys>);

template <class Key>
using packed_t = unsigned_t<key_facts<Key>.bits <= 16   ? 2
                            : key_facts<Key>.bits <= 32 ? 4
                                                        : 8>;

template <class Keys>
struct PackKey {
  static constexpr int bits = key_facts<item_t<Keys>>.bits;

  Keys keys;

  CASK_DEVICE Word operator()(Index i) const {
    item_t<Keys> key = detail::read(keys, i);
    Word packed = 0;
    int lowest = bits;
    auto add = [&](auto& field) CASK_INLINE {
      lowest -= 8 * sizeof field;
      packed |= Word{radix_order<std::decay_t<decltype(field)>>({}).code(detail::bits_of_field(field))} << lowest;
    };
    detail::each_field(key, add);
    return packed;
  }
};

template <class Key>
struct UnpackKey {
  static constexpr int bits = key_facts<Key>.bits;

  CASK_DEVICE Key operator()(Word packed) const {
    Key key = blank<Key>();
    int lowest = bits;
    auto fill = [&](auto& field) CASK_INLINE {
      using Field = std::decay_t<decltype(field)>;
      lowest -= 8 * sizeof field;
      const auto own = static_cast<unsigned_t<sizeof field>>(packed >> lowest ^ radix_order<Field>({}).flip);
      field = detail::from_bytes<Field>(&own);
    };
    detail::each_field(key, fill);
    return key;
  }
};

// Other keys can stand for themselves by their ranks in a sort of the whole array. The bounds matter only if the keys
// changed under that sort.

struct NoteRank {
  const Word* positions;
  Word* ranks;
  Word last;
  CASK_DEVICE void operator()(Index rank) const { ranks[smaller(positions[rank], last)] = rank; }
};

template <class Key>
struct KeyOfRank {
  const Key* sorted;
  Word last;
  CASK_DEVICE Key operator()(Word rank) const { return sorted[smaller(rank, last)]; }
};

/// An output that is given `decode(item)`.
template <class Decode, class Out>
struct Decoded {
  Decode decode;
  Out out;
};

template <class Decode, class Out>
struct Writer<Decoded<Decode, Out>> {
  CASK_DEVICE static void write(const Decoded<Decode, Out>& decoded, Index index, Word item) {
    detail::write(decoded.out, index, decoded.decode(item));
  }
};

/// A key that cannot be unpacked rides beside its value.
template <class Key, class Value>
struct Rider {
  bits_t<Key> key;
  bits_t<Value> value;
};

template <class Keys, class Values>
struct MakeRider {
  using Key = item_t<Keys>;
  using Value = item_t<Values>;

  Keys keys;
  Values values;

  CASK_DEVICE Rider<Key, Value> operator()(Index i) const {
    return {detail::recast<bits_t<Key>>(detail::read(keys, i)), detail::recast<bits_t<Value>>(detail::read(values, i))};
  }
};

template <class OutKeys, class OutValues>
struct RiderOutputs {
  OutKeys keys;
  OutValues values;
};

template <class OutKeys, class OutValues>
struct Writer<RiderOutputs<OutKeys, OutValues>> {
  template <class Key, class Value>
  CASK_DEVICE static void write(const RiderOutputs<OutKeys, OutValues>& out, Index index,
                                const Rider<Key, Value>& rider) {
    detail::write(out.keys, index, detail::recast<Key>(rider.key));
    detail::write(out.values, index, detail::recast<Value>(rider.value));
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
