#pragma once

#include <cask/detail/requirements.hpp>
#include <cask/detail/select/run_pass.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Flags>
struct ReadableFlags : std::conjunction<Readable<Flags>, Flag<item_t<Flags>>> {};

template <class OutCount>
struct TakesCount : TakesIndices<single_output_t<OutCount>> {};

/// A call whose outputs have a length that only the device will know.
class Selection : public Invocation {
 public:
  Selection(const char* call, const Count& n, const Options& options) : Invocation(call, options), n_(count("n", n)) {}

  [[nodiscard]] const Extent& n() const { return n_; }

  template <class In>
  void input(const char* name, const In& in) {
    reads(name, in, known_items(n_));
  }

  template <class Out>
  void output(const char* name, const Out& out, const char* in_place_of = nullptr) {
    writes(name, out, first_item(n_.capacity), in_place_of);
  }

  /// An output of the keys by which runs are found. A tile reads the last key of the one before it, perhaps after that
  /// was written back in place, so in place the keys must keep their bits.
  template <class Keys, class Out>
  void keys_output(const char* name, const Out& out, const char* keys_name) {
    using From = item_t<Keys>;
    using To = output_t<Out, From>;
    constexpr bool keeps_bits = std::is_same_v<From, To> || (std::is_integral_v<From> && std::is_integral_v<To>);
    output(name, out, keeps_bits ? keys_name : nullptr);
  }

  template <class OutCount>
  single_output_t<OutCount> count_output(const char* name, const OutCount& out_count) {
    holds(name, out_count, n_.capacity);
    return single(name, out_count);
  }

  template <class Pass>
  cudaError_t run(const Pass& pass) {
    return run_chain(*this, pass, ChainSize::of(n_));
  }

  /// Runs a select of one column.
  template <class In, class Out, class Selector, class OutCount>
  cudaError_t select(const In& in, const Out& out, const Selector& selector, const OutCount& out_count) {
    using Pass = SelectPass<In, Out, Selector, single_output_t<OutCount>>;
    return run(Pass{{in, out}, selector, count_output("out_count", out_count), n_});
  }

 private:
  Extent n_;
};

template <class In, class Flags, class Out, class OutCount>
cudaError_t flagged_select(In in, Flags flags, Out out, const OutCount& out_count, const Count& n,
                           const Options& options) {
  if constexpr (meets<Copyable<In, Out>, ReadableFlags<Flags>, TakesCount<OutCount>>) {
    Selection call("FlaggedSelect", n, options);
    call.input("in", in);
    call.input("flags", flags);
    call.output("out", out, "in");
    return call.select(in, out, ByFlags<Flags>{flags}, out_count);
  } else {
    return cudaErrorInvalidValue;
  }
}

template <class In, class Out, class OutCount, class Predicate>
cudaError_t select_if(In in, Out out, const OutCount& out_count, const Count& n, Predicate predicate,
                      const Options& options) {
  if constexpr (meets<Copyable<In, Out>, TakesCount<OutCount>, Callable<Predicate, item_t<In>>>) {
    Selection call("SelectIf", n, options);
    call.input("in", in);
    call.output("out", out, "in");
    return call.select(in, out, ByPredicate<Predicate>{predicate}, out_count);
  } else {
    return cudaErrorInvalidValue;
  }
}

template <class Flags, class Out, class OutCount>
cudaError_t nonzero(Flags flags, Out out, const OutCount& out_count, const Count& n, const Options& options) {
  if constexpr (meets<ReadableFlags<Flags>, TakesIndices<Out>, TakesCount<OutCount>>) {
    Selection call("Nonzero", n, options);
    call.input("flags", flags);
    call.output("out_indices", out, "flags");
    call.holds("out_indices", out, call.n().capacity - 1);
    return call.select(Generated<output_t<Out, Index>, OwnIndex>{}, out, ByFlags<Flags>{flags}, out_count);
  } else {
    return cudaErrorInvalidValue;
  }
}

template <class In, class OutTrue, class OutFalse, class OutCount, class Predicate>
cudaError_t partition_if(In in, OutTrue out_true, OutFalse out_false, const OutCount& out_count, const Count& n,
                         Predicate predicate, const Options& options) {
  if constexpr (meets<Copyable<In, OutTrue>, Copyable<In, OutFalse>, TakesCount<OutCount>,
                      Callable<Predicate, item_t<In>>>) {
    Selection call("PartitionIf", n, options);
    call.input("in", in);
    call.output("out_true", out_true, "in");
    call.output("out_false", out_false, "in");
    using Pass = SelectPass<In, OutTrue, ByPredicate<Predicate>, single_output_t<OutCount>, NoColumn, OutFalse>;
    return call.run(
        Pass{{in, out_true}, {predicate}, call.count_output("out_true_count", out_count), call.n(), {}, out_false});
  } else {
    return cudaErrorInvalidValue;
  }
}

template <class In, class Out, class OutCount>
cudaError_t unique(In in, Out out, const OutCount& out_count, const Count& n, const Options& options) {
  if constexpr (meets<Copyable<In, Out>, Comparable<item_t<In>>, TakesCount<OutCount>>) {
    Selection call("Unique", n, options);
    call.input("in", in);
    call.keys_output<In>("out", out, "in");
    return call.select(in, out, FirstOfEachRun{}, out_count);
  } else {
    return cudaErrorInvalidValue;
  }
}

template <class Keys, class Values>
void check_pairs(Selection& call, const Keys& keys, const Values& values) {
  call.input("keys", keys.in);
  call.input("values", values.in);
  call.keys_output<decltype(keys.in)>("out_keys", keys.out, "keys");
  call.output("out_values", values.out, "values");
}

template <class Keys, class OutKeys, class Values, class OutValues, class OutCount>
cudaError_t unique_by_key(Column<Keys, OutKeys> keys, Column<Values, OutValues> values, const OutCount& out_count,
                          const Count& n, const Options& options) {
  if constexpr (meets<Copyable<Keys, OutKeys>, Comparable<item_t<Keys>>, Copyable<Values, OutValues>,
                      TakesCount<OutCount>>) {
    Selection call("UniqueByKey", n, options);
    check_pairs(call, keys, values);
    using Pass = SelectPass<Keys, OutKeys, FirstOfEachRun, single_output_t<OutCount>, Column<Values, OutValues>>;
    return call.run(Pass{keys, {}, call.count_output("out_count", out_count), call.n(), values});
  } else {
    return cudaErrorInvalidValue;
  }
}

template <class Keys, class OutKeys, class Values, class OutValues, class OutCount, class Op>
cudaError_t reduce_by_key(Column<Keys, OutKeys> keys, Column<Values, OutValues> values, const OutCount& out_count,
                          const Count& n, Op op, const Options& options) {
  using T = accumulator_t<Values, OutValues>;
  if constexpr (meets<Copyable<Keys, OutKeys>, Comparable<item_t<Keys>>, Readable<Values>, Writable<OutValues, T>,
                      Converts<item_t<Values>, T>, Callable<Op, T, T>, TakesCount<OutCount>>) {
    Selection call("ReduceByKey", n, options);
    check_pairs(call, keys, values);
    using Pass = RunPass<monoid_t<T, Op>, Keys, OutKeys, Values, OutValues, single_output_t<OutCount>>;
    return call.run(Pass{{op}, keys, values, call.count_output("out_count", out_count), call.n()});
  } else {
    return cudaErrorInvalidValue;
  }
}

template <class In, class OutValues, class OutLengths, class OutCount>
cudaError_t run_length_encode(In in, OutValues out_values, OutLengths out_lengths, const OutCount& out_count,
                              const Count& n, const Options& options) {
  if constexpr (meets<Copyable<In, OutValues>, Comparable<item_t<In>>, TakesIndices<OutLengths>,
                      TakesCount<OutCount>>) {
    Selection call("RunLengthEncode", n, options);
    call.input("in", in);
    call.keys_output<In>("out_values", out_values, "in");
    call.output("out_lengths", out_lengths);
    call.holds("out_lengths", out_lengths, call.n().capacity);
    using Length = output_t<OutLengths, Index>;
    using Ones = Generated<Length, AlwaysOne>;
    using Pass = RunPass<Addition<Length>, In, OutValues, Ones, OutLengths, single_output_t<OutCount>>;
    return call.run(Pass{{}, {in, out_values}, {{}, out_lengths}, call.count_output("out_count", out_count), call.n()});
  } else {
    return cudaErrorInvalidValue;
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
