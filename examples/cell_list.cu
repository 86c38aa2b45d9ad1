// A cell list for particles, in one CUDA graph: which particles lie in each cell of a grid.
#include <cask/search.cuh>
#include <cask/sort.cuh>
#include <random>

#include "for_each.cuh"

#if defined(__CUDACC__)
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#endif

constexpr int n = 2000 * scale, side = 16, cells = side * side * side, cell_bits = 12;

struct Point {
  float x, y, z;

  [[nodiscard]] __host__ __device__ unsigned cell() const {
    return (static_cast<unsigned>(x * side) * side + static_cast<unsigned>(y * side)) * side +
           static_cast<unsigned>(z * side);
  }
};

struct FindCell {
  const Point* points;
  unsigned* cell;
  int* id;

  __device__ void operator()(int i) const {
    cell[i] = points[i].cell();
    id[i] = i;
  }
};

int main() {
  const Managed<Point> points(n);
  const Managed<unsigned> cell(n), sorted_cell(n);
  const Managed<int> id(n), members(n), starts(cells + 1);
  std::mt19937 random(1);
  const auto coordinate = [&] { return static_cast<float>(random() % 1000 * (random() % 1000)) / 1e6F; };
  std::vector<std::vector<int>> expected(cells);
  for (int i = 0; i < n; ++i) {
    points[i] = {coordinate(), coordinate(), coordinate()};
    expected[points[i].cell()].push_back(i);
  }
  const auto is_right = [&] {
    for (int c = 0; c < cells; ++c) {
      if (expected[c] != std::vector<int>(members.data() + starts[c], members.data() + starts[c + 1])) return false;
    }
    return true;
  };
  const FindCell find_cell{points.data(), cell.data(), id.data()};

  const Replay build([&](cudaStream_t stream) {
    for_each(n, stream, find_cell);
    check(cask::RadixSortPairs(cell.data(), sorted_cell.data(), id.data(), members.data(), n,
                               cask::ascending.bits(0, cell_bits), stream));
    check(cask::BucketOffsets(sorted_cell.data(), starts.data(), n, cells, stream));
  });
  build.run_and_wait();
  expect(is_right(), "The cell list");

#if defined(__CUDACC__)
  print_time("cask", [&] { build.run_and_wait(); });
  std::size_t bytes = 0;
  const auto sort = [&](void* temp, cudaStream_t stream) {
    check(cub::DeviceRadixSort::SortPairs(temp, bytes, cell.data(), sorted_cell.data(), id.data(), members.data(), n, 0,
                                          cell_bits, stream));
  };
  sort(nullptr, nullptr);
  const Managed<char> temp(bytes);
  const Replay peer([&](cudaStream_t stream) {
    const thrust::counting_iterator<unsigned> first(0);
    for_each(n, stream, find_cell);
    sort(temp.data(), stream);
    thrust::lower_bound(thrust::cuda::par_nosync.on(stream), sorted_cell.data(), sorted_cell.data() + n, first,
                        first + cells + 1, starts.data());
  });
  print_time("CUB and Thrust", [&] { peer.run_and_wait(); });
  expect(is_right(), "Theirs");
#endif
}
