// Many items, for more words than shared memory holds: a block tallies one bucket there. It has room for the few planes
// that a sample finds fullest; the others are tallied in device memory.
#pragma once

#include <cask/detail/kernels/scatter/groups.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// How blocks share the buckets. One that has a bucket to itself, and room for all its planes, also writes its outputs.
template <class Tally>
struct BucketShares {
  Tallies<Tally> tallies;
  const BucketSurvey* survey;
  int bucket_shift, near_planes;
  unsigned usual_block_items;
  bool may_write;

  /// Blocks that tally much in device memory work on fewer buckets at once, so that the L2 cache holds their words.
  [[nodiscard]] CASK_DEVICE unsigned block_items() const {
    return tallies.planes().count() > 2 * near_planes ? usual_block_items / 2 : usual_block_items;
  }
  [[nodiscard]] CASK_DEVICE bool all_are_near() const { return tallies.planes().count() <= near_planes; }
  [[nodiscard]] CASK_DEVICE bool is_written_by_block(Index bucket) const {
    return may_write && all_are_near() && survey->sizes[bucket] - 1 < usual_block_items;
  }
  [[nodiscard]] CASK_DEVICE bool needs_words(Index output) const {
    return tallies.has_room() && !is_written_by_block(output >> bucket_shift);
  }
};

template <class Tally>
struct ClearSharedTally {
  BucketShares<Tally> shares;

  [[nodiscard]] CASK_DEVICE int load(Index output) const {
    return shares.needs_words(output) ? shares.tallies.planes().count() : 0;
  }
  CASK_DEVICE void store(Index output, int planes) const {
    CASK_NO_UNROLL
    for (int plane = 0; plane < planes; ++plane) shares.tallies.words[plane * shares.tallies.outputs + output] = 0;
  }
};

template <class Tally, class Out>
struct WriteSharedTally {
  BucketShares<Tally> shares;
  Out out;

  CASK_DEVICE void operator()(Index output) const {
    if (shares.needs_words(output)) detail::write(out, output, shares.tallies.result(output));
  }
};

template <class Tally, class Out>
struct TallyBucketKernel {
  using Item = typename Tally::Item;
  using Counter = typename Tally::Counter;
  using Grouped = GroupedItems<Item>;
  static constexpr int threads = BucketSurvey::most_buckets, blocks_per_multiprocessor = 1;
  static constexpr int most_word_bytes = 192 << 10;
  static constexpr bool may_write = std::is_pointer_v<Out> || with_callers_code(threads) == threads;

  struct Shared {
    unsigned first_blocks[threads + 1];  // of the buckets
    unsigned warp_totals[threads / warp_size];
    unsigned best_vote;
    alignas(16) unsigned words[most_word_bytes / 4];  // a launch takes only as many as it needs
  };

  Grouped grouped;
  Extent count;
  BucketShares<Tally> shares;
  Out out;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Tallies<Tally>& tallies = shares.tallies;
    if (!tallies.has_room()) return;
    shared.first_blocks[thread_index()] = divide_up(grouped.survey->sizes[thread_index()], shares.block_items());
    if (thread_index() == 0) shared.best_vote = 0;
    if (blockIdx.x >= scan_counters<threads, 1>(shared.first_blocks, shared.warp_totals)) return;
    const BlockWords<Tally> words{shared.words, shares.near_planes << grouped.bucket_shift};
    for (unsigned* word = words.low + thread_index(); word < words.end(); word += threads) *word = 0;
    if (!shares.all_are_near()) vote(&shared.best_vote);
    const int bucket = __syncthreads_count(shared.first_blocks[thread_index() + 1] <= blockIdx.x);
    const int lowest_plane = tallies.planes().first;
    const int first_plane =
        shares.all_are_near() ? lowest_plane : static_cast<int>(shared.best_vote % BucketSurvey::most_planes);

    // A line is a plane, counted from the first near one, above the low bits of an id. Those of the others may wrap.
    const unsigned width = 1U << grouped.bucket_shift;
    const auto put = [&](unsigned line, Counter word) {
      const unsigned plane = (line + first_plane * width) >> grouped.bucket_shift;
      tallies.take((plane - lowest_plane) * tallies.outputs + (bucket * width + (line & (width - 1))), word);
    };
    const auto spill = [&](unsigned line, Counter word) {
      if (line < static_cast<unsigned>(words.line_count)) return words.take(line, word);
      if (Tally::has_planes && line != no_slot && word != 0) put(line, word);
    };
    Favourite<Tally, decltype(spill)> favourite(spill);
    const auto take = [&](int turn, bool exists, unsigned low_bits, Item item) {
      CASK_UNROLL
      for (int part = 0; part < Tally::parts; ++part) {
        const auto term = tallies.tally.term(item, part);
        const unsigned line = exists ? (term.plane - first_plane) * width + low_bits : no_slot;
        if (turn == 3 && part == 0) favourite.review(line);
        favourite.take(line, term.word);
      }
    };
    const unsigned first_block = shared.first_blocks[bucket];
    grouped.template each_item<threads>(bucket, static_cast<int>(blockIdx.x - first_block),
                                        static_cast<int>(shared.first_blocks[bucket + 1] - first_block),
                                        read_count(count), take);
    favourite.flush();
    __syncthreads();
    if constexpr (may_write) {
      if (shares.is_written_by_block(bucket)) return write(bucket, words);
    }
    for (int line = thread_index(); line < words.line_count; line += threads) {
      if (words[line] != 0) put(line, words[line]);
    }
  }

 private:
  /// Leaves the first of the neighbouring planes with the most votes in the low bits.
  CASK_DEVICE void vote(unsigned* best) const {
    if (thread_index() + shares.near_planes > shares.tallies.tally.planes) return;
    unsigned votes = 0;
    for (int i = 0; i < shares.near_planes; ++i) votes += grouped.survey->votes[thread_index() + i];
    atomicMax(best, votes * BucketSurvey::most_planes + thread_index());
  }

  CASK_DEVICE void write(Index bucket, const BlockWords<Tally>& words) const {
    const Index first = bucket << grouped.bucket_shift;
    const auto length = static_cast<int>(smaller<Index>(shares.tallies.outputs - first, 1 << grouped.bucket_shift));
    CASK_NO_UNROLL
    for (int i = thread_index(); i < length; i += threads)
      detail::write(out, first + i,
                    shares.tallies.result_of([&](int plane) { return words[(plane << grouped.bucket_shift) + i]; }));
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
