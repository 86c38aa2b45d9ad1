#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/detail/base/config.hpp>
#include <cstdint>
#include <type_traits>

namespace cask {
namespace detail {
inline namespace CASK_LAYOUT {

/// One number, or an array of them on the device.
struct Setting {
  double number = 0;
  const void* on_device = nullptr;
  std::uint8_t device_bytes = 0;  // 4 or 8 for an array, else 0
  bool is_integer = false;

  template <class T>
  static Setting of(T given) {
    using Number = std::remove_cv_t<std::remove_pointer_t<T>>;
    static_assert(
        std::is_arithmetic_v<Number> &&
            (!std::is_pointer_v<T> || (std::is_signed_v<Number> && (sizeof(Number) == 4 || sizeof(Number) == 8))),
        "cask: a setting must be a number, or a device pointer to floats or signed integers of 32 or 64 bits");
    if constexpr (std::is_pointer_v<T>) {
      return {0, given, sizeof(Number), std::is_integral_v<Number>};
    } else {
      return {static_cast<double>(given)};
    }
  }
};

struct SamplingSettings {
  Setting temperature{1}, top_k{0}, top_p{1}, min_p{0};
};

}  // namespace CASK_LAYOUT
}  // namespace detail

inline namespace CASK_LAYOUT {

/// How Sample draws. Each setting is a number, or a device pointer to one for each row. They apply in this order.
class Sampling {
 public:
  /// Divides the logits. 0 takes the greatest.
  template <class T>
  Sampling& temperature(T t) {
    return set(settings_.temperature, t);
  }

  /// Keeps the `k` greatest, with the lowest index first among equals; all if `k` <= 0.
  template <class T>
  Sampling& top_k(T k) {
    return set(settings_.top_k, k);
  }

  /// Of their softmax, keeps the fewest greatest whose mass reaches `p`.
  template <class T>
  Sampling& top_p(T p) {
    return set(settings_.top_p, p);
  }

  /// Drops those below `m` times the greatest probability.
  template <class T>
  Sampling& min_p(T m) {
    return set(settings_.min_p, m);
  }

 private:
  template <class T>
  Sampling& set(detail::Setting& setting, T given) {
    setting = detail::Setting::of(given);
    return *this;
  }

  friend const detail::SamplingSettings& settings_in(const Sampling& sampling) { return sampling.settings_; }

  detail::SamplingSettings settings_;
};

}  // namespace CASK_LAYOUT
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
