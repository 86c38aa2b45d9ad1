// Frozen with release 0.1: do not edit. What the headers and the compiled library both offer; include one of them
// first.
//
// In each check `last` is a call's last argument: nothing, a stream, or Options.
#pragma once

#include <climits>
#include <cstdint>
#include <type_traits>

#include "expect.hpp"

#if CASK_VERSION_MAJOR * 1000000 + CASK_VERSION_MINOR * 1000 + CASK_VERSION_PATCH < 1000
#error "The version macros must work in the preprocessor, and never go back."
#endif
static_assert(CASK_VERSION_MAJOR >= 0 && CASK_VERSION_MINOR >= 0 && CASK_VERSION_PATCH >= 0);

namespace frozen {

struct Arrays {
  Array<int> items{3, 1, 4, 1, 5, 2};
  Array<int> keys{7, 7, 0, 8, 8, 8};
  Array<int> tens{10, 20, 30, 40, 50, 60};
  Array<int> offsets{0, 2, 2, 6};  // the segments of `items` are {3, 1}, {} and {4, 1, 5, 2}
  Array<int> begins{4, 0}, ends{6, 3};
  Array<int> out, second, count;
};

template <class... Last>
void check_reductions(const Arrays& a, const Last&... last) {
  SUCCEEDS(cask::Sum(a.items.in(), a.out.data(), 6, last...));
  EXPECT(a.out.got({16}));
  SUCCEEDS(cask::Min(a.items.in(), a.out.data(), 6, last...));
  EXPECT(a.out.got({1}));
  SUCCEEDS(cask::Max(a.items.in(), a.out.data(), 6, last...));
  EXPECT(a.out.got({5}));
  SUCCEEDS(cask::ArgMin(a.items.in(), a.out.data(), a.second.data(), 6, last...));
  EXPECT(a.out.got({1}) && a.second.got({1}));
  SUCCEEDS(cask::ArgMax(a.items.in(), a.out.data(), a.second.data(), 6, last...));
  EXPECT(a.out.got({5}) && a.second.got({4}));
}

template <class... Last>
void check_scans(const Arrays& a, const Last&... last) {
  SUCCEEDS(cask::InclusiveSum(a.items.in(), a.out.data(), 6, last...));
  EXPECT(a.out.got({3, 4, 8, 9, 14, 16}));
  SUCCEEDS(cask::ExclusiveSum(a.items.in(), a.out.data(), 6, last...));
  EXPECT(a.out.got({0, 3, 4, 8, 9, 14}));
  SUCCEEDS(cask::Offsets(a.items.in(), a.out.data(), 6, last...));
  EXPECT(a.out.got({0, 3, 4, 8, 9, 14, 16}));
  SUCCEEDS(cask::InclusiveSumByKey(a.keys.in(), a.items.in(), a.out.data(), 6, last...));
  EXPECT(a.out.got({3, 4, 4, 1, 6, 8}));
  SUCCEEDS(cask::ExclusiveSumByKey(a.keys.in(), a.items.in(), a.out.data(), 6, last...));
  EXPECT(a.out.got({0, 3, 0, 0, 1, 6}));
}

template <class... Last>
void check_selects(const Arrays& a, const Last&... last) {
  SUCCEEDS(cask::FlaggedSelect(a.items.in(), a.keys.in(), a.out.data(), a.count.data(), 6, last...));
  EXPECT(a.out.got({3, 1, 1, 5, 2}) && a.count.got({5}));
  SUCCEEDS(cask::Nonzero(a.keys.in(), a.out.data(), a.count.data(), 6, last...));
  EXPECT(a.out.got({0, 1, 3, 4, 5}) && a.count.got({5}));
  SUCCEEDS(cask::Unique(a.keys.in(), a.out.data(), a.count.data(), 6, last...));
  EXPECT(a.out.got({7, 0, 8}) && a.count.got({3}));
  SUCCEEDS(cask::UniqueByKey(a.keys.in(), a.tens.in(), a.out.data(), a.second.data(), a.count.data(), 6, last...));
  EXPECT(a.out.got({7, 0, 8}) && a.second.got({10, 30, 40}) && a.count.got({3}));
  SUCCEEDS(cask::RunLengthEncode(a.keys.in(), a.out.data(), a.second.data(), a.count.data(), 6, last...));
  EXPECT(a.out.got({7, 0, 8}) && a.second.got({2, 1, 3}) && a.count.got({3}));
}

template <class... Last>
void check_sorts(const Arrays& a, const Last&... last) {
  const int *const in = a.items.in(), *const values = a.tens.in();
  int *const out = a.out.data(), *const second = a.second.data();
  SUCCEEDS(cask::RadixSort(in, out, 6, last...));
  EXPECT(a.out.got({1, 1, 2, 3, 4, 5}));
  SUCCEEDS(cask::RadixSort(in, out, 6, cask::descending, last...));
  EXPECT(a.out.got({5, 4, 3, 2, 1, 1}));
  constexpr cask::Order by_lowest_bit = cask::ascending.bits(0, 1);
  SUCCEEDS(cask::RadixSort(in, out, 6, by_lowest_bit, last...));
  EXPECT(a.out.got({4, 2, 3, 1, 1, 5}));

  SUCCEEDS(cask::RadixSortPairs(in, out, values, second, 6, last...));
  EXPECT(a.out.got({1, 1, 2, 3, 4, 5}) && a.second.got({20, 40, 60, 10, 30, 50}));
  SUCCEEDS(cask::RadixSortPairs(in, out, values, second, 6, cask::descending, last...));
  EXPECT(a.out.got({5, 4, 3, 2, 1, 1}) && a.second.got({50, 30, 10, 60, 20, 40}));
  SUCCEEDS(cask::ArgSort(in, out, 6, last...));
  EXPECT(a.out.got({1, 3, 5, 0, 2, 4}));
  SUCCEEDS(cask::ArgSort(in, out, 6, cask::descending, last...));
  EXPECT(a.out.got({4, 2, 0, 5, 1, 3}));

  SUCCEEDS(cask::TopK(in, out, second, 6, 2, last...));
  EXPECT(a.out.got({5, 4}) && a.second.got({4, 2}));
  SUCCEEDS(cask::TopK(in, out, second, 2, 3, cask::ascending, last...));
  EXPECT(a.out.got({1, 3}) && a.second.got({1, 0, -1}));
  SUCCEEDS(cask::CountingSort(in, out, second, 6, 4, last...));
  EXPECT(a.out.got({1, 3, 5, 0}) && a.second.got({0, 0, 2, 3, 4}));
}

template <class... Last>
void check_segment_sums(const Arrays& a, const Last&... last) {
  const int *const in = a.items.in(), *const offsets = a.offsets.in();
  int *const out = a.out.data(), *const second = a.second.data();
  SUCCEEDS(cask::SegmentSum(in, out, offsets, 3, last...));
  EXPECT(a.out.got({4, 0, 12}));
  SUCCEEDS(cask::SegmentMin(in, out, offsets, 3, last...));
  EXPECT(a.out.got({1, INT_MAX, 1}));
  SUCCEEDS(cask::SegmentMax(in, out, offsets, 3, last...));
  EXPECT(a.out.got({3, INT_MIN, 5}));
  SUCCEEDS(cask::SegmentInclusiveSum(in, out, offsets, 3, last...));
  EXPECT(a.out.got({3, 4, 4, 5, 10, 12}));
  SUCCEEDS(cask::SegmentExclusiveSum(in, out, offsets, 3, last...));
  EXPECT(a.out.got({0, 3, 0, 4, 5, 10}));

  constexpr cask::Rows rows(3);
  static_assert(rows.length == 3);
  SUCCEEDS(cask::SegmentArgMin(in, out, second, rows, 2, last...));
  EXPECT(a.out.got({1, 1}) && a.second.got({1, 0}));
  SUCCEEDS(cask::SegmentArgMax(in, out, second, rows, 2, last...));
  EXPECT(a.out.got({4, 5}) && a.second.got({2, 1}));

  const cask::Ranges<const int*> ranges = cask::Ranges(a.begins.in(), a.ends.in());
  static_assert(std::is_same_v<decltype(ranges), const cask::Ranges<const int*, const int*>>);
  EXPECT(ranges.begins == a.begins.in() && ranges.ends == a.ends.in());
  SUCCEEDS(cask::SegmentSum(in, out, ranges, 2, last...));
  EXPECT(a.out.got({7, 8}));
}

template <class... Last>
void check_segment_sorts(const Arrays& a, const Last&... last) {
  const int *const in = a.items.in(), *const values = a.tens.in(), *const offsets = a.offsets.in();
  int *const out = a.out.data(), *const second = a.second.data();
  SUCCEEDS(cask::SegmentSort(in, out, 6, offsets, 3, last...));
  EXPECT(a.out.got({1, 3, 1, 2, 4, 5}));
  SUCCEEDS(cask::SegmentSort(in, out, 6, offsets, 3, cask::descending, last...));
  EXPECT(a.out.got({3, 1, 5, 4, 2, 1}));
  SUCCEEDS(cask::SegmentSortPairs(in, out, values, second, 6, offsets, 3, last...));
  EXPECT(a.out.got({1, 3, 1, 2, 4, 5}) && a.second.got({20, 10, 40, 60, 30, 50}));
  SUCCEEDS(cask::SegmentSortPairs(in, out, values, second, 6, offsets, 3, cask::descending, last...));
  EXPECT(a.out.got({3, 1, 5, 4, 2, 1}) && a.second.got({10, 20, 50, 30, 60, 40}));
  SUCCEEDS(cask::SegmentArgSort(in, out, 6, offsets, 3, last...));
  EXPECT(a.out.got({1, 0, 1, 3, 0, 2}));
  SUCCEEDS(cask::SegmentArgSort(in, out, 6, offsets, 3, cask::descending, last...));
  EXPECT(a.out.got({0, 1, 2, 0, 3, 1}));
  SUCCEEDS(cask::SegmentTopK(in, out, second, 6, offsets, 3, 1, last...));
  EXPECT(a.out.got({3, unwritten, 5}) && a.second.got({0, -1, 2}));
  SUCCEEDS(cask::SegmentTopK(in, out, second, 6, offsets, 3, 1, cask::ascending, last...));
  EXPECT(a.out.got({1, unwritten, 1}) && a.second.got({1, -1, 1}));
}

template <class... Last>
void check_histograms(const Arrays& a, const Last&... last) {
  SUCCEEDS(cask::Bincount(a.items.in(), a.out.data(), 6, 4, last...));
  EXPECT(a.out.got({0, 2, 1, 1}));
  SUCCEEDS(cask::Histogram(a.items.in(), a.out.data(), 6, 2, 0, 4, last...));
  EXPECT(a.out.got({2, 3}));
  SUCCEEDS(cask::Histogram(a.items.in(), a.out.data(), 6, 2, 1.5, 5.5, last...));
  EXPECT(a.out.got({2, 2}));
}

template <class... Last>
void check_call(const Arrays& a, cudaStream_t stream, const Last&... last) {
  const auto through_scratch = [&](void* temp, std::size_t& bytes) {
    bytes = 2 * sizeof(int);
    if (temp == nullptr) return cudaSuccess;
    SUCCEEDS(cudaMemcpyAsync(temp, a.items.in(), bytes, cudaMemcpyDefault, stream));
    return cudaMemcpyAsync(a.out.data(), temp, bytes, cudaMemcpyDefault, stream);
  };
  SUCCEEDS(cask::Call(through_scratch, last...));
  EXPECT(a.out.got({3, 1}));
}

template <class... Last>
void check_every_call(const Arrays& a, cudaStream_t stream, const Last&... last) {
  check_reductions(a, last...);
  check_scans(a, last...);
  check_selects(a, last...);
  check_sorts(a, last...);
  check_segment_sums(a, last...);
  check_segment_sorts(a, last...);
  check_histograms(a, last...);
  check_call(a, stream, last...);
}

inline void check_counts(const Arrays& a) {
  const Array<int> narrow{2};
  const Array<std::uint64_t> wide{100};
  const cask::DeviceCount on_device(narrow.in(), 6);
  for (const cask::Count& two : {cask::Count(2), cask::Count(std::size_t{2}), cask::Count(on_device),
                                 cask::Count(cask::DeviceCount(wide.in(), 2))}) {
    SUCCEEDS(cask::Sum(a.items.in(), a.out.data(), two));
    EXPECT(a.out.got({4}));
  }
  SUCCEEDS(cask::SegmentSum(a.items.in(), a.out.data(), a.offsets.in(), cask::DeviceCount(narrow.in(), 3)));
  EXPECT(a.out.got({4, 0}));
}

inline void check_host_results_and_errors(const Arrays& a) {
  cask::HostResult<int> total;
  cask::HostResult<int> copy = total;
  cudaError_t status = cudaSuccess;
  EXPECT(total.wait() != cudaSuccess && total.value(&status) == 0 && status != cudaSuccess);
  SUCCEEDS(cask::Sum(a.items.in(), total, 6));
  SUCCEEDS(total.wait());
  EXPECT(total.value() == 16 && copy.value(&status) == 16 && status == cudaSuccess);

  const cask::HostResult<int> count;
  copy = count;
  SUCCEEDS(cask::Unique(a.keys.in(), a.out.data(), count, 6));
  EXPECT(copy.value() == 3 && a.out.got({7, 0, 8}));

  EXPECT(cask::Max(a.items.in(), a.out.data(), -1) == cudaErrorInvalidValue);
  const char* const message = cask::LastError();
  EXPECT(std::strstr(message, "Max") != nullptr && a.out.got({}));
}

struct CountingAllocator {
  int allocations = 0, deallocations = 0;

  cudaError_t allocate(void** pointer, std::size_t bytes, cudaStream_t stream) {
    ++allocations;
    return cudaMallocAsync(pointer, bytes, stream);
  }
  cudaError_t deallocate(void* pointer, std::size_t, cudaStream_t stream) {
    ++deallocations;
    return cudaFreeAsync(pointer, stream);
  }
};

inline void check_options(const Arrays& a, cudaStream_t stream) {
  const cask::Options converted = stream;
  EXPECT(converted.stream() == stream && cask::Options().stream() == nullptr);

  const auto needs_scratch = [](void*, std::size_t& bytes) {
    bytes = 1000;
    return cudaSuccess;
  };
  std::size_t bytes = 0;
  SUCCEEDS(cask::Call(needs_scratch, cask::Options().measure(&bytes)));
  SUCCEEDS(cask::InclusiveSum(a.items.in(), a.out.data(), 6, cask::Options().measure(&bytes)));
  EXPECT(bytes >= 1000 && a.out.got({}));

  void* workspace = nullptr;
  SUCCEEDS(cudaMalloc(&workspace, bytes));
  SUCCEEDS(cask::InclusiveSum(a.items.in(), a.out.data(), 3, cask::Options(stream).workspace(workspace, bytes)));
  EXPECT(a.out.got({3, 4, 8}));
  EXPECT(cask::Call(needs_scratch, cask::Options(stream).workspace(workspace, 1)) == cudaErrorInvalidValue);
  SUCCEEDS(cudaFree(workspace));

  CountingAllocator allocator;
  check_every_call(a, stream, cask::Options(stream).allocator(allocator));
  EXPECT(allocator.allocations > 0 && allocator.deallocations == allocator.allocations);
}

inline void check_pool() {
  const cask::PoolUsage before = cask::PoolStats();
  EXPECT(before.reserved_bytes > 0 && before.kept_bytes <= before.reserved_bytes && before.graph_bytes == 0);
  SUCCEEDS(cask::SetPoolLimit(12345));
  EXPECT(cask::PoolStats().limit_bytes == 12345);
  SUCCEEDS(cask::SetPoolLimit(before.limit_bytes));
  SUCCEEDS(cudaDeviceSynchronize());
  SUCCEEDS(cask::TrimPool());
  EXPECT(cask::PoolStats().kept_bytes == 0);
}

inline void check_operators() {
  EXPECT(cask::Plus{}(2, 3) == 5 && cask::Plus{}(INT_MAX, 1) == INT_MIN);
  EXPECT(cask::Minimum{}(2, 3) == 2 && cask::Maximum{}(2, 3) == 3);
  EXPECT(cask::Minimum::prefers(2, 3) && cask::Maximum::prefers(3, 2) && !cask::Maximum::prefers(3, 3));
}

inline void check_shared_names(const Arrays& a, cudaStream_t stream) {
  check_every_call(a, nullptr);
  check_every_call(a, stream, stream);
  check_counts(a);
  check_host_results_and_errors(a);
  check_options(a, stream);
  check_pool();
  check_operators();
}

}  // namespace frozen
