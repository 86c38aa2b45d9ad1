// Enqueues the radix sort.
#pragma once

#include <cask/detail/kernels/sort/radix/count.cuh>
#include <cask/detail/kernels/sort/radix/pass.cuh>
#include <cask/detail/steps/sort_job.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Takes the plan's scratch for pieces of an array of `items`. Its progress and counts are yet to be cleared.
template <class Columns>
RadixPlan<typename Columns::Key> make_radix_plan(Steps& steps, const Pieces& pieces, Index items) {
  using Pass = RadixPassKernel<Columns>;
  using Counts = PieceCounts<typename Columns::Key>;
  int tile_items = Pass::Mover::most_items;
  while (Pass::shared_bytes(tile_items) > static_cast<std::size_t>(steps.device().shared_bytes_per_block))
    tile_items -= Pass::Mover::warp_items;
  // Where a multiprocessor holds one tile at a time, a single piece of a few rounds is shared out evenly. It has room
  // for the states of whole rounds, which a shorter piece may need.
  const Index round = steps.device().multiprocessors, rounds = divide_up(pieces.length, round * tile_items);
  const bool shares = Pass::blocks_per_multiprocessor == 1 && pieces.scale == 1 && rounds >= 1 && rounds <= 3;
  if (shares)
    tile_items =
        static_cast<int>(divide_up(pieces.length, rounds * round * Pass::Mover::warp_items)) * Pass::Mover::warp_items;
  const Index tiles = pieces.length == 0 ? items / tile_items * first_item(pieces.most()) + pieces.most()
                                         : pieces.most() * divide_up<Index>(pieces.length, tile_items);

  constexpr Index progress_words = sizeof(RadixProgress) / sizeof(Word);
  Word* const zeros = steps.take<Word>(RadixPlan<typename Columns::Key>::zeros_for(pieces));
  return {{pieces, tile_items, tiles, steps.take<unsigned>(pieces.length == 0 ? tiles : 0)},
          reinterpret_cast<RadixProgress*>(zeros),
          reinterpret_cast<Counts*>(zeros == nullptr ? nullptr : zeros + progress_words),
          {steps.take<Word>(larger(tiles, shares ? rounds * round : 0) * digit_values)}};
}

/// The digits with a bit that counts; at least one, and an even number if the sort is in place.
template <class Order>
unsigned counted_digits(const Order& order, bool in_place) {
  unsigned digits = 0;
  for (unsigned i = 0; i < sizeof(typename Order::Key); ++i)
    digits |= (order.mask >> (i * digit_bits)) % digit_values != 0 ? 1U << i : 0;
  if (digits == 0) digits = 1;
  return in_place && __builtin_popcount(digits) % 2 != 0 ? digits | (digits + 1) : digits;
}

template <class Other>
constexpr bool has_plain_outputs = false;
template <class Order, class Value>
constexpr bool has_plain_outputs<Columns<Order, Value>> = true;

/// How far to rotate the keys so that the bits that count take fewer digits; 0 if they cannot.
template <class Order>
int saving_rotation(const Order& order) {
  const int needed = divide_up(__builtin_popcountll(order.mask), digit_bits);
  return needed > 0 && needed < __builtin_popcount(counted_digits(order, false)) ? __builtin_ctzll(order.mask) : 0;
}

template <class Columns>
void launch_passes(Steps& steps, const RadixPassKernel<Columns>& pass) {
  const std::size_t item_bytes =
      sizeof(typename Columns::Key) + (Columns::has_values ? sizeof(typename Columns::Value) : 0);
  Load load{pass.plan.most_tiles * __builtin_popcount(pass.counted_digits), 2 * item_bytes * pass.plan.tile_items};
  load.shift_length = 5;  // skewed keys move more slowly than their bytes suggest
  steps.launch_in_shifts(pass, load, pass.shared_bytes(pass.plan.tile_items));
}

/// Sorts the plan's pieces. `whole` says that the one piece is the array.
template <class Columns>
void radix_sort_pieces(Steps& steps, const SortJob<Columns>& job, const RadixPlan<typename Columns::Key>& plan,
                       bool whole) {
  if (plan.most_tiles == 0) return;
  using Order = typename Columns::Order;
  const Columns& columns = job.columns;
  RadixPassKernel<Columns> pass{columns, plan};
  pass.in_place = job.in_place();
  pass.rotation = detail::saving_rotation(columns.order);
  for (auto* bits : {&pass.columns.order.flip, &pass.columns.order.mask})
    *bits = rotated(static_cast<typename Order::Key>(*bits), pass.rotation);
  pass.counted_digits = counted_digits(pass.columns.order, pass.in_place);
  pass.ends_in_outputs = has_plain_outputs<Columns> && columns.k == 0;
  pass.buffers[0] = job.final_buffers(steps);
  if (__builtin_popcount(pass.counted_digits) > 1) pass.buffers[1] = job.spare_buffers(steps);

  // A second copy saves a pass. A workspace is measured as if in place, and would pay for it either way.
  const int digits = __builtin_popcount(counted_digits(pass.columns.order, false));
  if (whole && pass.in_place && digits % 2 != 0 && digits > 1 && !steps.has_workspace())
    pass.detour = job.scratch_buffers(steps);

  using Count = RadixCountKernel<Order>;
  const int copies = steps.fit<Count>() ? warp_size : warp_size / 2;
  steps.launch_in_shifts(Count{columns.order, columns.keys, plan, copies, pass.rotation},
                         {plan.most_tiles, plan.tile_items * sizeof(typename Columns::Key)},
                         sizeof(typename Count::Shared) / warp_size * copies);
  detail::launch_passes(steps, pass);
}

/// For rows of one length, or a whole array.
template <class Columns>
void radix_sort(Steps& steps, const SortJob<Columns>& job, const Pieces& pieces, bool whole) {
  const auto plan = make_radix_plan<Columns>(steps, pieces, job.items.capacity);
  detail::clear(steps, plan.zeros(), plan.zeros_for(pieces));
  detail::radix_sort_pieces(steps, job, plan, whole);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
