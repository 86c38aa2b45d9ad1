#pragma once

#include <cub/version.cuh>

#include "../problem.hpp"

namespace bench {

inline std::string cub_name() {
  return "CUB " + std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION);
}

/// Adds `Peer::run` with a 32-bit and with a 64-bit count: CUB's tuning follows that type.
template <class Peer>
void add_cub(Table& table, const char* call) {
  table.push_back({call, cub_name() + ", 32-bit count", Role::cub, Peer::template run<int>});
  table.push_back({call, cub_name() + ", 64-bit count", Role::cub, Peer::template run<Index>});
}

void add_reduce_peers(Table& table);
void add_scan_peers(Table& table);
void add_select_peers(Table& table);
void add_sort_peers(Table& table);
void add_segment_peers(Table& table);
void add_block_peers(Table& table);
void add_other_peers(Table& table);

}  // namespace bench

/// Declares a struct whose `run<Count>` returns `...`, in which `temp`, `bytes`, `p` and the count `n` are known.
#define BENCH_PEER(name, ...)                                                  \
  struct name {                                                                \
    template <class Count>                                                     \
    static cudaError_t run(void* temp, std::size_t& bytes, const Problem& p) { \
      [[maybe_unused]] const auto n = static_cast<Count>(p.n);                 \
      return __VA_ARGS__;                                                      \
    }                                                                          \
  }
