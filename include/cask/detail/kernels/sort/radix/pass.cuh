// All passes of the radix sort in one launch, so that a skipped pass costs nothing. Tickets run through the tiles of
// one pass and then of the next. A block only ever waits for earlier tickets, whose holders have started.
#pragma once

#include <cask/detail/kernels/sort/radix/tile.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Columns>
struct RadixPassKernel {
  using Key = typename Columns::Key;
  using Value = typename Columns::Value;
  using Code = typename Columns::Order::Code;
  using Mover = RadixTileMover<Columns>;
  using Task = RadixTask<Columns>;
  static constexpr int threads = Mover::threads, blocks_per_multiprocessor = Mover::Tuning::blocks_per_multiprocessor;

  struct Shared {
    Task tasks[2];  // the present one, and the next
    Index tiles;
    unsigned digits;  // a bit for each pass; a piece may skip some
    int passes;
    unsigned quota;     // of tickets, that this block may still take
    unsigned finished;  // tiles of the present pass
    typename Mover::Shared mover;
  };

  static std::size_t shared_bytes(int tile_items) {
    return sizeof(Shared) - std::size_t{Mover::Tuning::item_bytes} * (Mover::most_items - tile_items);
  }

  Columns columns;
  RadixPlan<Key> plan;
  KeysAndValues<Key, Value> buffers[2] = {};  // by the parity of the passes left
  KeysAndValues<Key, Value> detour{};         // if there is one, an odd number of passes in place starts with it
  int rotation = 0;                           // of the keys, for which `columns.order` is made
  bool ends_in_outputs = false;               // buffers[0] is where the result belongs
  unsigned counted_digits =
      0;                  // those with a bit that counts; at least one, and an even number if the sort is in place
  bool in_place = false;  // then the first pass must not be the one that writes buffers[0], or the outputs
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    const bool leads = thread_index() == 0;
    if (leads) start(shared);
    __syncthreads();

    for (int pass = 0, side = 0;; side ^= 1) {
      const Task& task = shared.tasks[side];
      if (task.pass != pass) {
        pass = task.pass;
        if (leads) enter_pass(shared.tasks[side], shared);
        __syncthreads();
      }
      if (pass >= shared.passes) return;

      // No sooner than the tile is written: the tiles after a ticket wait for whoever holds it.
      const auto plan_next = [&] {
        if (!leads) return;
        set_task(shared.tasks[side ^ 1], next_ticket(shared), task, shared);
        ++shared.finished;
      };
      if (task.moves) {
        Mover(columns, plan, task, shared.mover).run(plan_next);
      } else {
        __syncthreads();
        plan_next();
        __syncthreads();
      }
    }
  }

 private:
  [[nodiscard]] CASK_DEVICE Index take_ticket() const {
    return static_cast<Index>(atomicAdd(&plan.progress->tickets, Word{1}));
  }
  [[nodiscard]] CASK_DEVICE Index next_ticket(Shared& shared) const {
    return shared.quota-- > 0 ? take_ticket() : shared.passes * shared.tiles;
  }

  /// Then one pass only copies it.
  [[nodiscard]] CASK_DEVICE bool is_in_order(Index piece) const {
    return !in_place && plan.counts[piece].descents == 0;
  }

  /// The digits by which a piece moves.
  [[nodiscard]] CASK_DEVICE unsigned digits_of(Index piece) const {
    unsigned digits = plan.counts[piece].varying_digits();
    if (digits == 0) digits = 1U << lowest_bit(counted_digits);
    if (is_in_order(piece)) digits = 1U << log2_of(digits);
    if (in_place && __popc(digits) % 2 != 0 && (detour.keys == nullptr || __popc(digits) == 1))
      digits |= 1U << lowest_bit(counted_digits & ~digits);
    return digits;
  }

  CASK_DEVICE void start(Shared& shared) const {
    // The first shift always works, so its ticket can be on its way while the rest is read.
    const bool starts = blockIdx.x < shifts.blocks;
    Index ticket = starts ? take_ticket() : 0;
    shared.tiles = plan.tiles();
    shared.digits = shared.tiles == 0 ? 0 : plan.pieces.size() == 1 ? digits_of(0) : counted_digits;
    shared.passes = __popc(shared.digits);
    shared.quota = shifts.quota(shared.passes * shared.tiles);
    if (starts) shared.quota -= smaller(shared.quota, 1U);
    if (!starts) ticket = next_ticket(shared);
    shared.finished = 0;
    shared.tasks[1].pass = 0;
    shared.tasks[1].moves = false;
    set_task(shared.tasks[0], ticket, shared.tasks[1], shared);
  }

  /// Reports the tiles that this block has finished, and waits for all of the passes before the task's. Other blocks
  /// wait for the report, so the task is only worked out after it.
  CASK_DEVICE void enter_pass(Task& task, Shared& shared) const {
    __threadfence();
    if (shared.finished != 0) atomicAdd(&plan.progress->finished_tiles, Word{shared.finished});
    shared.finished = 0;
    if (task.pass >= shared.passes) return;
    work_out(task, shared);
    while (static_cast<Index>(load_relaxed(&plan.progress->finished_tiles)) < task.pass * shared.tiles) back_off();
    __threadfence();
  }

  CASK_DEVICE void set_task(Task& task, Index ticket, const Task& previous, const Shared& shared) const {
    int pass = previous.pass;
    while (pass < shared.passes && ticket >= (pass + 1) * shared.tiles) ++pass;
    const Index index = ticket - pass * shared.tiles;
    if (pass == previous.pass && previous.moves) {
      const Index origin = (index - previous.tile.piece.first_tile) * plan.tile_items,
                  left = previous.tile.piece.length - origin;
      if (origin >= 0 && left > 0) {  // the same piece
        task = previous;
        task.index = index;
        task.tile.origin = origin;
        task.tile.items = static_cast<int>(smaller<Index>(left, plan.tile_items));
        return;
      }
    }
    task.pass = pass;
    task.index = index;
    task.moves = false;
    if (pass == previous.pass && pass < shared.passes) work_out(task, shared);
  }

  CASK_DEVICE void work_out(Task& task, const Shared& shared) const {
    unsigned later = shared.digits;
    for (int i = 0; i < task.pass; ++i) later &= later - 1;
    task.digit = {columns.order, lowest_bit(later)};
    task.rotation = rotation;
    task.tile = plan.tile(task.index);
    if (task.tile.items > 0) route(task, digits_of(task.tile.number));
  }

  CASK_DEVICE void route(Task& task, unsigned digits) const {
    const int digit = task.digit.index;
    const int first_checked_bit = (Columns::has_values ? digit : lowest_bit(digits)) * digit_bits;
    if ((digits >> digit & 1U) == 0) return;
    task.moves = true;
    task.copies = is_in_order(task.tile.number);
    task.turn = __popc(digits & lanes_below(digit));
    task.checked_bits =
        static_cast<Code>(~Word{0} >> (64 - (digit + 1) * digit_bits) >> first_checked_bit << first_checked_bit);

    const int passes_left = __popc(digits >> digit >> 1);
    const KeysAndValues<Key, Value> other = detail::either(passes_left % 2 == 0, buffers[1], buffers[0]);
    task.from = {other.keys, other.values};
    if (digit == lowest_bit(digits)) task.from = {columns.keys, columns.values};
    task.to = detail::either(passes_left % 2 == 0, buffers[0], buffers[1]);
    if (in_place && __popc(digits) % 2 != 0) {
      if (task.turn == 0) task.to = detour;
      if (task.turn == 1) task.from = {detour.keys, detour.values};
    }
    const bool is_last = passes_left == 0;
    task.to_outputs = is_last && !ends_in_outputs;
    if (is_last && !columns.wants_keys) task.to.keys = nullptr;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
