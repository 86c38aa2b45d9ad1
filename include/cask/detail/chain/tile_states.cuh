// What tiles tell each other, in memory that is never cleared.
//
// A value is cut into 32-bit pieces. Each goes in one word with a tag: the epoch of the call that wrote it, and whether
// it is a total or a prefix. A reader trusts a value only if all its tags are current and
// agree, so no fence is needed, and whatever the type, no payload can pass for a tag.
//
// The states form a ring, so that scratch stays bounded; each lap of it takes an epoch of its own.
#pragma once

#include <cask/detail/simt/state.cuh>
#include <cask/detail/simt/warp.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

constexpr unsigned epoch_mask = (1U << 30) - 1;
constexpr unsigned group_tiles = warp_size;

enum class Status : unsigned { missing, total, prefix };  // NOLINT(performance-enum-size): it is part of a tag

struct Ticket {
  unsigned tile, epoch;
};

/// Whose state is meant: a tile's, or that of the group that it ends.
enum class Of : unsigned char { tile, group };

template <class Value>
struct TileStates {
  static constexpr int words = words_in<Value>;
  static constexpr int stride = divide_up(words, 4) * 4;  // tiles that shared a 32-byte sector would slow each other

  Control* control;  // the words follow it; null in a call of one tile
  unsigned capacity;  // in words: all that earlier calls may have written
  int ring_bits;  // at least 9: see await_room

  static std::size_t bytes_for(Index tiles, int ring_bits) {
    return sizeof(Control) + states_before(static_cast<unsigned>(smaller(tiles, Index{1} << ring_bits))) * stride * sizeof(Word);
  }

  [[nodiscard]] CASK_DEVICE bool wraps(unsigned tiles) const { return tiles > 1U << ring_bits; }

  /// The holder of the last of `tickets` starts the next call's epoch.
  [[nodiscard]] CASK_DEVICE Ticket take_ticket(unsigned tiles, unsigned tickets) const {
    const Word taken = atomicAdd(&control->ticket, Word{1});
    const Ticket ticket{static_cast<unsigned>(taken), static_cast<unsigned>(taken >> 32)};
    if (ticket.tile == tickets - 1) {
      const unsigned laps = ((tiles - 1) >> ring_bits) + 1;
      store_relaxed(&control->ticket, Word{(ticket.epoch + laps) & epoch_mask} << 32);
      scrub(ticket.epoch, laps, states_before(smaller(tiles, 1U << ring_bits)));
    }
    if (ticket.tile < tiles && wraps(tiles)) await_room(ticket);
    return ticket;
  }

  CASK_DEVICE void publish(Of owner, Ticket ticket, Status status, const Value& value) const {
    unsigned pieces[words] = {};
    memcpy(pieces, &value, sizeof(Value));
    const Word tag = Word{epoch_of(ticket) << 2 | static_cast<unsigned>(status)} << 32;
    CASK_UNROLL
    for (int i = 0; i < words; ++i) store_relaxed(words_of(owner, ticket.tile) + i, tag | pieces[i]);
  }

  CASK_DEVICE Status observe(Of owner, Ticket ticket, Value* value) const {
    Word seen[words];
    CASK_UNROLL
    for (int i = 0; i + 1 < words; i += 2) load_relaxed_pair(words_of(owner, ticket.tile) + i, seen + i);
    if constexpr (words % 2 != 0) seen[words - 1] = load_relaxed(words_of(owner, ticket.tile) + words - 1);

    const auto tag = static_cast<unsigned>(seen[0] >> 32);
    bool current = tag >> 2 == epoch_of(ticket);
    unsigned pieces[words];
    CASK_UNROLL
    for (int i = 0; i < words; ++i) {
      current = current && seen[i] >> 32 == tag;
      pieces[i] = static_cast<unsigned>(seen[i]);
    }
    *value = from_bytes<Value>(pieces);
    return current ? static_cast<Status>(tag & 3U) : Status::missing;
  }

  [[nodiscard]] CASK_DEVICE Value await_prefix(Ticket ticket) const {
    Value value = blank<Value>();
    while (observe(Of::tile, ticket, &value) != Status::prefix) back_off();
    return value;
  }

 private:
  CASK_HOST_DEVICE static unsigned states_before(unsigned tile) { return tile + tile / group_tiles; }

  [[nodiscard]] CASK_DEVICE Word* first_word() const { return reinterpret_cast<Word*>(control + 1); }
  [[nodiscard]] CASK_DEVICE Word* words_of(Of owner, unsigned tile) const {
    return first_word() + std::size_t{states_before(tile & ((1U << ring_bits) - 1)) + (owner == Of::group ? 1 : 0)} * stride;
  }
  [[nodiscard]] CASK_DEVICE unsigned epoch_of(Ticket ticket) const {
    return (ticket.epoch + (ticket.tile >> ring_bits)) & epoch_mask;
  }

  /// No tile starts before the one a quarter ring back has finished looking. So a tile needs to see a quarter and two
  /// groups back at most, and while it looks, none more than a half and a group ahead can publish. With at least 16
  /// groups in the ring, what it needs is never overwritten.
  CASK_DEVICE void await_room(Ticket ticket) const {
    const unsigned quarter = 1U << (ring_bits - 2);
    if (ticket.tile >= quarter) static_cast<void>(await_prefix({ticket.tile - quarter, ticket.epoch}));
  }

  /// Each epoch zeroes one word in turn, unless this call writes it anyway. So no tag lives until its epoch comes again.
  CASK_DEVICE void scrub(unsigned epoch, unsigned laps, unsigned states_in_use) const {
    CASK_NO_UNROLL
    for (unsigned lap = 0; lap < laps; ++lap) {
      const unsigned word = (epoch + lap) % capacity;
      if (word / stride >= states_in_use || word % stride >= words) store_relaxed(first_word() + word, 0);
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
