// Measures the thresholds of this GPU, one after another, and prints them as a value for CASK_TUNING.
#include <cask/group.cuh>
#include <cask/histogram.cuh>
#include <cask/reduce.cuh>
#include <cask/scan.cuh>
#include <cask/search.cuh>
#include <cask/segment_reduce.cuh>
#include <cask/select.cuh>
#include <cask/sort.cuh>
#include <cmath>
#include <cstdio>

#include "arena.hpp"

namespace bench {
namespace {

using cask::detail::ThresholdRange;
using cask::detail::Thresholds;

constexpr Index most_items = 1 << 26;

__global__ void fill_randomly(u32* items) {
  u64 bits = (blockIdx.x * blockDim.x + threadIdx.x + 1) * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9ULL;
  items[blockIdx.x * blockDim.x + threadIdx.x] = static_cast<u32>(bits >> 32);
}

/// The call that a threshold steers, and the counts at which it matters.
struct Trial {
  ThresholdRange::Member member;
  Index least, most;
  std::function<cudaError_t(Index n)> call;
};

/// The geometric mean of the cold times.
double time_of(const Trial& trial, cudaStream_t stream) {
  std::vector<Work> works;
  for (Index n = trial.least; n <= trial.most; n += n / 2) works.emplace_back([&trial, n] { must(trial.call(n)); });
  for (const Work& work : works) work();
  double logarithms = 0;
  for (const double time : cold_us(works, stream)) logarithms += std::log(time);
  return std::exp(logarithms / static_cast<double>(works.size()));
}

/// Keeps the table's value unless another is faster by more than the noise.
void tune(const ThresholdRange& range, const Trial& trial, Thresholds& table, cudaStream_t stream) {
  Index best = table.*range.member;
  const double before = time_of(trial, stream);
  double best_time = 0.99 * before;
  for (Index value = range.most; value >= std::max(range.least, range.most / 64) && value > 0; value /= 2) {
    table.*range.member = value;
    const double time = time_of(trial, stream);
    if (time >= best_time) continue;
    best = value;
    best_time = time;
  }
  table.*range.member = best;
  std::fprintf(stderr, "%-22s %9lld  %.1f us, from %.1f\n", range.name, static_cast<long long>(best),
               time_of(trial, stream), before);
}

int run() {
  cudaStream_t stream = nullptr;
  must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  Arena arena;
  auto *const in = arena.take<u32>(most_items), *const out = arena.take<u32>(most_items),
              *const more = arena.take<u32>(most_items);
  fill_randomly<<<most_items / 256, 256, 0, stream>>>(in);
  auto* const sorted = arena.take<u32>(1 << 20);
  must(cask::RadixSort(in, sorted, 1 << 20, stream));
  const auto* const ids = reinterpret_cast<const std::uint16_t*>(in);

  const auto arg_sort = [=](Index n) { return cask::ArgSort(in, out, n, stream); };
  const Trial trials[] = {
      {&Thresholds::reduce_alone_tiles, 8 << 10, 200000, [=](Index n) { return cask::Sum(in, out, n, stream); }},
      {&Thresholds::scan_ahead_bytes, most_items, most_items,
       [=](Index n) { return cask::ExclusiveSum(in, out, n, stream); }},
      {&Thresholds::select_ahead_bytes, most_items, most_items,
       [=](Index n) { return cask::Unique(in, out, more, n, stream); }},
      {&Thresholds::cached_histogram_items, 1 << 20, 32 << 20,
       [=](Index n) { return cask::Histogram(in, out, n, 1 << 20, 0U, ~0U, stream); }},
      {&Thresholds::read_all_items, 3000, 40000, arg_sort},
      {&Thresholds::small_tile_items, 40000, 300000, arg_sort},
      {&Thresholds::small_sample_items, 200000, 1 << 20, arg_sort},
      {&Thresholds::sample_items, 200000, 1 << 20, arg_sort},
      {&Thresholds::one_level_items, 1200000, 5 << 20, arg_sort},
      {&Thresholds::bucket_items, 16 << 20, most_items, arg_sort},
      {&Thresholds::narrow_bucket_items, 4 << 20, most_items,
       [=](Index n) { return cask::ArgSort(in, out, n, cask::ascending.bits(0, 21), stream); }},
      {&Thresholds::bare_bucket_items, 1200000, 32 << 20, [=](Index n) { return cask::RadixSort(in, out, n, stream); }},
      {&Thresholds::block_select_items, 8 << 10, 256 << 10,
       [=](Index n) { return cask::Kth(in, out, more, n, n / 2, stream); }},
      {&Thresholds::halving_needles, 32 << 10, 4 << 20,
       [=](Index n) { return cask::LowerBound(sorted, 1 << 20, in, out, n, stream); }},
      {&Thresholds::owned_scatter_items, 4 << 10, 64 << 10,
       [=](Index n) {
         return cask::ScatterSum(reinterpret_cast<const float*>(sorted), ids, reinterpret_cast<float*>(out), n,
                                 64 << 10, stream);
       }},
      {&Thresholds::free_tally_words, 16 << 10, 1 << 20,
       [=](Index n) {
         return cask::ScatterSum(reinterpret_cast<const float*>(sorted), ids, reinterpret_cast<float*>(out), 100000, n,
                                 stream);
       }},
      {&Thresholds::sorted_distinct_items, 1 << 20, most_items,
       [=](Index n) { return cask::Distinct(ids, cask::discard, out, more, cask::discard, n, stream); }},
      {&Thresholds::counting_items, 2 << 20, most_items,
       [=](Index n) { return cask::ArgSort(in, out, n, cask::ascending.bits(0, 16), stream); }},
  };
  static_assert(sizeof trials / sizeof(Trial) == std::size(cask::detail::threshold_ranges),
                "each threshold needs a trial");

  cask::detail::Context* context = nullptr;
  must(cask::detail::current_context(&context));
  Thresholds& table = cask::detail::threshold_tables().of(context->device);
  std::string setting;
  for (const ThresholdRange& range : cask::detail::threshold_ranges) {
    for (const Trial& trial : trials) {
      if (trial.member == range.member) tune(range, trial, table, stream);
    }
    setting += (setting.empty() ? "" : ",") + std::string(range.name) + "=" + std::to_string(table.*range.member);
  }
  std::printf("export CASK_TUNING=%s\n", setting.c_str());
  return 0;
}

}  // namespace
}  // namespace bench

int main() try { return bench::run(); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
