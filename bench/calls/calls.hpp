#pragma once

#include <cask/options.hpp>

#include "../problem.hpp"

namespace bench {

/// cask takes its scratch from its pool, so it uses `temp` only to tell a question about that from a run.
inline cask::Options options_for(const void* temp, std::size_t& bytes, const Problem& p) {
  return temp == nullptr ? cask::Options().measure(&bytes) : cask::Options(p.stream);
}

}  // namespace bench

/// Adds to `table` a call of `function` with these arguments, in which the problem `p` is known.
#define BENCH_CALL(call, function, ...)                                                             \
  table.push_back({call, "cask", Role::cask, [](void* temp, std::size_t& bytes, const Problem& p) { \
                     return cask::function(__VA_ARGS__, options_for(temp, bytes, p));               \
                   }})
