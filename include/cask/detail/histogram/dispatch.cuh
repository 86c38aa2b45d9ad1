#pragma once

#include <cask/detail/histogram/bins.cuh>
#include <cask/detail/histogram/kernel.cuh>
#include <cask/detail/requirements.hpp>
#include <cask/detail/runtime/steps.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class In, class BinOf, class Counter>
void count_bins(Steps& steps, const In& in, const BinOf& bin_of, const Extent& n, Counter* totals, Index bins) {
  using Kernel = HistogramKernel<In, BinOf, Counter>;
  const Index room = smaller<Index>(steps.device().shared_bytes_per_block / 4, Kernel::most_counters);
  int copies = bins > room ? 0 : 1;
  while (copies != 0 && copies < warp_size && 2 * bins * copies <= 8192) copies *= 2;

  // A block should read more items than it has counters to add up, and too few to overflow one.
  const Index worthwhile = divide_up(n.capacity, larger<Index>(Kernel::tile_items, bins * copies));
  const Index blocks =
      larger(smaller<Index>(worthwhile, steps.device().multiprocessors), smaller<Index>(n.capacity >> 30, 1 << 16));
  clear(steps, totals, bins);
  steps.launch(Kernel{in, bin_of, n, totals, bins, copies}, blocks, larger<Index>(bins * copies, 1) * sizeof(unsigned));
}

/// `make_bins(call)` checks what is left to check, and gives the function from an item to its bin.
template <class In, class Out, class MakeBins>
cudaError_t histogram(const char* name, In in, Out out_counts, const Count& count, Index bins, const Options& options,
                      MakeBins make_bins) {
  Invocation call(name, options);
  const Extent n = call.count("n", count);
  if (bins < 1 || bins > Index{1} << 40)
    call.refuse("num_bins is %lld; it must be from 1 to 2^40", static_cast<long long>(bins));
  const auto bin_of = make_bins(call);
  call.reads("in", in, known_items(n));
  call.reads_late("n", n);
  call.writes("out_counts", out_counts, bins);
  call.holds("out_counts", out_counts, n.capacity);
  return Steps::run(call, [&](Steps& steps) {
    if constexpr (std::is_pointer_v<Out> && sizeof(item_t<Out>) >= 4) {
      using Counter = std::conditional_t<sizeof(item_t<Out>) == 4, unsigned, Word>;
      count_bins(steps, in, bin_of, n, reinterpret_cast<Counter*>(out_counts), bins);
    } else {
      Word* const totals = steps.take<Word>(bins);
      count_bins(steps, in, bin_of, n, totals, bins);
      for_each(steps, Extent{bins}, CopyItem<const Word*, Out>{totals, out_counts});
    }
  });
}

template <class In, class Out>
cudaError_t bincount(In in, Out out_counts, const Count& n, Index bins, const Options& options) {
  if constexpr (meets<Readable<In>, Integer<item_t<In>>, TakesIndices<Out>>) {
    return detail::histogram("Bincount", in, out_counts, n, bins, options, [](Invocation&) { return OwnBin{}; });
  } else {
    return cudaErrorInvalidValue;
  }
}

template <class In, class Out, class Low, class High>
cudaError_t even_histogram(In in, Out out_counts, const Count& n, Index bins, Low low, High high,
                           const Options& options) {
  if constexpr (meets<Readable<In>, Number<item_t<In>>, Number<Low>, Number<High>, TakesIndices<Out>>) {
    return detail::histogram("Histogram", in, out_counts, n, bins, options, [&](Invocation& call) {
      constexpr bool exact = std::is_integral_v<item_t<In>> && std::is_integral_v<Low> && std::is_integral_v<High>;
      using Bound = std::conditional_t<exact, __int128_t, double>;
      using Bins = std::conditional_t<exact, IntegerBins, RealBins>;
      const auto from = convert<Bound>(low), to = convert<Bound>(high);
      if (!(from < to && from - from == 0 && to - to == 0)) {
        call.refuse("lo is %g and hi is %g; both must be finite, with lo < hi", convert<double>(low),
                    convert<double>(high));
      }
      return call.ok() ? Bins(from, to, bins) : Bins(0, 1, 1);
    });
  } else {
    return cudaErrorInvalidValue;
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
