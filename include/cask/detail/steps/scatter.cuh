// Folds by ids in any order.
#pragma once

#include <cask/detail/kernels/scatter/sorted.cuh>
#include <cask/detail/steps/rising_search.cuh>
#include <cask/detail/steps/sort.cuh>
#include <cask/detail/steps/tree.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class In, class Ids, class Tally>
void tally_items(Steps& steps, const In& in, const Ids& ids, const Extent& n, const Tallies<Tally>& tallies) {
  using Kernel = ScatterKernel<In, Ids, Tally>;
  int line_bits = 1;
  while (line_bits < Kernel::most_line_bits && 1 << line_bits < smaller(tallies.size(), n.capacity) &&
         2 * Kernel::line_bytes << line_bits <= steps.device().shared_bytes_per_block)
    ++line_bits;
  const std::size_t bytes = std::size_t{Kernel::line_bytes} << line_bits;
  // An atomic in device memory takes about as long as moving a sector.
  const Load load{divide_up<Index>(n.capacity, Kernel::tile_items),
                  Kernel::tile_items * std::size_t{tallies.size() <= 1 << line_bits ? 8U : 32U}};
  detail::clear(steps, tallies.words, tallies.size());
  steps.launch_in_shifts(Kernel{in, ids, n, tallies, line_bits}, load, bytes);
}

template <class In, class Ids, class Out, class Tally>
void scatter_by_tallies(Steps& steps, const In& in, const Ids& ids, const Out& out, const Extent& n, Index outputs,
                        const Tally& tally) {
  const Tallies<Tally> tallies{tally, steps.take<Word>(tally.planes * outputs), outputs};
  detail::tally_items(steps, in, ids, n, tallies);
  detail::for_each(steps, Extent{outputs}, WriteTally<Tally, Out>{tallies, out});
}

/// `n` must be frozen.
template <class Ids, class Values>
SortedById<item_t<Values>> sort_by_id(Steps& steps, const Ids& ids, const Values& values, const Extent& n,
                                      Index outputs) {
  using Value = item_t<Values>;
  auto* const keys = steps.take<unsigned>(n.capacity);
  auto* const copies = steps.take<Value>(n.capacity);
  auto* const offsets = steps.take<Index>(outputs + 1);
  detail::for_each(steps, n, NoteIdAndValue<Ids, Values>{ids, values, outputs, keys, copies});
  const Ordering by_id{false, false, false, 0, 64 - __builtin_clzll(outputs)};
  detail::sort_arrays(
      steps, radix_order<unsigned>(by_id),
      detail::arrays_to_sort(static_cast<const unsigned*>(keys), keys, static_cast<const Value*>(copies), copies), n);
  detail::search_rising(steps, StartsOfBuckets<const unsigned*, Index*>{keys, n, outputs, offsets}, outputs + 1);
  return {keys, copies, offsets, outputs};
}

template <class T, class In, class Ids, class Out>
void scatter_sorted_floats(Steps& steps, const In& in, const Ids& ids, const Out& out, const Extent& count,
                           Index outputs) {
  const Extent n = frozen(steps, count);
  const auto tally = ExactSum<T>::of(n.capacity);
  // Tallies then take four bytes an item.
  const CrowdedOutputs<bits_t<T>> sorted{
      detail::sort_by_id(steps, ids, Generated<bits_t<T>, BitsAs<T, In>>{{}, {in}}, n, outputs), 2 * tally.planes};
  const Tallies<ExactSum<T>> tallies{tally, steps.take<Word>(n.capacity / 2 + tally.planes),
                                     n.capacity / sorted.few + 1};
  detail::tally_items(steps, reinterpret_cast<const T*>(sorted.values),
                      Generated<Index, CrowdedOutputs<bits_t<T>>>{{}, sorted}, n, tallies);
  detail::for_each(steps, Extent{outputs}, WriteSortedSum<T, Out>{sorted, tallies, out});
}

template <class T, class In, class Ids, class Out>
void scatter_floats(Steps& steps, const In& in, const Ids& ids, const Out& out, const Extent& n, Index outputs) {
  // Tallies for all outputs may take about 16 bytes for each item.
  const Index words = outputs * ExactSum<T>::of(32 << 20).planes;
  steps.choose(
      n,
      detail::up_to(words <= steps.thresholds().free_tally_words ? 0 : words / 2,
                    [&](const Extent& few) { detail::scatter_sorted_floats<T>(steps, in, ids, out, few, outputs); }),
      detail::beyond([&](const Extent& many) {
        detail::scatter_by_tallies(steps, in, ids, out, many, outputs, ExactSum<T>::of(many.capacity));
      }));
}

/// The rows of each output are folded in their order in the input.
template <class In, class Ids, class Fold>
void scatter_rows(Steps& steps, const In& in, const Ids& ids, const Fold& fold, const Extent& count, Index outputs) {
  const auto sorted =
      detail::sort_by_id(steps, ids, Generated<std::uint64_t, OwnIndex>{}, frozen(steps, count), outputs);
  const TreeInput<TreeSegments<OffsetBounds<const Index*>>> input{
      {{sorted.offsets}, Extent{outputs}}, count.capacity, count.capacity};
  detail::reduce_in_tree(steps, Permuted<In>{{}, in, sorted.values}, in.width, fold, input);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
