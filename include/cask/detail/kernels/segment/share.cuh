// A block's share of a path. Searching for equal shares, and joining what they cut, takes several trips to memory. So
// if equal numbers of whole segments are balanced enough, blocks take those. They all see the same survey, and so
// agree.
#pragma once

#include <cask/detail/kernels/segment/paths.cuh>
#include <cask/detail/simt/shifts.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The most segments of a share that are too long for a warp.
constexpr int most_listed = 256;

struct Share {
  Cut from, to;
  Span items;        // as surveyed
  Index most_items;  // only offsets that are out of order give it more
  int segments;      // of which it has any part
  int meeting;       // the blocks among which segments are cut; 0 if each has whole ones

  [[nodiscard]] CASK_DEVICE bool has_cuts() const { return meeting > 1; }

  /// The clamps to the items matter only to offsets that are out of order.
  [[nodiscard]] CASK_DEVICE Span part_of(Index segment, Span span) const {
    if (segment == to.segment) span.end = smaller(span.end, span.begin + to.items);
    if (segment == from.segment) span.begin += from.items;
    return {larger(span.begin, items.begin), smaller(span.end, items.end)};
  }
};

/// The whole segments that a block would take.
struct EqualPart {
  unsigned blocks, each, first, segments;

  CASK_DEVICE EqualPart(Index all_segments, const Shifts& shifts) : blocks(smaller(gridDim.x, shifts.blocks)) {
    const auto all = static_cast<unsigned>(all_segments <= most_surveyed ? all_segments : 0);
    each = over_blocks(all);
    while (each * blocks < all) ++each;
    first = smaller(blockIdx.x * each, all);
    segments = smaller(each, all - first);
  }

  /// Roughly, since every warp would pay for an exact division.
  [[nodiscard]] CASK_DEVICE unsigned over_blocks(unsigned number) const {
    return static_cast<unsigned>(divide_roughly(static_cast<float>(number), static_cast<float>(blocks)));
  }
};

/// Few warps find the share, since all of a multiprocessor's would wait for each other's instructions.
template <class Path, class Tuning>
class ShareFinder {
  static constexpr int round_steps = Tuning::threads * Tuning::lane_items, warps = Tuning::threads / warp_size;

 public:
  struct Shared {
    Share share;
    Survey survey;
    typename Path::Shared path;
    Index steps[2];  // at the cuts
    bool is_equal_part;
  };

  /// Returns whether the share is `part`. If it is not, the whole block calls `take_number()` for which share to take.
  template <class TakeNumber>
  CASK_DEVICE static bool find(const Path& path, Index segments, const EqualPart& part, const Shifts& shifts,
                               Shared& shared, TakeNumber take_number) {
    path.prepare(segments, shared.path);
    if (warp_index() == 0) try_equal_part(path, segments, part, shared);
    __syncthreads();
    if (shared.is_equal_part) return true;
    const unsigned number = take_number();
    for (int side = warp_index(); side < 2; side += warps) find_cut(path, number, side, segments, shifts, shared);
    __syncthreads();
    if (thread_index() == 0) {
      Share& share = shared.share;
      share.segments =
          static_cast<int>(clamped<Index>(smaller(share.to.segment + 1, segments) - share.from.segment, 0, 1 << 30));
      share.most_items = (shared.steps[1] - shared.steps[0]) * (most_listed / Tuning::warp_parts);
    }
    __syncthreads();
    return false;
  }

 private:
  CASK_DEVICE static void try_equal_part(const Path& path, Index segments, const EqualPart& part, Shared& shared) {
    const Survey survey = segments > 0 ? path.survey(segments, shared.path) : Survey{};
    const unsigned fair = part.over_blocks(static_cast<unsigned>(survey.steps));
    const unsigned allowed = fair + fair / 4 + Tuning::spare_rounds * round_steps;
    const bool is_even = segments <= most_surveyed &&
                         survey.steps <= Index{part.blocks} * Tuning::most_even_rounds * round_steps &&
                         survey.heaviest * part.each <= Word{allowed} * static_cast<unsigned>(parcel_size(segments));
    const bool all_agree = ballot(!is_even) == 0;
    if (lane_index() != 0) return;
    // The share may reach into a parcel on either side, and have all of their items.
    const Index most_items = Index{allowed} * (5 + part.blocks / parcels * 2);
    shared.share = Share{{part.first, 0}, {part.first + part.segments, 0}, survey.items,
                         most_items,      static_cast<int>(part.segments), 0};
    shared.survey = survey;
    shared.is_equal_part = all_agree;
  }

  /// Side 0 is the share's start, and side 1 its end.
  CASK_DEVICE static void find_cut(const Path& path, unsigned number, int side, Index segments, const Shifts& shifts,
                                   Shared& shared) {
    const Survey survey = shared.survey;
    const Index rounds = divide_up<Index>(survey.steps, round_steps);
    unsigned blocks = shifts.working(rounds);
    Index step = 0;
    if (shifts.staggers(rounds)) {
      const Span own = shifts.share(rounds, number);
      step = (side == 0 ? own.begin : own.end) * round_steps;
    } else {
      blocks = static_cast<unsigned>(clamped<Index>(rounds, 1, blocks));
      step = static_cast<Index>(static_cast<Word>(survey.steps) * (number + side) / blocks);
    }
    Cut cut{segments, 0};
    if (number < blocks && step < survey.steps) cut = path.cut_at(step, segments, survey, shared.path);
    if (lane_index() != 0) return;
    (side == 0 ? shared.share.from : shared.share.to) = cut;
    shared.steps[side] = step;
    if (side == 0) shared.share.meeting = static_cast<int>(blocks);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
