// How a file of rows writes down cask's call and CUB's. Each file is built twice: with both and the toolkit's CUB, and
// under BENCH_PEERS_ONLY with the newest CUB alone.
#pragma once

#include <cask/count.hpp>
#include <cask/options.hpp>
#include <cub/version.cuh>

#include "../grid.hpp"

namespace bench {

/// The usual sizes: one block, a few, about one wave of them, several waves, and far more than the cache holds.
constexpr Index small = 50'000, medium = 1'300'000, large = 6'000'000, huge = 100'000'000;

/// Wide items get fewer, so that no array passes 1.6 GB.
template <class T = u32>
Sizes usual_sizes() {
  return {kibi, small, medium, large, std::min<Index>(huge, 16 * huge / sizeof(T))};
}

/// For the commonest call of an engine.
inline Sizes all_sizes() { return {kibi, 100'003, mebi, 16 * mebi, 256 * mebi}; }

inline cask::Options options_for(void* temp, std::size_t& bytes, const Problem& p) {
  cask::Options options(p.stream);
  if (temp == nullptr) return options.measure(&bytes);
  if (p.workspace) options.workspace(temp, bytes);
  return options.overlap(p.overlaps);
}

inline cask::Count count_for(const Problem& p) {
  if (p.device_n == nullptr) return p.n;
  return cask::DeviceCount(p.device_n, p.capacity);
}

/// Names a peer after the release and the function that `source` calls.
inline std::string peer_name(const std::string& source) {
  const std::size_t start = source.rfind("cub::", 0) == 0 ? 5 : 0;
  return "CUB " + std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + " " +
         source.substr(start, source.find_first_of("<(") - start);
}

template <class Count, class Run>
Peer counted_as(const std::string& name, Run run) {
  return {name, [run](void* temp, std::size_t& bytes, const Problem& p) {
            return run(temp, bytes, p, static_cast<Count>(p.n));
          }};
}

template <class Run>
Peers with_both_counts(const std::string& name, Run run) {
  return {counted_as<int>(name + ", 32-bit count", run), counted_as<Index>(name + ", 64-bit count", run)};
}

/// Clears one of the flags of each peer.
inline Peers without(bool Peer::* flag, Peers peers) {
  for (Peer& peer : peers) peer.*flag = false;
  return peers;
}

}  // namespace bench

/// cask's call, as an expression in the problem `p`, its count `n` and `options`.
#if defined(BENCH_PEERS_ONLY)
#define BENCH_CASK(...) Function()
#else
#define BENCH_CASK(...)                                           \
  Function([](void* temp, std::size_t& bytes, const Problem& p) { \
    [[maybe_unused]] const cask::Count n = count_for(p);          \
    const cask::Options options = options_for(temp, bytes, p);    \
    return __VA_ARGS__;                                           \
  })
#endif

#define BENCH_PEER_BODY(...) \
  [](void* temp, std::size_t& bytes, const Problem& p, [[maybe_unused]] auto n) -> cudaError_t { return __VA_ARGS__; }

/// A baseline, as an expression in `temp`, `bytes`, `p` and `n`. CUB's tuning follows the type of `n`, so both run.
#define BENCH_CUB(...) with_both_counts(peer_name(#__VA_ARGS__), BENCH_PEER_BODY(__VA_ARGS__))

/// The same for a function that takes no count, or runs the same kernels for either type.
#define BENCH_CUB_ONCE(...) Peers(1, counted_as<int>(peer_name(#__VA_ARGS__), BENCH_PEER_BODY(__VA_ARGS__)))

/// The same for a function that only recent releases have.
#define BENCH_CUB_IS_RECENT (CUB_VERSION >= 300600)
#if BENCH_CUB_IS_RECENT
#define BENCH_RECENT_CUB(...) BENCH_CUB_ONCE(__VA_ARGS__)
#else
#define BENCH_RECENT_CUB(...) Peers()
#endif
