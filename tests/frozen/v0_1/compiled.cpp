// Frozen with release 0.1: do not edit. Every public name of <cask/cask.hpp>, from a file that nvcc does not compile.
#include <cask/cask.hpp>

#include "calls.hpp"

// Each call is in cask::compiled too, for files that also include a family's header.
// NOLINTBEGIN(misc-unused-using-decls): that they compile is the check
namespace qualified {
using cask::compiled::ArgMax, cask::compiled::ArgMin, cask::compiled::Max, cask::compiled::Min, cask::compiled::Sum;
using cask::compiled::ArgSort, cask::compiled::CountingSort, cask::compiled::RadixSort, cask::compiled::RadixSortPairs;
using cask::compiled::Bincount, cask::compiled::Histogram, cask::compiled::TopK;
using cask::compiled::ExclusiveSum, cask::compiled::InclusiveSum, cask::compiled::Offsets;
using cask::compiled::ExclusiveSumByKey, cask::compiled::InclusiveSumByKey;
using cask::compiled::FlaggedSelect, cask::compiled::Nonzero, cask::compiled::RunLengthEncode;
using cask::compiled::SegmentArgMax, cask::compiled::SegmentArgMin;
using cask::compiled::SegmentArgSort, cask::compiled::SegmentSort, cask::compiled::SegmentSortPairs;
using cask::compiled::SegmentExclusiveSum, cask::compiled::SegmentInclusiveSum, cask::compiled::SegmentTopK;
using cask::compiled::SegmentMax, cask::compiled::SegmentMin, cask::compiled::SegmentSum;
using cask::compiled::Unique, cask::compiled::UniqueByKey;
}  // namespace qualified
// NOLINTEND(misc-unused-using-decls)

int main() {
  frozen::need_gpu();
  cudaStream_t stream = nullptr;
  SUCCEEDS(cudaStreamCreate(&stream));
  frozen::check_shared_names(frozen::Arrays(), stream);

  const frozen::Array<float> halves{0.5F, 1.5F, 2.5F};
  const frozen::Array<double> total;
  SUCCEEDS(cask::compiled::Sum(halves.data(), total.data(), 3, stream));
  EXPECT(total.got({4.5}));
  SUCCEEDS(cudaStreamDestroy(stream));
}
