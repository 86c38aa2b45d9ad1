// A breadth-first search of a power-law graph, in one CUDA graph. The frontier's size never leaves the device, and a
// vertex with a million edges is shared out like a million vertices with one.
#include <cask/segment_reduce.cuh>
#include <cask/select.cuh>
#include <numeric>
#include <random>

#include "for_each.cuh"

#if defined(__CUDACC__)
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/transform_scan.h>
#endif

constexpr int vertices = 1000 * scale, levels = 8, unreached = -1;

struct Search {
  const int *rows, *targets;  // the graph, in CSR form
  int *depth, *frontier, *size, *begins, *ends;
  int level;
};

struct Start : Search {
  __device__ void operator()(int vertex) const { depth[vertex] = vertex == 0 ? 0 : unreached; }
};

struct IsOnLevel : Search {
  __host__ __device__ bool operator()(int vertex) const { return depth[vertex] == level; }
};

struct FindEdges : Search {
  __device__ void operator()(int k) const {
    if (k >= *size) return;
    begins[k] = rows[frontier[k]];
    ends[k] = rows[frontier[k] + 1];
  }
};

struct Follow : Search {
  __device__ void operator()(std::int64_t, std::int64_t edge) const {
    if (depth[targets[edge]] == unreached) atomicCAS(depth + targets[edge], unreached, level + 1);
  }
};

#if defined(__CUDACC__)
struct Degree : Search {
  __host__ __device__ int operator()(int vertex) const { return rows[vertex + 1] - rows[vertex]; }
};

/// `ends` holds the running sum of the frontier's degrees.
struct SearchAndFollow : Follow {
  int count;

  __device__ void operator()(int i) const {
    const auto k = thrust::upper_bound(thrust::seq, ends, ends + count, i) - ends;
    Follow::operator()(k, rows[frontier[k] + 1] - (ends[k] - i));
  }
};

void search_with_thrust(Search search, const int* ids) {
  for_each(vertices, nullptr, Start{search});
  for (; search.level < levels; ++search.level) {
    int* const end = thrust::copy_if(thrust::device, ids, ids + vertices, search.frontier, IsOnLevel{search});
    const auto count = static_cast<int>(end - search.frontier);
    if (count == 0) break;
    thrust::transform_inclusive_scan(thrust::device, search.frontier, end, search.ends, Degree{search}, cask::Plus{});
    int edges = 0;
    check(cudaMemcpy(&edges, search.ends + count - 1, sizeof edges, cudaMemcpyDeviceToHost));
    for_each(edges, nullptr, SearchAndFollow{{search}, count});
  }
  check(cudaDeviceSynchronize());
}
#endif

int main() {
  std::mt19937 random(1);
  std::vector<int> host_rows{0}, host_targets, expected(vertices, unreached), queue{0};
  for (int vertex = 0; vertex < vertices; ++vertex) {
    for (int k = 0; k <= vertices / (vertex + 10); ++k) host_targets.push_back(static_cast<int>(random() % vertices));
    host_rows.push_back(static_cast<int>(host_targets.size()));
  }
  expected[0] = 0;
  for (std::size_t next = 0; next < queue.size() && expected[queue[next]] < levels; ++next) {
    for (int edge = host_rows[queue[next]]; edge < host_rows[queue[next] + 1]; ++edge) {
      if (expected[host_targets[edge]] != unreached) continue;
      expected[host_targets[edge]] = expected[queue[next]] + 1;
      queue.push_back(host_targets[edge]);
    }
  }

  const Managed<int> rows(host_rows), targets(host_targets), ids(vertices), depth(vertices), frontier(vertices),
      size(1), begins(vertices), ends(vertices);
  std::iota(ids.data(), ids.data() + vertices, 0);
  const Search start{rows.data(), targets.data(), depth.data(), frontier.data(),
                     size.data(), begins.data(),  ends.data(),  0};

  const Replay whole([&](cudaStream_t stream) {
    for_each(vertices, stream, Start{start});
    for (Search search = start; search.level < levels; ++search.level) {
      check(cask::SelectIf(ids.data(), search.frontier, search.size, vertices, IsOnLevel{search}, stream));
      for_each(vertices, stream, FindEdges{search});
      check(cask::SegmentForEach(cask::Ranges(search.begins, search.ends), cask::DeviceCount(search.size, vertices),
                                 Follow{search}, stream));
    }
  });
  whole.run_and_wait();
  expect(depth.first(vertices) == expected, "The depths");

#if defined(__CUDACC__)
  print_time("cask", [&] { whole.run_and_wait(); });
  print_time("Thrust", [&] { search_with_thrust(start, ids.data()); });
  expect(depth.first(vertices) == expected, "Theirs");
#endif
}
