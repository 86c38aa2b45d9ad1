// Matrix inputs and invariant(), which share the tree.
#include <cask/reduce.cuh>
#include <cask/scan.cuh>
#include <cask/segment_reduce.cuh>

#include "jobs/columns.hpp"

namespace test::column_jobs {
namespace {

const Register jobs{
    {"SegmentSum_matrix_gathered", reduce<Folded::sum, ByOffsets<int>, RandomMatrix<float, true>>},
    {"SegmentMean_short_rows", reduce<Folded::mean, ByRows, OneColumn<short>, double>},
    {"SegmentArgMax_matrix_ranges", arg_max<ByRanges, RandomMatrix<short>>},
    {"SegmentExclusiveSum_matrix_rows", scan<false, ByRows, RandomMatrix<int>>},
};

/// The order that invariant sums promise never to leave.
float tree_sum(const float* items, Index n) {
  if (n <= 1) return n == 1 ? items[0] : 0;
  Index half = 1;
  while (2 * half < n) half *= 2;
  return tree_sum(items, half) + tree_sum(items + half, n - half);
}

float tree_sum_before(const float* items, Index i) {
  float sum = 0;
  for (Index branch = Index{1} << 40, done = 0; branch > 0; done += i & branch, branch /= 2)
    sum += tree_sum(items + done, i & branch);
  return sum;
}

std::vector<float> rough_floats(Index n) {
  std::mt19937_64 random(n);
  std::vector<float> items(n);
  for (float& item : items)
    item = std::ldexp(static_cast<float>(random() % 2000001) - 1e6F, static_cast<int>(random() % 9));
  return items;
}

cask::Options invariant() { return cask::Options().invariant(); }

TEST(Invariant, AnArrayFollowsTheTree) {
  for (const Index n : {1, 17, 2048, 2049, 300007, simulated ? 8193 : 9000011}) {
    const std::vector<float> items = rough_floats(n);
    const DeviceArray<float> in(items), out(n);
    const DeviceArray<Index> count{n};
    ASSERT_OK(cask::Sum(in.get(), out.get(), cask::DeviceCount(count.get(), n), invariant()));
    EXPECT_EQ(out.at(0), tree_sum(items.data(), n)) << n;
    ASSERT_OK(cask::ExclusiveSum(in.get(), out.get(), n, invariant()));
    ASSERT_OK(cask::InclusiveSum(in.get(), in.get(), n, invariant()));
    for (Index i = n - 1; i >= 0; i -= n / 23 + 1) {
      EXPECT_EQ(out.at(i), tree_sum_before(items.data(), i)) << i << " of " << n;
      EXPECT_EQ(in.at(i), out.at(i) + items[i]) << i << " of " << n;
    }
  }
}

TEST(Invariant, ASegmentFollowsItInAnyCompanyAndAnyWidth) {
  for (const Index width : {0, 1, 3, 40}) {  // 0 is no Matrix
    for (int shape = 0; shape < Case::shapes; ++shape) {
      std::mt19937_64 random(shape);
      const Index columns = std::max<Index>(width, 1), rows = width == 40 && shape != 4 ? 700 : 9000;
      std::vector<int> offsets{0};
      for (const Index length : random_lengths(random, rows, shape))
        offsets.push_back(offsets.back() + static_cast<int>(length));
      const auto count = static_cast<Index>(offsets.size()) - 1;
      const std::vector<float> items = rough_floats(rows * columns);
      const DeviceArray<float> in(items), totals(count * columns), running(items.size());
      const DeviceArray<int> by(offsets);
      const auto run = [&](auto input) {
        ASSERT_OK(cask::SegmentSum(input, totals.get(), by.get(), count, invariant()));
        ASSERT_OK(cask::SegmentExclusiveSum(input, running.get(), by.get(), count, invariant()));
      };
      width == 0 ? run(in.get()) : run(cask::Matrix(in.get(), width));

      const std::vector<float> found = totals.read(), before = running.read();
      std::vector<float> last_column(rows);
      for (Index row = 0; row < rows; ++row) last_column[row] = items[(row + 1) * columns - 1];
      for (Index k = 0; k < count; ++k) {
        const float* const own = last_column.data() + offsets[k];
        const Index length = offsets[k + 1] - offsets[k];
        ASSERT_EQ(found[(k + 1) * columns - 1], tree_sum(own, length)) << width << " " << shape << " " << k;
        if (length > 0) {
          ASSERT_EQ(before[offsets[k + 1] * columns - 1], tree_sum_before(own, length - 1))
              << width << " " << shape << " " << k;
        }
      }
    }
  }
}

// Rows that are very short, that are folded as vectors, or that are cut into pieces.
TEST(Invariant, AnAxisFollowsIt) {
  for (const auto& [width, length] : {std::pair(3, 13), std::pair(8, 3), std::pair(8, 50), std::pair(132, 301)}) {
    const Index count = simulated ? 3 : 3000000 / width / length;
    const std::vector<float> items = rough_floats(count * length * width);
    const DeviceArray<float> in(items), totals(count * width), running(items.size());
    ASSERT_OK(cask::SegmentSum(cask::Matrix(in.get(), width), totals.get(), cask::Rows(length), count));
    ASSERT_OK(cask::SegmentExclusiveSum(cask::Matrix(in.get(), width), running.get(), cask::Rows(length), count));
    std::vector<float> last(length);
    for (Index row = 0; row < length; ++row) last[row] = items[items.size() - 1 - (length - 1 - row) * width];
    EXPECT_EQ(totals.at(count * width - 1), tree_sum(last.data(), length)) << width << " " << length;
    EXPECT_EQ(running.at(items.size() - 1), tree_sum_before(last.data(), length - 1)) << width << " " << length;
  }
}

TEST(Invariant, ARowFollowsItAtAnyStride) {
  for (const Index length : {1, 77, 9001}) {
    const Index rows = 3, stride = length + 5;
    const std::vector<float> items = rough_floats(rows * stride);
    const DeviceArray<float> in(items), totals(rows), running(rows * length);
    ASSERT_OK(cask::SegmentSum(in.get(), totals.get(), cask::Rows(length).stride(stride), rows, invariant()));
    ASSERT_OK(cask::SegmentExclusiveSum(in.get(), running.get(), cask::Rows(length).stride(stride), rows, invariant()));
    for (Index row = 0; row < rows; ++row) {
      EXPECT_EQ(totals.at(row), tree_sum(items.data() + row * stride, length));
      EXPECT_EQ(running.at((row + 1) * length - 1), tree_sum_before(items.data() + row * stride, length - 1));
    }
  }
}

struct Later {
  __host__ __device__ int operator()(int earlier, int later) const { return later != 0 ? later : earlier; }
};

TEST(Matrix, IsScannedInPlaceByAnyOperator) {
  const DeviceArray<int> cells{1, 0, 0, 5, 3, 0, 0, 0};
  ASSERT_OK(cask::SegmentInclusiveScan(cask::Matrix(cells.get(), 2), cells.get(), cask::Rows(4), 1, Later{}));
  EXPECT_EQ(cells.read(), (std::vector<int>{1, 0, 1, 5, 3, 5, 3, 5}));
}

TEST(Matrix, BadOnesAreRefused) {
  const DeviceArray<float> cells(8), out(8);
  const DeviceArray<int> ids{0, 4, -1}, offsets{0, 2};
  const cask::Matrix plain(cells.get(), 2);
  EXPECT_REFUSED(cask::SegmentSum(cask::Matrix(cells.get(), -2), out.get(), offsets.get(), 1), "width -2");
  EXPECT_REFUSED(cask::SegmentSum(plain, cells.get() + 1, offsets.get(), 1), "out overlaps in");
  EXPECT_REFUSED(cask::SegmentExclusiveSum(plain.stride(4), cells.get(), offsets.get(), 1), "out overlaps in's rows");
  const auto gathered = plain.gather(static_cast<const int*>(nullptr));
  EXPECT_REFUSED(cask::SegmentSum(gathered, out.get(), offsets.get(), 1), "in's ids is null");
  const DebugMode debug;
  EXPECT_REFUSED(cask::SegmentSum(gathered.gather(static_cast<const int*>(ids.get()), 4), out.get(), offsets.get(), 1),
                 "ids[1]");
}

}  // namespace
}  // namespace test::column_jobs
