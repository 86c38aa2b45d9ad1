#include <cask/segment_sort.cuh>
#include <cask/sort.cuh>
#include <cask/top_k.cuh>
#include <set>

#include "jobs/selection.hpp"
#include "support/tuned.hpp"

namespace test::selection_jobs {
namespace {

const Register jobs{
    {"Kth_float", kth<float>},
    {"SegmentKth_i64", segment_kth<ByRanges, Index>},
    {"Quantiles_short", quantiles<short>},
    {"SegmentQuantiles_float_strided", segment_quantiles<ByStridedRows, float>},
    {"Sample_half", sample<__half>},
};

TEST(Selection, ManyBlocksShareALongRow) {
  const Tuned tuned("block_select_items=256");
  const Job::Maker makers[] = {kth<float>, segment_kth<ByRanges, Index>, quantiles<short>,
                               segment_sort_jobs::top_k<ByStridedRows, float>};
  for (int shape = 0; shape < Case::shapes; ++shape) {
    for (std::uint64_t i = 0; i < 4; ++i) {
      const Job job(makers[i], {5 * i + shape, simulated ? 30011 : 600011, i % 2 == 0 ? shape : 4 + shape % 2, false,
                                shape % 3 == 0});
      ASSERT_OK(job.run({}));
      EXPECT_TRUE(job.is_right()) << "maker " << i;
    }
  }
}

#if defined(CASK_SIMULATOR)  // only there can a test foresee the sample
TEST(Selection, ASampleThatMisleadsOnlyCostsPasses) {
  constexpr int n = 20011;
  for (const float sampled : {-1.0F, 1e9F}) {
    std::vector<float> keys(n);
    for (int i = 0; i < n; ++i) keys[i] = static_cast<float>(i * 7919 % 5003);
    for (int i = 0; i < 512; ++i) keys[cask::detail::sample_position(i, 512, n, 0)] = sampled;
    const DeviceArray<float> in(keys), value(1);
    const DeviceArray<int> index(1);
    ASSERT_OK(cask::Kth(static_cast<const float*>(in.get()), value.get(), index.get(), n, 9000));
    EXPECT_EQ(index.at(0), sorting_indices(keys, {0, n}, std::less<>{})[9000]);
  }
}

TEST(Selection, AGridWithBlocksToSpareStillMakesEveryPass) {
  constexpr int n = 20011;
  std::vector<float> keys(n);
  for (int i = 0; i < n; ++i) keys[i] = static_cast<float>(i * 7919 % 5003);
  for (int i = 0; i < 512 * 6; ++i) keys[cask::detail::sample_position(i % 512, 512, n, i / 512)] = -1;
  const DeviceArray<float> in(keys), value(1);
  const DeviceArray<int> index(1), count{n};
  ASSERT_OK(cask::Kth(static_cast<const float*>(in.get()), value.get(), index.get(),
                      cask::DeviceCount(count.get(), 1 << 20), 9000));
  EXPECT_EQ(index.at(0), sorting_indices(keys, {0, n}, std::less<>{})[9000]);
}
#endif

TEST(TopK, AnyKOfALongArrayIsSelectedAndNotSorted) {
  const Tuned tuned("block_select_items=512");
  constexpr int n = simulated ? 30011 : 3000017;
  for (const int k : {1025, 2048, 4096, 4097, 7000}) {
    Job source([](Job&) {}, {static_cast<std::uint64_t>(k)});
    const auto keys = hard_keys<float>(source, n, k % 3);
    RandomOrder<float> order;
    order.descending = true;
    const std::vector<Index> sorting = sorting_indices(keys, {0, n}, order);
    std::vector<int> expected(sorting.begin(), sorting.begin() + k);
    const DeviceArray<float> in(keys), values(k);
    const DeviceArray<int> indices(k);
    ASSERT_OK(cask::TopK(static_cast<const float*>(in.get()), values.get(), indices.get(), n, k));
    EXPECT_TRUE(indices.read() == expected) << k;

    ASSERT_OK(cask::TopK(static_cast<const float*>(in.get()), values.get(), indices.get(), n, k,
                         cask::descending.unsorted()));
    const std::vector<int> unsorted = indices.read();
    const std::vector<float> found = values.read();
    EXPECT_EQ(std::multiset<int>(unsorted.begin(), unsorted.end()),
              std::multiset<int>(expected.begin(), expected.end()))
        << k;
    EXPECT_EQ(cask::detail::recast<unsigned>(found.back()), cask::detail::recast<unsigned>(keys[unsorted.back()]));

    std::size_t bytes = 0;
    ASSERT_OK(cask::TopK(static_cast<const float*>(in.get()), values.get(), indices.get(), 1 << 26, k,
                         cask::Options().measure(&bytes)));
    EXPECT_LT(bytes, 4U << 20);
  }
}

/// Zeros, but for k keys that fall, at `position(rank)`.
template <class Position>
void expect_top_k_at(int n, int k, Position position) {
  std::vector<float> keys(n);
  std::vector<int> expected(k);
  for (int rank = 0; rank < k; ++rank) keys[expected[rank] = position(rank)] = static_cast<float>(k - rank);
  const DeviceArray<float> in(keys), values(k);
  const DeviceArray<int> indices(k);
  ASSERT_OK(cask::TopK(static_cast<const float*>(in.get()), values.get(), indices.get(), n, k));
  EXPECT_TRUE(indices.read() == expected) << k;
}

TEST(TopK, WinnersThatOneBlockOwnsAreAllFound) {
  const Tuned tuned("block_select_items=512");
  int multiprocessors = 0;
  must(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  const int parts = (std::min(multiprocessors, 131) - 1) | 1;
  for (const int k : {1024, 1100})
    expect_top_k_at(parts * 4096 * 3, k, [&](int rank) { return rank % 96 * parts * 128 + rank / 96 * 9; });
}

// Each block then lists more keys than a warp has lanes, and together more than the last can hold.
TEST(TopK, OfRisingKeysWithWideIndices) {
  constexpr Index n = simulated ? 40009 : 1000003;
  std::vector<float> keys(n);
  std::iota(keys.begin(), keys.end(), 0.0F);
  const DeviceArray<float> in(keys), values(1024);
  const DeviceArray<Index> indices(1024);
  ASSERT_OK(cask::TopK(static_cast<const float*>(in.get()), values.get(), indices.get(), n, 1024));
  std::vector<Index> expected(1024);
  std::iota(expected.rbegin(), expected.rend(), n - 1024);
  EXPECT_TRUE(indices.read() == expected);
}

TEST(TopK, AWorkspaceForBillionsServesTheEnginesOfFewer) {
  std::size_t most = 0;
  for (const Index gibi : {1, 2, 3, 4, 5}) {
    for (const Index n : {gibi << 30, (gibi << 30) + 1}) {
      std::size_t bytes = 0;
      ASSERT_OK(cask::TopK(static_cast<const float*>(nullptr), static_cast<float*>(nullptr),
                           static_cast<Index*>(nullptr), n, 2048, cask::Options().measure(&bytes)));
      EXPECT_GE(bytes, std::exchange(most, bytes)) << n;
    }
  }
}

TEST(TopK, ChunksWithoutWinnersArePassedOver) {
  expect_top_k_at(1100000, 4200, [](int rank) { return rank % 60 * 18311 + rank / 60 * 3; });
}

TEST(Quantiles, NanSpoilsAllAndInfinitiesNone) {
  const DeviceArray<float> in{1, infinity, 2, infinity, 1, NAN, 2, 3}, out(6);
  const DeviceArray<double> q{0, 0.5, 0.9};
  ASSERT_OK(cask::SegmentQuantiles(static_cast<const float*>(in.get()), out.get(), 8, cask::Rows(4), 2, q.get(), 3));
  const std::vector<float> found = out.read();
  EXPECT_EQ(std::vector<float>(found.begin(), found.begin() + 3), (std::vector<float>{1, infinity, infinity}));
  EXPECT_TRUE(std::all_of(found.begin() + 3, found.end(), [](float x) { return std::isnan(x); }));
}

TEST(Quantiles, ManyComeFromASortWithTheSameResults) {
  constexpr int length = 7001, many = 13;
  std::vector<float> items(3 * length), shares(many);
  for (int i = 0; i < 3 * length; ++i) items[i] = std::sin(static_cast<float>(i));
  items[5] = -NAN;
  items[length] = infinity;
  for (int i = 0; i < many; ++i) shares[i] = static_cast<float>(i) / (many - 1);
  const DeviceArray<float> in(items), q(shares);
  const DeviceArray<double> all(3 * many), one(3);
  const auto call = [&](double* out, const float* of, int count, Index scale = 1, const cask::Options& options = {}) {
    must(cask::SegmentQuantiles(static_cast<const float*>(in.get()), out, 3 * length * scale,
                                cask::Rows(length * scale).stride(length * scale), 3, of, count, options));
  };
  call(all.get(), q.get(), many);
  for (const int i : {0, 5, many - 1}) {
    call(one.get(), q.get() + i, 1);
    EXPECT_TRUE(std::isnan(all.at(i)));
    for (const int row : {1, 2}) EXPECT_EQ(all.at(row * many + i), one.at(row));
  }

  std::size_t bytes = 0;
  call(all.get(), q.get(), 10000, 100, cask::Options().measure(&bytes));
  EXPECT_LT(bytes, sizeof(float) * items.size() * 100 * 4);
}

/// More rows than the large blocks that the device holds.
int many_rows() {
  int multiprocessors = 0;
  must(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  return 2 * multiprocessors + 8;
}

TEST(Quantiles, ManyRowsOfAFewThousandTakeSmallBlocks) {
  Job source([](Job&) {}, {3});
  std::vector<Index> begins, ends;
  const int lengths[] = {513, 2048, 2049, 3328, 3329, 512, 4097};
  for (int row = 0; row < many_rows(); ++row) {
    begins.push_back(ends.empty() ? 0 : ends.back());
    ends.push_back(begins.back() + (row < 7 ? lengths[row] : row % 4 == 0 ? 600 + row : 3));
  }
  const auto items = whole_numbers<float>(source, ends.back());
  for (const std::size_t count : {1, 7}) {
    std::vector<float> shares{0.5F, 0, 1, 0.25F, 0.8125F, 0.015625F, 0.75F};
    shares.resize(count);
    std::vector<double> results;
    for (int row = 0; row < many_rows(); ++row) append_quantiles(items, {begins[row], ends[row]}, shares, results);
    Job job([](Job&) {}, {});
    ASSERT_OK(cask::SegmentQuantiles(job.input(items), job.output(results), items.size(),
                                     cask::Ranges(job.input(begins), job.input(ends)), many_rows(), job.input(shares),
                                     count));
    EXPECT_TRUE(job.is_right()) << count;
  }
}

TEST(TopK, ManyRowsOfAFewThousandTakeSmallBlocks) {
  constexpr int length = 2100;
  Job source([](Job&) {}, {1, 0, 1});
  const int rows = many_rows();
  const auto keys = whole_numbers<float>(source, Index{rows} * length);
  for (const int k : {40, 2048}) {
    std::vector<int> expected;
    for (Index first = 0; first < Index{rows} * length; first += length) {
      const auto sorting = sorting_indices(keys, {first, first + length}, std::greater<>{});
      expected.insert(expected.end(), sorting.begin(), sorting.begin() + k);
    }
    Job job([](Job&) {}, {});
    const DeviceArray<float> values(expected.size());
    ASSERT_OK(cask::SegmentTopK(job.input(keys), values.get(), job.output(expected), keys.size(), cask::Rows(length),
                                rows, k));
    EXPECT_TRUE(job.is_right()) << k;
  }
}

TEST(Selection, RefusesWhatTheHostCanSeeToBeWrong) {
  const DeviceArray<float> array(12), out(3);
  const DeviceArray<int> indices(3);
  const DeviceArray<std::uint64_t> seeds(3);
  const float* const in = array.get();
  EXPECT_REFUSED(cask::Kth(in, out.get(), indices.get(), 12, -1), "k is -1");
  EXPECT_REFUSED(cask::Kth(in, out.get(), indices.get(), 12, 1, cask::ascending.unsorted()), "only a top-k");
  EXPECT_REFUSED(cask::SegmentTopK(in, out.get(), indices.get(), 12, cask::Rows(4).stride(3), 3, 1), "stride 3");
  EXPECT_REFUSED(cask::SegmentTopK(in, out.get(), indices.get(), 12, cask::Rows(4).stride(5), 3, 1), "do not fit");
  EXPECT_REFUSED(cask::Sample(in, indices.get(), cask::Rows(4), 3, seeds.get(), cask::Sampling().temperature(-1)),
                 "temperature is -1");
  EXPECT_REFUSED(cask::Sample(in, indices.get(), cask::Rows(4), 3, seeds.get(),
                              cask::Sampling().top_p(static_cast<float*>(nullptr))),
                 "top_p is null");
}

/// Draws from one row, with the seeds from `first_seed` on.
std::vector<int> draws_from(const std::vector<float>& row, const cask::Sampling& sampling, int count,
                            std::uint64_t first_seed = 0) {
  std::vector<float> logits;
  for (int i = 0; i < count; ++i) logits.insert(logits.end(), row.begin(), row.end());
  std::vector<std::uint64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first_seed);
  const DeviceArray<float> in(logits);
  const DeviceArray<std::uint64_t> seeds(numbers);
  const DeviceArray<int> out(count);
  must(cask::Sample(static_cast<const float*>(in.get()), out.get(), cask::Rows(row.size()), count, seeds.get(),
                    sampling));
  return out.read();
}

/// The settings applied plainly, one after another.
std::vector<double> distribution(const std::vector<float>& row, double temperature, std::size_t k, double p, double m) {
  std::vector<Index> order = sorting_indices(row, {0, static_cast<Index>(row.size())}, std::greater<>{});
  if (k > 0) order.resize(k);
  const auto weight = [&](Index i) { return std::exp((row[i] - row[order[0]]) / temperature); };
  double total = 0, mass = 0;
  for (const Index i : order) total += weight(i);
  std::vector<double> shares(row.size());
  for (const Index i : order) {
    if (mass < p * total && weight(i) >= m) mass += shares[i] = weight(i);
  }
  for (double& share : shares) share /= mass;
  return shares;
}

void expect_exact_distribution(int length, int count) {
  SCOPED_TRACE(length);
  std::vector<float> row(length, -infinity);
  for (std::size_t i = 0; i < 20; ++i) row[i * 263 % row.size()] = static_cast<float>(i % 7) / 3;
  const struct {
    double temperature;
    std::size_t k;
    double p, m;
  } cases[] = {{1, 0, 1, 0}, {0.7, 0, 0.45, 0}, {2, 9, 0.93, 0}, {1, 15, 0.99, 0.4}};
  for (const auto& [temperature, k, p, m] : cases) {
    const std::vector<double> shares = distribution(row, temperature, k, p, m);
    std::vector<int> counts(row.size());
    for (const int index : draws_from(row, cask::Sampling().temperature(temperature).top_k(k).top_p(p).min_p(m), count))
      ++counts.at(index);
    double chi_square = 0, freedom = -1;
    for (std::size_t i = 0; i < row.size(); ++i) {
      EXPECT_TRUE(shares[i] > 0 || counts[i] == 0) << "index " << i << " is ruled out, with p = " << p;
      if (shares[i] == 0) continue;
      chi_square += std::pow(counts[i] - shares[i] * count, 2) / (shares[i] * count);
      ++freedom;
    }
    EXPECT_LT(chi_square, freedom + 4 * std::sqrt(2 * freedom)) << "with p = " << p;
  }
}

TEST(Sample, FollowsTheExactDistributionAndNeverLeavesIt) {
  expect_exact_distribution(40, simulated ? 1000 : 40000);
  expect_exact_distribution(simulated ? 513 : 5003, simulated ? 250 : 40000);
}

// Ragged rows share their warps with others of any length, and those for lanes stand between those for blocks.
TEST(Sample, ARaggedRowGetsTheDrawThatItGetsAlone) {
  const auto sampling = cask::Sampling().top_k(100).top_p(0.8).min_p(0.2);
  std::mt19937 random(5);
  std::vector<float> logits;
  std::vector<int> offsets{0}, expected;
  std::vector<std::uint64_t> numbers;
  for (const int length : {3, 0, 513, 16, 17, 1, 512, 0, 700, 40, 2, 256, 8192, 8193}) {
    std::vector<float> row(length);
    for (float& logit : row) logit = static_cast<float>(random() % 9) / 4;
    expected.push_back(draws_from(row, sampling, 1, numbers.emplace_back(random()))[0]);
    EXPECT_TRUE(length == 0 ? expected.back() == -1
                            : distribution(row, 1, std::min(length, 100), 0.8, 0.2).at(expected.back()) > 0);
    logits.insert(logits.end(), row.begin(), row.end());
    offsets.push_back(static_cast<int>(logits.size()));
  }
  for (const std::size_t rows : {expected.size(), std::size_t{70000}}) {
    const std::size_t empty = rows - expected.size();
    offsets.insert(offsets.begin(), empty, 0);
    numbers.insert(numbers.begin(), empty, 0);
    expected.insert(expected.begin(), empty, -1);
    Job job([](Job&) {}, {});
    ASSERT_OK(
        cask::Sample(job.input(logits), job.output(expected), job.input(offsets), rows, job.input(numbers), sampling));
    EXPECT_TRUE(job.is_right()) << rows;
  }
}

TEST(Sample, ARowGetsTheSameDrawInAnyBatch) {
  std::vector<float> row(9001);  // an odd length, so the rows of a batch differ in alignment too
  for (std::size_t i = 0; i < row.size(); ++i) row[i] = std::sin(static_cast<float>(i));
  for (const int k : {0, 10, 5000}) {
    const auto sampling = cask::Sampling().top_k(k).top_p(0.4);
    const std::vector<int> together = draws_from(row, sampling, 4, 70);
    const Tuned tuned("block_select_items=4096");  // so that blocks share a row
    for (int i = 0; i < 4; ++i) EXPECT_EQ(draws_from(row, sampling, 1, 70 + i)[0], together[i]) << k;
    EXPECT_GT(std::set<int>(together.begin(), together.end()).size(), 1U) << k;
  }
}

TEST(Sample, SmallBlocksMakeTheDrawsOfLargeOnes) {
  for (const int length : {700, 5001}) {
    std::vector<float> row(length);
    for (int i = 0; i < length; ++i) row[i] = std::sin(static_cast<float>(i));
    for (const int k : {0, 2, 2048, 2049}) {
      if (k > length) continue;
      const auto sampling = cask::Sampling().top_k(k).top_p(0.7);
      std::vector<int> together = draws_from(row, sampling, many_rows());
      together.resize(simulated ? 2 : 50);
      EXPECT_EQ(draws_from(row, sampling, static_cast<int>(together.size())), together) << k << " of " << length;
    }
  }
}

TEST(Sample, KnowsNanAndInfinities) {
  EXPECT_EQ(draws_from({}, {}, 1)[0], -1);
  for (const std::size_t length : {3, 100, 600}) {
    const auto draw = [&](std::vector<float> row, const cask::Sampling& sampling = {}) {
      row.resize(length, -infinity);
      return draws_from(row, sampling, 1)[0];
    };
    EXPECT_EQ(draw({1, NAN, infinity}), -1);
    EXPECT_EQ(draw({}), -1);
    EXPECT_EQ(draw({1, infinity, infinity}), 1);
    EXPECT_EQ(draw({-infinity, 5}, cask::Sampling().temperature(infinity)), 1);
    EXPECT_EQ(draw({3e38F, -3e38F}, cask::Sampling().temperature(1e-300)), 0);
  }
}

}  // namespace
}  // namespace test::selection_jobs
