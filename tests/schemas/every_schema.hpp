#pragma once

#include <cask/detail/calls/schemas.hpp>
#include <vector>

namespace test {

template <class... Calls>
std::vector<cask::detail::Schema> schemas_of(cask::detail::declare::CallList<Calls...>) {
  return {Calls::schema...};
}

inline std::vector<cask::detail::Schema> every_schema() { return schemas_of(cask::detail::declare::AllCalls{}); }

}  // namespace test
