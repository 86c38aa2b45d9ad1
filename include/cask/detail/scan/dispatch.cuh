#pragma once

#include <cask/detail/requirements.hpp>
#include <cask/detail/scan/pass.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class In, class Out, class T>
struct Scannable : std::conjunction<Readable<In>, Writable<Out, T>, Converts<item_t<In>, T>> {};

/// `init` is None in an inclusive scan.
template <ScanKind Kind, class T, class In, class Out, class Op, class Init>
cudaError_t scan(const char* name, In in, Out out, const Count& count, Op op, [[maybe_unused]] Init init,
                 const Options& options) {
  using Start = std::conditional_t<is_none<Init>, T, Init>;
  if constexpr (meets<Scannable<In, Out, T>, Converts<Start, T>, Callable<Op, T, T>>) {
    constexpr Index total = Kind == ScanKind::exclusive_with_total ? 1 : 0;
    Invocation call(name, options);
    const Extent n = call.count("n", count);
    call.reads(total != 0 ? "counts" : "in", in, known_items(n));
    call.writes("out", out, n.device_bytes != 0 ? larger(known_items(n), total) : saturated_sum(n.capacity, total),
                total != 0 ? "counts" : "in");
    if (n.capacity == 0 && total == 0) return call.finish();

    using Inner = monoid_t<T, Op>;
    ScanPass<Kind, Inner, In, Out, OneRun> pass{{op}, in, out, {n}, Inner::identity()};
    if constexpr (!is_none<Init>) pass.init = Inner::lift(convert<T>(init));
    return run_chain(call, pass, ChainSize::of(n));
  } else {
    return cudaErrorInvalidValue;
  }
}

template <ScanKind Kind, class In, class Out>
cudaError_t scan_sum(const char* name, In in, Out out, const Count& count, const Options& options) {
  using T = accumulator_t<In, Out>;
  if constexpr (meets<Scannable<In, Out, T>, Summable<T>>) {
    return detail::scan<Kind, T>(name, in, out, count, Plus{}, T{}, options);
  } else {
    return cudaErrorInvalidValue;
  }
}

template <ScanKind Kind, class Keys, class In, class Out>
cudaError_t sum_by_key(const char* name, Keys keys, In in, Out out, const Count& count, const Options& options) {
  using T = accumulator_t<In, Out>;
  if constexpr (meets<Readable<Keys>, Comparable<item_t<Keys>>, Scannable<In, Out, T>, Summable<T>>) {
    Invocation call(name, options);
    const Extent n = call.count("n", count);
    call.reads("keys", keys, known_items(n));
    call.reads("in", in, known_items(n));
    call.writes("out", out, known_items(n), "in");
    if (n.capacity == 0) return call.finish();
    return run_chain(call, sum_pass<Kind, T>(in, out, RunsOfKeys<Keys>{{n}, keys}), ChainSize::of(n));
  } else {
    return cudaErrorInvalidValue;
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
