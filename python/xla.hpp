#pragma once

namespace cask::python {

/// The one handler for XLA's foreign function interface. Its attribute "plan" is work on placeholders (work.hpp),
/// numbered through its arguments and then its results.
void* xla_handler();

}  // namespace cask::python
