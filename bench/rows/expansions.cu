// From offsets to each item's segment, and back. CUB has neither, so the baselines search or scan.
#include <cask/search.cuh>
#include <cub/device/device_scan.cuh>

#include "pipeline.cuh"
#include "segments.cuh"

namespace bench {
namespace {

struct WriteRank {
  const int* offsets;
  int* out;
  __device__ void operator()(Index segment, Index i) const { out[i] = static_cast<int>(i - offsets[segment]); }
};

struct WriteValue {
  const int* values;  // or null, for the segment's number
  int* out;
  __device__ void operator()(Index segment, Index i) const {
    out[i] = values == nullptr ? static_cast<int>(segment) : values[segment];
  }
};

template <class Visit>
cudaError_t search_for_each(void* temp, const Problem& p, Visit visit) {
  if (temp == nullptr) return cudaSuccess;
  return for_each_index(p.n, p.stream,
                        [p, visit] __device__(Index i) { visit(count_below(p.offsets + 1, p.segments, i + 1), i); });
}

/// Marks each segment's start with its number, and spreads that by a running maximum.
template <class Visit>
cudaError_t mark_and_scan(void* temp, std::size_t& bytes, const Problem& p, Visit visit, bool visits) {
  Pipeline pipeline(temp, bytes, p);
  int* const ids = p.out<int>();
  pipeline.for_each(p.n, [=] __device__(Index i) { ids[i] = 0; });
  pipeline.for_each(p.segments, [=] __device__(Index k) {
    if (p.offsets[k] < p.offsets[k + 1]) ids[p.offsets[k]] = static_cast<int>(k);
  });
  pipeline.run([&](void* scratch, std::size_t& size) {
    return cub::DeviceScan::InclusiveScan(scratch, size, ids, ids, cuda::maximum<>{}, static_cast<int>(p.n), p.stream);
  });
  if (visits) pipeline.for_each(p.n, [=] __device__(Index i) { visit(ids[i], i); });
  return pipeline.finish();
}

template <class Make>
void add_expansion(Grid& grid, const char* name, const std::vector<Input>& inputs, const Function& ours, Make make,
                   bool visits = true) {
  grid.add({Family::expansions, name, inputs, {output<int>()}, {}, Form::offsets}, ours,
           {{"a search for each item",
             [=](void* temp, std::size_t&, const Problem& p) { return search_for_each(temp, p, make(p)); }},
            {peer_name("marks and a scan"),
             [=](void* temp, std::size_t& bytes, const Problem& p) {
               return mark_and_scan(temp, bytes, p, make(p), visits);
             }}})
      .shapes({between(1, 3), between(0, 32), all(1024), power_law})
      .at({small, 32 * mebi});
}

cudaError_t search_each_bucket(void* temp, std::size_t&, const Problem& p) {
  if (temp == nullptr) return cudaSuccess;
  int* const out = p.out<int>();
  const int* const ids = p.in<int>();
  return for_each_index(p.parameter + 1, p.stream, [=] __device__(Index bucket) {
    out[bucket] = count_below(ids, static_cast<int>(p.n), bucket);
  });
}

void add_rows(Grid& grid) {
  const Input unread = input<int>(Fill::index, Extent::none);
  add_expansion(
      grid, "SegmentIds i32", {unread}, BENCH_CASK(cask::SegmentIds(p.out<int>(), p.offsets, p.segments, options)),
      [](const Problem& p) { return WriteValue{nullptr, p.out<int>()}; }, false);
  add_expansion(grid, "SegmentFill i32", {input<int>(Fill::uniform, Extent::segments)},
                BENCH_CASK(cask::SegmentFill(p.in<int>(), p.out<int>(), p.offsets, p.segments, options)),
                [](const Problem& p) { return WriteValue{p.in<int>(), p.out<int>()}; });
  add_expansion(grid, "SegmentForEach, ranks", {unread},
                BENCH_CASK(cask::SegmentForEach(p.offsets, p.segments, WriteRank{p.offsets, p.out<int>()}, options)),
                [](const Problem& p) { return WriteRank{p.offsets, p.out<int>()}; });
  grid.add({Family::expansions,
            "BucketOffsets i32",
            {{sizeof(int), Encoding::id, Fill::rising}},
            {output<int>(Extent::bins_and_one)},
            {"{} buckets", 1, 32 * mebi}},
           BENCH_CASK(cask::BucketOffsets(p.in<int>(), p.out<int>(), n, p.parameter, options)),
           {{"a search for each bucket", search_each_bucket}})
      .parameters({1000, 16 * kibi - 1, 16 * kibi, 250000, 270000, mebi, 32 * mebi})  // lanes, threads, and counting
      .at({medium, 32 * mebi});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
