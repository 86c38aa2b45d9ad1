// A quick look at a lane's keys, which tells for most of them that they lie below or above a range of codes.
#pragma once

#include <cask/detail/kernels/sort/orders.cuh>
#include <cask/detail/simt/chunk.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Results have a bit for each key, and that of a NaN is never set. Floats of up to 32 bits are taken as the top of a
/// `float` and subtracted from the bound: a multiprocessor subtracts twice as fast as it compares.
template <class Order, class Layout>
class Screen {
  using Key = typename Order::Key;
  using Code = typename Order::Code;
  static constexpr bool as_floats = Order::is_floating && sizeof(Key) <= 4;
  static constexpr int spare_bits = as_floats ? 32 - 8 * static_cast<int>(sizeof(Key)) : 0;
  static constexpr int count = Layout::rows * Layout::width;

 public:
  /// A float is negated so that a key beyond it gives a negative sum.
  using Bound = std::conditional_t<as_floats, float, Code>;

  /// For the keys below `code`, or if `inclusive`, for those up to it.
  CASK_DEVICE static Bound lower(const Order& order, Code code, bool inclusive) {
    return bound(order, inclusive && code != Order::all_bits ? code + 1 : code, 1);
  }
  CASK_DEVICE static Bound upper(const Order& order, Code code, bool inclusive) {
    return bound(order, inclusive && code != 0 ? code - 1 : code, -1);
  }

  CASK_DEVICE Screen(const Order& order, const Fragment<Key, Layout>& keys) : order_(order), keys_(keys) {}

  template <bool Later>
  [[nodiscard]] CASK_DEVICE unsigned beyond(Bound bound) const {
    if constexpr (as_floats) {
      // A NaN stands for a code before all numbers, or after them.
      if (bound != bound) return recast<int>(bound) < 0 ? numbers() : 0;
      const float scale = is_descending(order_) == Later ? 1 : -1;
      const unsigned bits = gather([&](Key key) { return sign_of_multiply_add(float_of(key), scale, bound); });
      return sizeof(Key) == 4 || order_.infinity << spare_bits == 0x7f800000U ? bits : bits & numbers();
    } else {
      return gather([&](Key key) {
        const Code code = order_.code(key);
        return (Later ? code > bound : code < bound) && !(Order::is_floating && code == Order::all_bits) ? 1U << 31 : 0;
      });
    }
  }

  /// The least code among `some` keys, in an ascending order; all ones if there are none.
  [[nodiscard]] CASK_DEVICE Code least_of(unsigned some) const {
    Bound least = highest_number<Bound>;
    CASK_UNROLL
    for (int i = 0; i < count; ++i) {
      const Key key = keys_(i / Layout::width, i % Layout::width);
      if ((some >> i & 1U) == 0) continue;
      if constexpr (as_floats) {
        least = least_number(least, float_of(key));
      } else {
        least = smaller(least, order_.code(key));
      }
    }
    if constexpr (as_floats) {
      return some == 0 ? ~Code{0} : order_.code(static_cast<Key>(recast<unsigned>(least) >> spare_bits));
    } else {
      return least;
    }
  }

  /// By a tree of selects, which is a little quicker than a load from the cache.
  [[nodiscard]] CASK_DEVICE Key key_of(unsigned i) const {
    Key keys[count];
    CASK_UNROLL
    for (int j = 0; j < count; ++j) keys[j] = keys_(j / Layout::width, j % Layout::width);
    CASK_UNROLL
    for (int half = count / 2; half > 0; half /= 2) {
      CASK_UNROLL
      for (int j = 0; j < count / 2; ++j) {
        if (j < half) keys[j] = (i & half) != 0 ? keys[j + half] : keys[j];
      }
    }
    return keys[0];
  }

  /// The place of the key with bit `i`, from this lane's first.
  CASK_DEVICE static unsigned offset_of(unsigned i) {
    return i * (warp_size + 1) & ~((warp_size - 1U) * Layout::width);
  }

 private:
  CASK_DEVICE static bool is_descending(const Order& order) { return order.flip < Order::sign; }
  CASK_DEVICE static float float_of(Key key) { return recast<float>(static_cast<unsigned>(key) << spare_bits); }

  /// No key has the code of -0, so a bound there moves on in `direction`.
  CASK_DEVICE static Bound bound([[maybe_unused]] const Order& order, Code code, [[maybe_unused]] int direction) {
    if constexpr (as_floats) {
      const unsigned key = order.plain_key(order.plain_key(code) == Order::sign ? code + direction : code);
      const unsigned nan = (key & ~Order::sign) > order.infinity ? ~0U >> 1 : 0;
      unsigned bits = (key << spare_bits | nan) ^ (is_descending(order) == (direction < 0) ? 1U << 31 : 0);
      if (bits == 1U << 31) bits = 0;
      forget_origin(bits);
      return recast<float>(bits);
    } else {
      return code;
    }
  }

  /// Of the top bit of each `test(key)`.
  template <class Test>
  [[nodiscard]] CASK_DEVICE unsigned gather(Test test) const {
    unsigned bits = 0;
    CASK_UNROLL
    for (int i = count - 1; i >= 0; --i)
      bits = shift_in_top_bit(bits, test(keys_(i / Layout::width, i % Layout::width)));
    return bits;
  }

  [[nodiscard]] CASK_DEVICE unsigned numbers() const {
    return gather([&](Key key) { return (key & ~Order::sign) - order_.infinity - 1; });
  }

  const Order& order_;
  const Fragment<Key, Layout>& keys_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
