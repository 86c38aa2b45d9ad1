#pragma once

#include <cask/detail/scan/dispatch.cuh>
#include <cask/detail/segment/forms.cuh>
#include <cask/detail/segment/reduce_kernel.cuh>
#include <cask/detail/segment/scan_runs.cuh>
#include <optional>

namespace cask::detail {
inline namespace CASK_BUILD {

CASK_EITHER_SIDE
template <class Call, class In, class Fold, class Form>
CASK_HOST_DEVICE cudaError_t run_segment_reduction(Call& call, const In& in, const Fold& fold, Form& form) {
  using Kernel = SegmentReduceKernel<decltype(form.gather(in)), decltype(form.bounds()), Fold>;
  using Tuning = typename Kernel::Tuning;
  const Index segments = form.segments().capacity;
  if (segments == 0) return call.finish();

  const Index shares = divide_up<Index>(saturated_sum(form.items().most_items, segments), Tuning::least_share);
  const Index warps = larger(shares, segments <= Tuning::few_segments ? segments : 0);
  const Index blocks = smaller<Index>(divide_up<Index>(warps, Kernel::warps), Tuning::most_blocks);
  const ScratchSize first = form.scratch();
  // Sized for the most blocks: fewer segments may need more of them, and a measured workspace has to serve those too.
  if (call.begin(
          {larger(first.state, sizeof(Control)), first.data + bytes_of<typename Kernel::Seam>(Tuning::most_blocks)})) {
    auto* const data = static_cast<char*>(call.scratch().data);
    form.prepare(call, data);
    const Kernel kernel{form.gather(in),
                        form.bounds(),
                        fold,
                        form.segments(),
                        static_cast<Control*>(call.scratch().state.pointer),
                        reinterpret_cast<typename Kernel::Seam*>(data + first.data)};
    launch(call, kernel, smaller(blocks, full_grid<Kernel>(call)));
  }
  return call.finish();
}

/// The counterpart of WholeArray: one output for each segment.
template <class Segments>
class EachSegment {
 public:
  template <class Out>
  using output_type = Out;
  using Requirement = DescribesSegments<Segments>;
  static constexpr const char* values_name = "out_values";
  static constexpr const char* indices_name = "out_indices";

  EachSegment(const Segments& segments, const Count& count) : segments_(segments), count_(count) {}

  template <class In>
  void reads(Invocation& call, const In& in) {
    call.reads("in", in, form_.emplace(call, segments_, count_).known_items());
  }

  template <class Out>
  Out writes(Invocation& call, const char* name, const Out& out) {
    call.writes(name, out, known_items(form().segments()));
    return out;
  }

  [[nodiscard]] Index longest() { return form().longest(); }

  template <class In, class Fold>
  cudaError_t run(Invocation& call, const In& in, const Fold& fold) {
    if (form().segments().capacity != 0) form().debug(call, largest_index);
    return run_segment_reduction(call, in, fold, form());
  }

 private:
  Form<Segments>& form() { return *form_; }  // NOLINT(bugprone-unchecked-optional-access): reads() comes first

  Segments segments_;
  Count count_;
  std::optional<Form<Segments>> form_;
};

template <ScanKind Kind, class In, class Out, class Segments>
cudaError_t segment_scan(const char* name, In in, Out out, const Segments& segments, const Count& count,
                         const Options& options) {
  using T = accumulator_t<In, Out>;
  if constexpr (meets<Scannable<In, Out, T>, Summable<T>, DescribesSegments<Segments>>) {
    Invocation call(name, options);
    Form<Segments> form(call, segments, count);
    call.reads("in", in, form.known_items());
    call.writes("out", out, form.known_items(), "in");
    if (form.known_items() == 0) return call.finish();
    form.debug(call, largest_index);

    const auto make_pass = [&] {
      using Runs = RunsOfSegments<decltype(form.bounds())>;
      return sum_pass<Kind, T>(form.gather(in), form.gather(out), Runs{form.bounds(), form.segments()});
    };
    const Chain<decltype(make_pass())> chain(form.items());
    const ScratchSize first = form.scratch();
    if (call.begin({larger(first.state, chain.state_bytes()), first.data})) {
      form.prepare(call, call.scratch().data);
      chain.enqueue(call, make_pass());
    }
    return call.finish();
  } else {
    return cudaErrorInvalidValue;
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
