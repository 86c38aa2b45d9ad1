#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/detail/runtime/error_text.hpp>

namespace cask {
inline namespace CASK_BUILD {

/// What went wrong in this thread's last failed call, and how to put it right. Never null; empty before any failure.
inline const char* LastError() { return detail::error_text().characters; }

}  // namespace CASK_BUILD
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
