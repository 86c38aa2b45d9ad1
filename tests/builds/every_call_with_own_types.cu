// Every engine, with the caller's own type in each place that takes one. hostile_names.py compiles it.
#include <cask/cask.hpp>
#include <cask/nccl.cuh>
#include <cask_algorithm.cuh>

namespace app {

struct Vec {
  float x, y;

  Vec operator+(const Vec& other) const { return {x + other.x, y + other.y}; }
  bool operator==(const Vec& other) const { return x == other.x; }
  bool operator<(const Vec& other) const { return x < other.x; }
};

struct Id {
  int value;
};

struct First {
  template <class T>
  T operator()(const T& a, const T& = {}) const {
    return a;
  }
};

struct Holds {
  bool operator()(const Vec& a, const Vec& b = {}) const { return a.x < b.x; }
};

template <class T>
struct Iterator {
  using value_type = T;
  using reference = T&;
  using pointer = T*;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  T* items;

  T& operator*() const { return *items; }
  T& operator[](std::ptrdiff_t i) const { return items[i]; }
  Iterator operator+(std::ptrdiff_t i) const { return {items + i}; }
};

struct Stream {
  operator cudaStream_t() const { return nullptr; }
};

struct Launch {
  template <class Result>
  void operator()(const Result& result) const {
    Vec own[2] = {cask::WarpSum<8>(Vec{})};
    cask::BlockSort<32>(own, Holds{});
    cask::BlockInclusiveSum<32>(own);
    cask::GridReduce(result, cask::BlockExclusiveScan(cask::BlockSum(Vec{}), First{}, Vec{}));
  }
  cudaError_t operator()(void*, std::size_t&) const { return cudaSuccess; }
};

}  // namespace app

template <>
struct cask::NumberTraits<app::Id> {
  using type = int;
};

template <class Vecs, class Ids>
void call_all(Vecs vecs, Ids ids) {
  const app::Stream stream;
  const cask::Ranges ranges(ids, ids);
  cask::Sum(vecs, cask::HostResult<app::Vec>(), 1, stream);
  cask::Min(vecs, vecs, 1);
  cask::ArgMax(vecs, vecs, ids, 1);
  cask::TransformReduce(vecs, vecs, 1, app::First{}, app::First{}, app::Vec{});
  cask::ExclusiveScan(vecs, vecs, 1, app::First{}, cask::DeviceValue<app::Vec>(nullptr));
  cask::InclusiveSumByKey(vecs, vecs, vecs, 1);
  cask::Offsets(ids, ids, 1);
  cask::FlaggedSelect(vecs, ids, vecs, ids, 1);
  cask::Nonzero(ids, ids, ids, 1);
  cask::PartitionIf(vecs, vecs, vecs, ids, 1, app::Holds{});
  cask::UniqueByKey(vecs, vecs, vecs, vecs, ids, 1);
  cask::RunLengthEncode(vecs, vecs, ids, ids, 1);
  cask::ReduceByKey(vecs, vecs, vecs, vecs, ids, 1, app::First{});
  cask::SegmentReduce(vecs, vecs, ids, 1, app::First{}, app::Vec{});
  cask::SegmentArgMin(vecs, vecs, ids, ranges, 1);
  cask::SegmentInclusiveSum(vecs, vecs, ranges, 1);
  cask::SegmentSum(vecs, vecs, cask::Rows(2).stride(3), 1);
  cask::SegmentSortPairs(ids, ids, vecs, vecs, 1, ids, 1);
  cask::SegmentTopK(ids, ids, ids, 1, cask::Rows(1), 1, 1);
  cask::RadixSortPairs(ids, ids, vecs, vecs, 1);
  cask::MergeSortPairs(vecs, vecs, vecs, vecs, 1, app::Holds{});
  cask::CountingSort(ids, ids, ids, 1, 1);
  cask::Distinct(ids, ids, ids, ids, ids, 1);
  cask::ScatterSum(&vecs[0].x, ids, &vecs[0].y, 1, 1);
  cask::ScatterMin(ids, ids, ids, 1, 1);
  cask::ScatterMax(cask::Matrix(ids, 2).gather(ids), ids, ids, 1, 1);
  cask::SegmentMean(cask::Matrix(ids, 2).gather(ids).weights(ids), &vecs[0].x, ranges, 1);
  cask::SegmentInclusiveSum(cask::Matrix(ids, 2), ids, ids, 1);
  cask::TopK(ids, ids, ids, 1, 1);
  cask::Kth(ids, cask::HostResult<app::Id>(), ids, 1, 0);
  cask::SegmentKth(ids, ids, ids, 1, cask::Rows(1).stride(2), 1, 0);
  cask::SegmentQuantiles(ids, &vecs[0].x, 1, ranges, 1, &vecs[0].y, 1);
  cask::Sample(&vecs[0].x, ids, ranges, 1, static_cast<long*>(nullptr), {});
  cask::CountIf(vecs, ids, 1, app::Holds{});
  cask::FindIf(vecs, ids, 1, app::Holds{});
  cask::ExclusiveScanByKey(vecs, vecs, vecs, 1, app::First{}, app::Vec{}, app::Holds{}, stream);
  cask::SegmentInclusiveScan(vecs, vecs, ids, 1, app::First{});
  cask::SegmentFill(vecs, vecs, ranges, 1);
  cask::LowerBound(vecs, 1, vecs, ids, 1, app::Holds{});
  cask::Contains(ids, 1, ids, ids, 1, stream);
  cask::BucketOffsets(ids, ids, 1, 1);
  cask::MergePairs(ids, vecs, 1, ids, vecs, 1, ids, vecs);
  cask::SetUnion(vecs, 1, vecs, 1, vecs, ids, app::Holds{});
  cask::HistogramByEdges(ids, ids, 1, 1, ids);
  cask::Bincount(ids, ids, 1, 1);
  cask::Histogram(ids, ids, 1, 1, app::Id{}, 1.0);
  cask::GridReduce(cask::HostResult<app::Vec>(), 1, app::Launch{});
  cask::Call(app::Launch{});
  cask::nccl::ArgMax(nullptr, vecs, vecs, ids, 1);
  cask::nccl::ExclusiveScan(nullptr, vecs, vecs, 1, app::First{}, app::Vec{});
  cask::nccl::Bincount(nullptr, ids, ids, 1, 1);
  cask::nccl::SegmentTopK(nullptr, ids, ids, ids, 1, cask::Rows(1), 1, 1);
  cask::nccl::Kth(nullptr, ids, ids, ids, 1, 0);
  cask::nccl::Quantiles(nullptr, ids, &vecs[0].x, 1, &vecs[0].y, 1);
  cask::nccl::RadixSortPairs(nullptr, ids, ids, vecs, vecs, 1);
}

void call_with_pointers_and_iterators(app::Vec* vecs, app::Id* ids) {
  call_all(vecs, ids);
  call_all(app::Iterator<app::Vec>{vecs}, app::Iterator<app::Id>{ids});
  cask::compiled::Sum(ids, cask::HostResult<app::Id>(), 1);
  cask::compiled::SegmentSortPairs(ids, ids, ids, ids, 1, cask::Ranges(ids, ids), 1);
  cask::compiled::Histogram(ids, ids, 1, 1, app::Id{}, 1);
}
