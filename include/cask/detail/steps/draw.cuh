// Enqueues the draws from rows of logits.
#pragma once

#include <cask/detail/kernels/select_k/draw.cuh>
#include <cask/detail/kernels/select_k/short_draw.cuh>
#include <cask/detail/steps/ranks.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Logit, class Spans, class Seeds, class OutIndices>
void draw_from_rows(Steps& steps, const Logit* logits, const Spans& spans, const Extent& rows, const Seeds& seeds,
                    const SamplingSettings& settings, const OutIndices& out_indices) {
  auto order = radix_order<Logit>(ordering_of(descending));
  using Kernel = DrawKernel<Logit, decltype(order), Spans, Seeds, OutIndices, false>;
  using Small = DrawKernel<Logit, decltype(order), Spans, Seeds, OutIndices, true>;
  using Short = ShortDrawKernel<Logit, decltype(order), Spans, Seeds, OutIndices>;
  using Weigh = WeighKernel<Logit, Spans>;
  constexpr bool are_ragged = !std::is_same_v<Spans, RowSpans>;
  constexpr int longest_short = longest_short_draw<Logit>;
  const auto* const keys = reinterpret_cast<const typename Kernel::Key*>(logits);
  const Index length = detail::longest_of(spans, largest_index);

  if (are_ragged || length <= longest_short) {
    // Ragged rows may be short enough to share a warp, so they go to few.
    const int batch = batch_for(segments_at_once(length, longest_short), rows.capacity, 2048);
    const SegmentBatches<Spans> batches{spans, rows, Extent{largest_index}, batch, longest_short, {}};
    steps.launch(Short{order, keys, seeds, settings, out_indices, batches}, batches.blocks());
    if (!are_ragged) return;
  }

  const Index resident = Index{Kernel::blocks_per_multiprocessor} * steps.device().multiprocessors;
  // A block that finds no row, or only short ones, still takes a microsecond.
  const auto blocks_for = [&](Index at_once) {
    const Index most = rows.device_bytes != 0 ? 16 * at_once : 1 << 20;
    return smaller(rows.capacity, are_ragged ? clamped<Index>(rows.capacity / 256, 3 * at_once, most) : most);
  };
  Span lengths{longest_short + 1, largest_index};
  if (rows.capacity > resident && (are_ragged || length <= longest_for_small_search)) {
    steps.launch(
        Small{order, keys, spans, rows, seeds, settings, out_indices, {lengths.begin, longest_for_small_search + 1}},
        blocks_for(Small::blocks_per_multiprocessor * steps.multiprocessors()));
    if (!are_ragged && !steps.measuring()) return;
    lengths.begin = longest_for_small_search + 1;
  }

  Kernel kernel{order, keys, spans, rows, seeds, settings, out_indices, lengths};
  const bool are_long = length > steps.thresholds().block_select_items, shares = are_long && rows.capacity <= few_draws;
  if (shares || (are_long && steps.measuring()))
    kernel.weighed_rows = steps.take<SharedRow<Logit>>(smaller<Index>(rows.capacity, few_draws));
  if (shares) {
    steps.launch(Weigh{keys, spans, rows, settings.temperature, kernel.weighed_rows},
                 rows.capacity * Weigh::blocks_each);
    const bool has_top_k = settings.top_k.number >= 1 && settings.top_k.number < static_cast<double>(length);
    const Index room = has_top_k ? 0 : resident;
    while (kernel.parts < most_strands / Kernel::warps && 2 * kernel.parts * rows.capacity <= room) kernel.parts *= 2;
  }
  steps.launch(kernel, blocks_for(resident) * kernel.parts);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
