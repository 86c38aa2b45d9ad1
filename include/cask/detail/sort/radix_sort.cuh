// Enqueues the radix sort.
#pragma once

#include <cask/detail/runtime/steps.cuh>
#include <cask/detail/sort/radix_count.cuh>
#include <cask/detail/sort/radix_finish.cuh>
#include <cask/detail/sort/radix_pass.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Takes the plan's scratch for pieces of an array of `items`, and clears what has to be zero.
template <bool Short, class Columns>
RadixPlan<typename Columns::Key> make_radix_plan(Steps& steps, const Pieces& pieces, Index items) {
  using Pass = RadixPassKernel<Columns, Short>;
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
  const Index words = progress_words + pieces.most() * static_cast<Index>(sizeof(Counts) / sizeof(Word));
  Word* const zeros = steps.take<Word>(words);
  clear(steps, zeros, words);
  return {pieces,
          tile_items,
          tiles,
          steps.take<unsigned>(pieces.length == 0 ? tiles : 0),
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

/// Narrower keys leave nothing to save, and a float's exponent is never spread evenly.
template <class Columns>
constexpr bool may_take_shortcut =
    has_plain_outputs<Columns> && sizeof(typename Columns::Key) >= (Columns::Order::is_floating ? 8 : 4);

template <class Columns>
using FinishKernel = std::conditional_t<Columns::has_values, FinishPairsKernel<Columns>, FinishKeysKernel<Columns>>;

/// Launches all that follows the passes of the shortcut. The device decides whether any of it has work.
template <bool Short, class Columns>
void finish_shortcut(Steps& steps, RadixPassKernel<Columns, Short> pass) {
  using Cut = CutChunksKernel<typename Columns::Order>;
  Columns& columns = pass.columns;
  columns.keys = pass.rests[0].keys;
  columns.values = pass.rests[0].values;
  RadixProgress* const progress = pass.plan.progress;
  const Extent& items = pass.plan.pieces.count;
  const Index windows = divide_up<Index>(items.capacity, ChunkShape::window);
  const Pieces chunks{
      {2 * windows}, 1, 0, steps.take<Piece>(2 * windows), progress == nullptr ? nullptr : &progress->chunks};
  steps.launch(Cut{columns.order, columns.keys, items, progress, chunks.list},
               divide_up<Index>(windows, Cut::windows_each));
  steps.launch_resident(FinishKernel<Columns>{columns, chunks, progress}, windows);

  pass.in_place = pass.is_second = true;
  pass.counted_digits = counted_digits(columns.order, true);
  steps.launch_resident(pass, pass.plan.most_tiles, pass.shared_bytes(pass.plan.tile_items));
}

/// `rests[0]` is the outputs, where they are plain arrays that the sort fills. `whole` says that the one piece is the
/// array.
template <bool Short, class Columns>
void sort_by_digits(Steps& steps, const Columns& columns, const RadixPlan<typename Columns::Key>& plan,
                    const Rest<typename Columns::Key, typename Columns::Value> (&rests)[2], bool in_place, bool whole) {
  using Order = typename Columns::Order;
  const bool rests_in_outputs = has_plain_outputs<Columns> && columns.k == 0;
  Shortcut shortcut;
  if constexpr (may_take_shortcut<Columns>) {
    using Finish = FinishKernel<Columns>;
    if (whole && rests_in_outputs && steps.fit<Finish>() &&
        (Columns::has_values || columns.order.mask == Order::all_bits)) {
      shortcut = {ChunkShape::capacity, Columns::has_values, in_place};
    }
  }
  const RadixPassKernel<Columns, Short> pass{
      columns, plan, {rests[0], rests[1]}, rests_in_outputs, counted_digits(columns.order, in_place), in_place, false};
  using Count = RadixCountKernel<Order>;
  const int copies = steps.fit<Count>() ? warp_size : warp_size / 2;
  steps.launch_resident(Count{columns.order, columns.keys, plan, shortcut, copies}, plan.most_tiles,
                        sizeof(typename Count::Shared) / warp_size * copies);
  steps.launch_resident(pass, plan.most_tiles, pass.shared_bytes(plan.tile_items));
  if constexpr (may_take_shortcut<Columns>) {
    if (shortcut.longest_bucket != 0) finish_shortcut(steps, pass);
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
