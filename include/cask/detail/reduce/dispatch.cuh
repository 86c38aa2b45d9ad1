#pragma once

#include <cask/detail/reduce/kernel.cuh>
#include <cask/detail/requirements.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The items of a whole-array reduction, and its outputs of one item each. The segment calls have a counterpart, so
/// each kind of fold below is checked and built once for both.
class WholeArray {
 public:
  template <class Out>
  using output_type = single_output_t<Out>;
  using Requirement = std::true_type;
  static constexpr const char* values_name = "out_value";
  static constexpr const char* indices_name = "out_index";

  explicit WholeArray(const Count& count) : count_(count) {}

  template <class In>
  void reads(Invocation& call, const In& in) {
    n_ = call.count("n", count_);
    call.reads("in", in, known_items(n_));
  }

  template <class Out>
  output_type<Out> writes(Invocation& call, const char* name, const Out& out) const {
    return call.single(name, out);
  }

  [[nodiscard]] Index longest() const { return n_.capacity; }

  template <class In, class Fold>
  cudaError_t run(Invocation& call, const In& in, const Fold& fold) const {
    return run_reduction(call, in, fold, n_);
  }

 private:
  Count count_;
  Extent n_;
};

/// `Shape` can write results of type `T` to `Out`, from the items of `In`.
template <class Shape, class In, class Out, class T>
struct Reducible : std::conjunction<Readable<In>, typename Shape::Requirement,
                                    Writable<typename Shape::template output_type<Out>, T>, Converts<item_t<In>, T>> {};

template <class Shape, class In, class Out, class Op, class Init>
cudaError_t reduce(const char* name, Shape shape, In in, const Out& out, Op op, Init init, const Options& options) {
  using T = accumulator_t<In, Out, Init>;
  if constexpr (meets<Reducible<Shape, In, Out, T>, Converts<Init, T>, Callable<Op, T, T>>) {
    Invocation call(name, options);
    shape.reads(call, in);
    auto result = shape.writes(call, "out", out);
    return shape.run(call, in, FoldFromInit<T, Op, decltype(result)>{{op}, result, convert<T>(init), {}});
  } else {
    return cudaErrorInvalidValue;
  }
}

template <class Shape, class In, class Out>
cudaError_t sum(const char* name, Shape shape, In in, const Out& out, const Options& options) {
  using T = accumulator_t<In, Out>;
  if constexpr (meets<Reducible<Shape, In, Out, T>, Summable<T>>) {
    return detail::reduce(name, shape, in, out, Plus{}, T{}, options);
  } else {
    return cudaErrorInvalidValue;
  }
}

template <class Op, class Shape, class In, class Out>
cudaError_t extreme(const char* name, Shape shape, In in, const Out& out, const Options& options) {
  using T = accumulator_t<In, Out>;
  if constexpr (meets<Reducible<Shape, In, Out, T>, Ordered<T>>) {
    Invocation call(name, options);
    shape.reads(call, in);
    auto result = shape.writes(call, "out", out);
    return shape.run(call, in, ExtremeFold<T, Op, decltype(result)>(result));
  } else {
    return cudaErrorInvalidValue;
  }
}

template <class Op, class Shape, class In, class OutValues, class OutIndices>
cudaError_t arg_extreme(const char* name, Shape shape, In in, const OutValues& out_values,
                        const OutIndices& out_indices, const Options& options) {
  using T = accumulator_t<In, OutValues>;
  using Indices = typename Shape::template output_type<OutIndices>;
  if constexpr (meets<Reducible<Shape, In, OutValues, T>, Ordered<T>, TakesIndices<Indices>>) {
    Invocation call(name, options);
    shape.reads(call, in);
    auto values = shape.writes(call, Shape::values_name, out_values);
    const Indices indices = shape.writes(call, Shape::indices_name, out_indices);
    call.holds(Shape::indices_name, indices, shape.longest() - 1);
    return shape.run(call, in, ArgFold<T, Op, decltype(values), Indices>{{}, values, indices});
  } else {
    return cudaErrorInvalidValue;
  }
}

template <class In, class Out, class Op, class Transform, class Init>
cudaError_t transform_reduce(WholeArray shape, In in, const Out& out, Op op, Transform transform, Init init,
                             const Options& options) {
  using Result = single_output_t<Out>;
  if constexpr (meets<Readable<In>, Writable<Result, Init>, Callable<Transform, item_t<In>>>) {
    Invocation call("TransformReduce", options);
    shape.reads(call, in);
    const Result result = shape.writes(call, "out", out);
    return shape.run(call, in, TransformFold<Op, Result, Transform, Init>{op, result, init, transform});
  } else {
    return cudaErrorInvalidValue;
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
