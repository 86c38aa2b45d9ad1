// Counting in shared memory: in a cache, where the bins are too many, or in a histogram.
#pragma once

#include <cask/detail/simt/intrinsics.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The line that a tag may have in a cache of `size` lines.
CASK_DEVICE int cache_line_of(unsigned tag, int size) { return static_cast<int>(__umulhi(tag * 0x9e3779b1U, size)); }

/// Whether `tag`, which is not 0, has the line whose owner this is. The first to ask keeps it for good.
CASK_DEVICE bool claims_line(unsigned* owner, unsigned tag) {
  unsigned found = *static_cast<volatile unsigned*>(owner);
  if (found == 0) found = atomicCAS(owner, 0U, tag);
  return found == 0 || found == tag;
}

/// Each counter has several copies, so that lanes seldom meet in a bank.
template <int Threads>
class SharedCounters {
 public:
  /// `copies` is a power of two up to 32, and `words` holds that many for each bin. Ends with a barrier.
  CASK_DEVICE SharedCounters(unsigned* words, int bins, int copies) : words_(words), copies_(copies) {
    const unsigned zeros[4] = {};
    for (int i = 4 * thread_index(); i < bins * copies; i += 4 * Threads)
      store_words<16, Reuse::likely>(words + i, zeros);
    __syncthreads();
  }

  /// The room to give it, which starts at a multiple of 16 bytes.
  CASK_HOST_DEVICE static constexpr int words_for(int bins, int copies) { return divide_up(bins * copies, 4) * 4; }

  CASK_DEVICE void add(int bin, unsigned amount = 1) const {
    atomicAdd(words_ + (lane_index() & (copies_ - 1)) + bin * copies_, amount);
  }

  /// Calls `visit(count)` for each copy of a bin. A barrier must have passed since the additions.
  template <class Visit>
  CASK_DEVICE void each_copy(int bin, Visit visit) const {
    CASK_UNROLL_BY(8)
    for (int copy = 0; copy < copies_; ++copy) visit(words_[bin * copies_ + ((copy + bin) & (copies_ - 1))]);
  }

  [[nodiscard]] CASK_DEVICE unsigned total(int bin) const {
    unsigned sum = 0;
    each_copy(bin, [&](unsigned count) { sum += count; });
    return sum;
  }

 private:
  unsigned* words_;
  int copies_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
