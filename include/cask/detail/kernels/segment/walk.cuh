// A block's way through its share. Each warp has a stretch of the segments, and looks at 32 at a time. By its length, a
// segment then goes to one lane, to eight, to the warp, or onto a list for the whole block.
#pragma once

#include <cask/detail/kernels/segment/crew.cuh>
#include <cask/detail/kernels/segment/share.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class In, class Path, class Tuning>
class SegmentWalk {
  using Bound = typename Path::Bound;
  using Finder = ShareFinder<Path, Tuning>;
  static constexpr int warps = Tuning::threads / warp_size;
  static constexpr int room = warp_size + 3, ahead = Tuning::ahead_segments;

  struct alignas(16) Waiting {
    Index begin;
    int length, number;
  };

  struct Listed {
    Span span;
    int number;
  };

 public:
  struct Shared : Finder::Shared {
    Waiting waiting[warps][room];  // middling segments at the front, until there are four, and longer ones at the back
    Listed list[most_listed];
    unsigned listed;
  };

  CASK_DEVICE SegmentWalk(const In& in, const Path& path, Shared& shared) : in_(in), path_(path), shared_(shared) {}

  /// The first reads start before it is known that the block takes its equal part.
  template <class TakeNumber>
  CASK_DEVICE void find_share(Index segments, const Shifts& shifts, TakeNumber take_number) {
    if (thread_index() == 0) shared_.listed = 0;
    const EqualPart part(segments, shifts);
    if (part.segments > 0) {
      begin_stretch(part.first, part.segments);
      if (part.each <= 4 * warps && next_ + lane_index() < stop_) prefetch_own_segment(segments, part.each);
    }
    if (!Finder::find(path_, segments, part, shifts, shared_, take_number))
      begin_stretch(share().from.segment, share().segments);
  }

  [[nodiscard]] CASK_DEVICE const Share& share() const { return shared_.share; }

  /// Whole warps call `by_lanes(segment, begin, length)` for short segments that are not cut, and `by_crews(segment,
  /// begin, length, bits)`. Lanes without a segment have -1. Then the whole block calls `by_block(segment, span)`.
  template <class ByLanes, class ByCrews, class ByBlock>
  CASK_DEVICE void run(ByLanes by_lanes, ByCrews by_crews, ByBlock by_block) {
    if (share().segments == 0) return;
    if (next_ < stop_) walk_stretch(by_lanes, by_crews);
    __syncthreads();
    Index spare_items = share().most_items;
    CASK_NO_UNROLL
    for (unsigned k = 0; k < smaller<unsigned>(shared_.listed, most_listed); ++k) {
      const Listed& entry = shared_.list[k];
      spare_items -= entry.span.end - entry.span.begin;
      if (spare_items < 0) break;
      by_block(share().from.segment + entry.number, entry.span);
    }
  }

 private:
  CASK_DEVICE void begin_stretch(Index origin, unsigned segments) {
    const unsigned each = (segments + warps - 1) / warps;
    next_ = static_cast<int>(warp_index() * each);
    stop_ = static_cast<int>(smaller(next_ + each, segments));
    read_next_span(origin);
  }

  CASK_DEVICE void read_next_span(Index origin) {
    if (next_ + lane_index() >= stop_) return;
    const Span span = path_.spans(origin + static_cast<unsigned>(next_ + lane_index()));
    next_begin_ = static_cast<Bound>(span.begin);
    next_end_ = static_cast<Bound>(span.end);
  }

  CASK_DEVICE void prefetch_own_segment([[maybe_unused]] Index segments, unsigned in_block) const {
    bool is_sound = next_begin_ < next_end_;
    if constexpr (Path::is_side_by_side) {
      const Span items = path_.items(segments);
      is_sound &= static_cast<Bound>(items.begin) <= next_begin_ && next_end_ <= static_cast<Bound>(items.end);
    }
    const unsigned most = in_block <= warps / 2 ? 2 * Tuning::first_items
                          : in_block <= warps   ? Tuning::first_items
                                                : Tuning::first_items / 4;
    if (is_sound)
      detail::prefetch_items(in_, next_begin_,
                             static_cast<int>(smaller<Word>(distance_of(next_begin_, next_end_), most)));
  }

  template <class ByLanes, class ByCrews>
  CASK_DEVICE void walk_stretch(ByLanes by_lanes, ByCrews by_crews) {
    const Index origin = share().from.segment;
    const auto least = static_cast<Bound>(share().items.begin), most = static_cast<Bound>(share().items.end);
    const int cut = share().has_cuts() ? 1 : 0;  // segments at either end of the share
    const auto whole = static_cast<unsigned>(larger(smaller(stop_, share().segments - cut) - cut, 0));
    CASK_NO_UNROLL
    while (true) {
      CASK_NO_UNROLL
      while (longer_ == 0 && middling_ < 4 && next_ < stop_) {
        const int number = next_ + lane_index();
        const Bound begin = next_begin_, end = next_end_;
        next_ += warp_size;
        read_next_span(origin);
        if constexpr (Path::is_side_by_side) {
          if ((next_ & (ahead - 1)) < warp_size && next_ + ahead / 2 < stop_) read_ahead(origin, begin, end);
        }

        const auto size = distance_of(begin, end);
        const bool is_plain = static_cast<unsigned>(number - cut) < whole && begin <= end &&
                              (!Path::is_side_by_side || (least <= begin && end <= most));
        const bool is_short = is_plain && size <= Tuning::for_lane;
        const bool has_enough = __popc(ballot(is_short)) > 4;
        const bool is_left = number < stop_ && !(is_short && has_enough);
        if (ballot(is_left) != 0) set_aside(is_left, is_plain && size <= Tuning::for_warp, number, begin, end);
        if (has_enough)
          by_lanes(is_short ? origin + static_cast<unsigned>(number) : -1, Index{begin},
                   is_short ? static_cast<int>(size) : 0);
      }
      if (longer_ + middling_ == 0) break;

      const bool takes_warp = longer_ > 0 || middling_ == 1;
      const int place = longer_ > 0 ? room - longer_ : middling_ - 1 - (takes_warp ? 0 : lane_index() / 8);
      const Waiting own = place >= 0 ? shared_.waiting[warp_index()][place] : Waiting{0, 0, 0};
      middling_ = longer_ > 0 ? middling_ : larger(middling_ - 4, 0);
      longer_ = larger(longer_ - 1, 0);
      by_crews(place >= 0 ? origin + static_cast<unsigned>(own.number) : -1, own.begin, own.length,
               takes_warp ? warp_bits : 3);
    }
  }

  /// Unless it `is_simple`, a segment may be cut, out of bounds, or too long for a warp.
  CASK_DEVICE void set_aside(bool has_one, bool is_simple, int number, Bound begin, Bound end) {
    Waiting own{begin, static_cast<int>(distance_of(begin, end)), number};
    if (has_one && !is_simple) {
      const Span span = share().part_of(share().from.segment + number, {begin, end});
      const Index length = larger<Index>(span.end - span.begin, 0);
      own = {span.begin, static_cast<int>(length), number};
      has_one = length <= Tuning::for_warp || (length <= longest_parted && length * most_listed <= share().most_items);
      if (!has_one) {
        const unsigned place = atomicAdd(&shared_.listed, 1U);
        if (place < most_listed) shared_.list[place] = {span, number};
      }
    }
    const bool is_middling = own.length <= Tuning::for_eight;
    const unsigned middling = ballot(has_one && is_middling), longer = ballot(has_one && !is_middling);
    longer_ = __popc(longer);
    const int place = (is_middling ? middling_ : room - longer_) +
                      __popc((is_middling ? middling : longer) & lanes_below(lane_index()));
    middling_ += __popc(middling);
    __syncwarp(all_lanes);
    if (has_one) shared_.waiting[warp_index()][place] = own;
    __syncwarp(all_lanes);
  }

  /// Short segments keep too few reads on their way.
  CASK_DEVICE void read_ahead(Index origin, Bound begin, Bound end) const {
    constexpr unsigned most = Tuning::ahead_items, batches = ahead / warp_size;
    const auto size = static_cast<unsigned>(end) - detail::shuffle_from(static_cast<unsigned>(begin), 0);
    if (lane_index() != warp_size - 1 || size > most) return;
    if (next_ + 2 * ahead + 4 < stop_) path_.prefetch(origin + next_ + ahead, ahead + 4);
    const unsigned items = smaller(size * batches + size, most);
    if (end >= share().items.begin && end <= share().items.end - items)
      detail::prefetch_items(in_, end, static_cast<int>(items));
  }

  const In& in_;
  const Path& path_;
  Shared& shared_;
  int next_ = 0, stop_ = 0;  // the warp's segments, numbered from the share's first
  Bound next_begin_ = 0, next_end_ = 0;
  int middling_ = 0, longer_ = 0;  // that wait
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
