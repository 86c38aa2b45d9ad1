#pragma once

#include <cask/detail/base/config.hpp>

namespace cask::detail {
inline namespace CASK_LAYOUT {

/// The way into the public templates. A friend function would be looked up beside the caller's item type too.
struct Access {
  template <class Result>
  static auto& state_of(const Result& result) {
    return *result.state_;
  }
  template <class Result>
  CASK_DEVICE static const auto& scratch_of(const Result& result) {
    return result.scratch_;
  }
  template <class Result>
  CASK_DEVICE static auto out_of(const Result& result) {
    return result.out_;
  }
};

}  // namespace CASK_LAYOUT
}  // namespace cask::detail
