// The jobs that take the calls across ranks through the contract's tests and the soak. On a communicator of one rank a
// call must do just what its namesake does, so the namesakes' makers serve, once their names lead here.
#include <cask/cask.hpp>  // only declares the other calls that the makers' headers name
#include <cask/nccl.cuh>

#include "support/job.hpp"

namespace test {
namespace {

class OneRank : public testing::Environment {
 public:
  static inline ncclComm_t comm = nullptr;

  void SetUp() override {
    ncclUniqueId id{};
    ASSERT_EQ(ncclGetUniqueId(&id), ncclSuccess);
    ASSERT_EQ(ncclCommInitRank(&comm, 1, id, 0), ncclSuccess);
  }
  void TearDown() override { ncclCommDestroy(comm); }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
[[maybe_unused]] const testing::Environment* const one_rank = testing::AddGlobalTestEnvironment(new OneRank);

}  // namespace
}  // namespace test

#define ON_ONE_RANK(Name)                                 \
  template <class... Arguments>                           \
  cudaError_t Name(const Arguments&... arguments) {       \
    return nccl::Name(test::OneRank::comm, arguments...); \
  }

namespace cask {
ON_ONE_RANK(Sum)
ON_ONE_RANK(Min)
ON_ONE_RANK(Max)
ON_ONE_RANK(ArgMin)
ON_ONE_RANK(ArgMax)
ON_ONE_RANK(Reduce)
ON_ONE_RANK(TopK)
ON_ONE_RANK(Kth)
ON_ONE_RANK(Quantiles)
ON_ONE_RANK(Bincount)
ON_ONE_RANK(Histogram)
ON_ONE_RANK(SegmentArgMax)
ON_ONE_RANK(SegmentTopK)
ON_ONE_RANK(InclusiveSum)
ON_ONE_RANK(ExclusiveSum)
ON_ONE_RANK(InclusiveScan)
ON_ONE_RANK(ExclusiveScan)
ON_ONE_RANK(RadixSort)
ON_ONE_RANK(RadixSortPairs)
}  // namespace cask

#include "jobs/histogram.hpp"
#include "jobs/operators.hpp"
#include "jobs/reduce.hpp"
#include "jobs/scan.hpp"
#include "jobs/segment_reduce.hpp"
#include "jobs/selection.hpp"

namespace test {
namespace {

template <Job::Maker Make>
void waiting(Job& job) {
  Make(job);
  job.waits = true;
}

const Register jobs{
    {"Sum", reduce_jobs::sum<float>},
    {"Min", reduce_jobs::extreme<false, float>},
    {"Max", reduce_jobs::extreme<true, float>},
    {"ArgMin", reduce_jobs::arg_extreme<false, float, Index>},
    {"ArgMax", reduce_jobs::arg_extreme<true, float, int>},
    {"Reduce", operator_jobs::compose},
    {"TopK", sort_jobs::top_k<float, Index>},
    {"Kth", selection_jobs::kth<float, Index>},
    {"Quantiles", selection_jobs::quantiles<float>},
    {"Bincount", histogram_jobs::bincount<int, int>},
    {"Histogram", histogram_jobs::histogram_of_floats<float>},
    {"SegmentArgMax", segment_reduce_jobs::arg_extreme<true, ByStridedRows, float>},
    {"SegmentTopK", segment_sort_jobs::top_k<ByStridedRows, float, Index>},
    {"InclusiveSum", scan_jobs::sum<true, float>},
    {"ExclusiveSum", scan_jobs::sum<false, float>},
    {"InclusiveScan", operator_jobs::compose_inclusive},
    {"ExclusiveScan", operator_jobs::compose_exclusive_through_iterators},
    {"RadixSort", waiting<sort_jobs::keys_alone<float>>},
    {"RadixSortPairs", waiting<sort_jobs::pairs<float, Index>>},
};

}  // namespace
}  // namespace test
