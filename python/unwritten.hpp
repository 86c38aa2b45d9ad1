// Gives -1 to the indices, and 0 to the values, that a call leaves unwritten in the arrays that cask made for it. Its
// schema tells where those places can be.
#pragma once

#include <cask/detail/compiled/infer.hpp>

namespace cask::python {

/// The size of each output that cask made, whose memory holds anything at first; 0 for any other argument.
using FreshItems = detail::ByPlace<std::int64_t>;

/// The place of the output that tells how many items a call has kept; -1 if it has none.
int count_place(const detail::Schema& schema);

/// Where the unwritten places may lie anywhere, this fills the whole output ahead of the call.
[[nodiscard]] cudaError_t fill_before(const detail::Request& request, const FreshItems& fresh);

/// Where the written places are one stretch, whose bounds are on the device, this fills only the rest.
[[nodiscard]] cudaError_t fill_after(const detail::Request& request, const FreshItems& fresh);

}  // namespace cask::python
