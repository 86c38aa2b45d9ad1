// What tiles tell each other, in memory that is never cleared.
//
// A value is cut into 32-bit parts. Each goes in one word with a tag: the epoch of the call that wrote it, and whether
// it is the tile's own total or its inclusive prefix. A reader trusts a value only if all its tags are current and
// agree, so no fence is needed, and whatever the type, no payload can pass for a tag.
//
// The states form a ring, so that scratch stays bounded; each lap of it takes an epoch of its own.
#pragma once

#include <cask/detail/simt/state.cuh>
#include <cask/detail/simt/warp.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// A `settled` tile has finished its look-back, and still shows its total.
enum class Status : unsigned { missing, total, settled, prefix };  // NOLINT(performance-enum-size): it is part of a tag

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

  [[nodiscard]] CASK_DEVICE bool is_lapped_by(unsigned tiles) const { return tiles > 1U << ring_bits; }

  [[nodiscard]] CASK_DEVICE Ticket take_ticket() const { return ticket_in(atomicAdd(&control->ticket, Word{1})); }

  /// Starts the next call's epoch, once all tickets for the `tiles` of this one are taken.
  CASK_DEVICE void end_epoch(unsigned epoch, unsigned tiles) const {
    const unsigned laps = ((tiles - 1) >> ring_bits) + 1;
    store_relaxed(&control->ticket, Word{(epoch + laps) & epoch_mask} << 32);
    scrub(epoch, laps, smaller(tiles, 1U << ring_bits));
  }

  /// The number of tiles that the first block to ask came to. Blocks that differed on it, because the caller's count or
  /// offsets changed under them, would wait for tiles that nobody publishes.
  [[nodiscard]] CASK_DEVICE unsigned agree_on(unsigned tiles) const {
    const Word agreed = atomicCAS(&control->agreed_tiles, Word{0}, Word{tiles});
    return agreed == 0 ? tiles : static_cast<unsigned>(agreed);
  }

  // For the last block to leave.
  [[nodiscard]] CASK_DEVICE Ticket next_ticket() const { return ticket_in(load_relaxed(&control->ticket)); }
  [[nodiscard]] CASK_DEVICE unsigned end_agreement() const {
    return static_cast<unsigned>(atomicExch(&control->agreed_tiles, Word{0}));
  }

  /// No tile starts before the one a quarter ring back has settled, and none settles before all earlier ones have
  /// published. So a tile looks back a quarter at most, and while it does, none more than half a ring ahead of it can
  /// start: what it reads is never overwritten.
  CASK_DEVICE void await_room(Ticket ticket, unsigned tiles) const {
    const unsigned quarter = 1U << (ring_bits - 2);
    if (!is_lapped_by(tiles) || ticket.tile >= tiles || ticket.tile < quarter) return;
    static_cast<void>(await_settled({ticket.tile - quarter, ticket.epoch}));
  }

  CASK_DEVICE void prefetch(unsigned tile) const { detail::prefetch(words_of(tile)); }

  CASK_DEVICE void publish(Ticket ticket, Status status, const Value& value) const {
    const Words<Value> parts = detail::to_words(value);
    const Word tag = Word{epoch_of(ticket) << 2 | static_cast<unsigned>(status)} << 32;
    CASK_UNROLL
    for (int i = 0; i + 1 < words; i += 2)
      store_relaxed_pair(words_of(ticket.tile) + i, tag | parts.words[i], tag | parts.words[i + 1]);
    if constexpr (words % 2 != 0) store_relaxed(words_of(ticket.tile) + words - 1, tag | parts.words[words - 1]);
  }

  CASK_DEVICE Status observe(Ticket ticket, Value* value) const {
    Word seen[words];
    CASK_UNROLL
    for (int i = 0; i + 1 < words; i += 2) load_relaxed_pair(words_of(ticket.tile) + i, seen + i);
    if constexpr (words % 2 != 0) seen[words - 1] = load_relaxed(words_of(ticket.tile) + words - 1);

    const auto tag = static_cast<unsigned>(seen[0] >> 32);
    bool current = tag >> 2 == epoch_of(ticket);
    Words<Value> parts;
    CASK_UNROLL
    for (int i = 0; i < words; ++i) {
      current = current && seen[i] >> 32 == tag;
      parts.words[i] = static_cast<unsigned>(seen[i]);
    }
    *value = detail::from_words<Value>(parts);
    return current ? static_cast<Status>(tag & 3U) : Status::missing;
  }

  /// Waits until the tile has finished its look-back, and returns what it shows then.
  [[nodiscard]] CASK_DEVICE Value await_settled(Ticket ticket) const {
    Value value = blank<Value>();
    while (observe(ticket, &value) < Status::settled) back_off();
    return value;
  }

 private:
  CASK_DEVICE static Ticket ticket_in(Word word) {
    return {static_cast<unsigned>(word), static_cast<unsigned>(word >> 32)};
  }
  [[nodiscard]] CASK_DEVICE Word* first_word() const { return reinterpret_cast<Word*>(control + 1); }
  [[nodiscard]] CASK_DEVICE Word* words_of(unsigned tile) const {
    return first_word() + static_cast<std::size_t>(tile & ((1U << ring_bits) - 1)) * stride;
  }
  [[nodiscard]] CASK_DEVICE unsigned epoch_of(Ticket ticket) const {
    return (ticket.epoch + (ticket.tile >> ring_bits)) & epoch_mask;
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
