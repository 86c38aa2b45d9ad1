// The calls that a kernel may make, on the engines of the host's. A call from the host names its counterpart here too,
// so each must compile for whatever that takes.
#pragma once

#include <cask/detail/nested/nested_call.cuh>
#include <cask/detail/segment/dispatch.cuh>
#include <cask/detail/select/dispatch.cuh>
#include <cask/detail/sort/arrays.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

namespace nested {

template <class Out>
struct IsOnDevice : std::is_same<single_output_t<Out>, Out> {};

CASK_EITHER_SIDE
template <class Op, class In, class Out>
CASK_DEVICE cudaError_t reduce(const char* name, const In& in, const Out& out, const Count& count,
                               const Options& options) {
  using T = accumulator_t<In, Out>;
  constexpr bool is_sum = std::is_same_v<Op, Plus>;
  if constexpr (meets<IsOnDevice<Out>, Reducible<WholeArray, In, Out, T>,
                      std::conditional_t<is_sum, Summable<T>, Ordered<T>>>) {
    NestedCall call(name, options);
    const Extent n = call.count("n", count);
    call.reads("in", in, n.capacity);
    call.reads("out", out, 1);
    if constexpr (is_sum) {
      return run_reduction(call, in, FoldFromInit<T, Plus, Out>{{}, out, T{}, {}}, n);
    } else {
      return run_reduction(call, in, ExtremeFold<T, Op, Out>(out), n);
    }
  } else {
    return cudaErrorInvalidValue;
  }
}

/// `keys` is None in a scan of one run.
CASK_EITHER_SIDE
template <ScanKind Kind, class Keys, class In, class Out>
CASK_DEVICE cudaError_t scan(const char* name, const Keys& keys, const In& in, const Out& out, const Count& count,
                             const Options& options) {
  using T = accumulator_t<In, Out>;
  if constexpr (meets<Scannable<In, Out, T>, Summable<T>>) {
    NestedCall call(name, options);
    const Extent n = call.count("n", count);
    const Index outputs = saturated_sum(n.capacity, Kind == ScanKind::exclusive_with_total ? 1 : 0);
    call.reads("keys", keys, n.capacity);
    call.reads("in", in, n.capacity);
    call.reads("out", out, outputs);
    if (outputs == 0) return call.finish();
    if constexpr (is_none<Keys>) {
      return run_chain(call, sum_pass<Kind, T>(in, out, OneRun{n}), ChainSize::of(n));
    } else {
      return run_chain(call, sum_pass<Kind, T>(in, out, RunsOfKeys<Keys>{{n}, keys}), ChainSize::of(n));
    }
  } else {
    return cudaErrorInvalidValue;
  }
}

CASK_EITHER_SIDE
template <class In, class Flags, class Out, class OutCount>
CASK_DEVICE cudaError_t flagged_select(const In& in, const Flags& flags, const Out& out, const OutCount& out_count,
                                       const Count& count, const Options& options) {
  if constexpr (meets<IsOnDevice<OutCount>, Copyable<In, Out>, ReadableFlags<Flags>, TakesCount<OutCount>>) {
    NestedCall call("FlaggedSelect", options);
    const Extent n = call.count("n", count);
    call.reads("in", in, n.capacity);
    call.reads("flags", flags, n.capacity);
    call.reads("out", out, n.capacity);
    call.reads("out_count", out_count, 1);
    if (static_cast<Word>(n.capacity) > static_cast<Word>(highest_number<output_t<OutCount, Index>>)) {
      call.refuse("out_count has a type too narrow for n; use a wider one");
    }
    return run_chain(call, SelectPass<In, Out, ByFlags<Flags>, OutCount>{{in, out}, {flags}, out_count, n},
                     ChainSize::of(n));
  } else {
    return cudaErrorInvalidValue;
  }
}

CASK_EITHER_SIDE
template <class In, class Out, class Segments>
CASK_DEVICE cudaError_t segment_sum(const In& in, const Out& out, const Segments& segments, const Count& count,
                                    const Options& options) {
  using T = accumulator_t<In, Out>;
  if constexpr (meets<Reducible<EachSegment<Segments>, In, Out, T>, Summable<T>>) {
    NestedCall call("SegmentSum", options);
    Form<Segments> form(call, segments, count);
    call.reads("in", in, form.known_items());
    call.reads("out", out, form.segments().capacity);
    return run_segment_reduction(call, in, FoldFromInit<T, Plus, Out>{{}, out, T{}, {}}, form);
  } else {
    return cudaErrorInvalidValue;
  }
}

/// By merging: a kernel cannot ask for the shared memory that the faster engines need.
template <class In, class Out>
CASK_DEVICE cudaError_t radix_sort([[maybe_unused]] const In& in, [[maybe_unused]] const Out& out, const Count& count,
                                   [[maybe_unused]] cask::Order direction, const Options& options) {
  using Key = item_t<In>;
  NestedCall call("RadixSort", options);
  const Extent n = call.count("n", count);
  if constexpr (std::is_pointer_v<In> && std::is_same_v<Out, Key*> && is_number<Key> && sizeof(Key) <= 8) {
    using Bits = unsigned_t<sizeof(Key)>;
    const auto order = checked_order<Key>(call, direction);
    using Plain = Columns<std::decay_t<decltype(order)>, None>;
    using OneBlock = PieceSortKernel<Plain, 256, 8>;
    call.reads("in", in, n.capacity);
    call.reads("out", out, n.capacity);
    const Plain columns{order, reinterpret_cast<const Bits*>(in), nullptr, reinterpret_cast<Bits*>(out), nullptr};
    const bool merges = n.capacity > OneBlock::capacity;
    if (n.capacity == 0 || !call.begin({0, merges ? bytes_of<Bits>(n.capacity) : 0})) return call.finish();
    if (merges) {
      sort_by_merging(columns, n, {{columns.out_keys, nullptr}, {static_cast<Bits*>(call.scratch().data), nullptr}},
                      [&](const auto& kernel, Index blocks) { call.enqueue(kernel, blocks); });
    } else {
      call.enqueue(OneBlock{columns, Pieces::whole(n)}, 1);
    }
  } else {
    call.refuse("in a kernel, in and out must be pointers to one type");
  }
  return call.finish();
}

}  // namespace nested

}  // namespace CASK_BUILD
}  // namespace cask::detail
