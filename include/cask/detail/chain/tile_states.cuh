// What tiles tell each other, in memory that is never cleared.
//
// A value is cut into 32-bit pieces. Each goes in one word with a tag: the epoch of the call that wrote it, and whether
// it is the tile's own total or its inclusive prefix. A reader trusts a value only if all its tags are current and
// agree, so no fence is needed, and whatever the type, no payload can pass for a tag.
//
// The states form a ring, so that scratch stays bounded; each lap of it takes an epoch of its own.
#pragma once

#include <cask/detail/simt/state.cuh>
#include <cask/detail/simt/warp.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

constexpr unsigned epoch_mask = (1U << 30) - 1;

enum class Status : unsigned { missing, total, prefix };  // NOLINT(performance-enum-size): it is part of a tag

struct Ticket {
  unsigned tile, epoch;
};

template <class Value>
struct TileStates {
  static constexpr int words = words_in<Value>;
  static constexpr int stride = divide_up(words, 4) * 4;  // tiles that shared a 32-byte sector would slow each other

  Control* control;   // the words follow it; null in a call of one tile
  unsigned capacity;  // in words: all that earlier calls may have written
  int ring_bits;

  CASK_HOST_DEVICE static std::size_t bytes_for(Index tiles, int ring_bits) {
    return sizeof(Control) + smaller(tiles, Index{1} << ring_bits) * stride * sizeof(Word);
  }

  /// The holder of the last of `tickets` starts the next call's epoch.
  [[nodiscard]] CASK_DEVICE Ticket take_ticket(unsigned tiles, unsigned tickets) const {
    const Word taken = atomicAdd(&control->ticket, Word{1});
    const Ticket ticket{static_cast<unsigned>(taken), static_cast<unsigned>(taken >> 32)};
    if (ticket.tile == tickets - 1) {
      const unsigned laps = ((tiles - 1) >> ring_bits) + 1;
      store_relaxed(&control->ticket, Word{(ticket.epoch + laps) & epoch_mask} << 32);
      scrub(ticket.epoch, laps, smaller(tiles, 1U << ring_bits));
    }
    if (ticket.tile < tiles && tiles > 1U << ring_bits) await_room(ticket);
    return ticket;
  }

  CASK_DEVICE void publish(Ticket ticket, Status status, const Value& value) const {
    const Pieces32<Value> pieces = to_pieces(value);
    const Word tag = Word{epoch_of(ticket) << 2 | static_cast<unsigned>(status)} << 32;
    CASK_UNROLL
    for (int i = 0; i < words; ++i) store_relaxed(words_of(ticket.tile) + i, tag | pieces.words[i]);
  }

  CASK_DEVICE Status observe(Ticket ticket, Value* value) const {
    Word seen[words];
    CASK_UNROLL
    for (int i = 0; i + 1 < words; i += 2) load_relaxed_pair(words_of(ticket.tile) + i, seen + i);
    if constexpr (words % 2 != 0) seen[words - 1] = load_relaxed(words_of(ticket.tile) + words - 1);

    const auto tag = static_cast<unsigned>(seen[0] >> 32);
    bool current = tag >> 2 == epoch_of(ticket);
    Pieces32<Value> pieces;
    CASK_UNROLL
    for (int i = 0; i < words; ++i) {
      current = current && seen[i] >> 32 == tag;
      pieces.words[i] = static_cast<unsigned>(seen[i]);
    }
    *value = from_pieces<Value>(pieces);
    return current ? static_cast<Status>(tag & 3U) : Status::missing;
  }

  [[nodiscard]] CASK_DEVICE Value await_prefix(Ticket ticket) const {
    Value value = blank<Value>();
    while (observe(ticket, &value) != Status::prefix) back_off();
    return value;
  }

 private:
  [[nodiscard]] CASK_DEVICE Word* first_word() const { return reinterpret_cast<Word*>(control + 1); }
  [[nodiscard]] CASK_DEVICE Word* words_of(unsigned tile) const {
    return first_word() + static_cast<std::size_t>(tile & ((1U << ring_bits) - 1)) * stride;
  }
  [[nodiscard]] CASK_DEVICE unsigned epoch_of(Ticket ticket) const {
    return (ticket.epoch + (ticket.tile >> ring_bits)) & epoch_mask;
  }

  /// No tile starts before the one a quarter ring back has its prefix. So a tile looks back a quarter at most, and
  /// while it does, none more than half a ring ahead of it can publish: what it reads is never overwritten.
  CASK_DEVICE void await_room(Ticket ticket) const {
    const unsigned quarter = 1U << (ring_bits - 2);
    if (ticket.tile >= quarter) static_cast<void>(await_prefix({ticket.tile - quarter, ticket.epoch}));
  }

  /// Each epoch zeroes one word in turn, unless this call writes it anyway. So no tag lives until its epoch comes
  /// again.
  CASK_DEVICE void scrub(unsigned epoch, unsigned laps, unsigned tiles_in_use) const {
    CASK_NO_UNROLL
    for (unsigned lap = 0; lap < laps; ++lap) {
      const unsigned word = (epoch + lap) % capacity;
      if (word / stride >= tiles_in_use || word % stride >= words) store_relaxed(first_word() + word, 0);
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
