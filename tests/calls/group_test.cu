#include <cask/group.cuh>

#include "jobs/group.hpp"
#include "jobs/scatter.hpp"
#include "support/tuned.hpp"

namespace test {
namespace {

using scatter_jobs::scatter;

const Register jobs_of_group{
    {"Distinct_float", group_jobs::distinct<float>},
    {"ScatterSum_float", scatter<Folded::sum, OneColumn<float>>},
    {"ScatterSum_short_to_int", scatter<Folded::sum, OneColumn<short>, int, std::uint64_t>},
    {"ScatterMin_double", scatter<Folded::min, OneColumn<double>>},
    {"ScatterMax_matrix", scatter<Folded::max, RandomMatrix<int>>},
};

/// Counts each bit of the items, and so has their sum as one long integer.
template <class T>
T exact_sum(const std::vector<T>& items, int sign = 1) {
  constexpr int least = -1130;
  std::vector<Index> bits(2240);
  for (const T item : items) {
    int exponent = 0;
    const auto digits = static_cast<Index>(std::ldexp(std::frexp(static_cast<double>(item), &exponent), 53));
    for (int bit = 0; bit < 53; ++bit)
      bits[exponent - 53 + bit - least] += (std::abs(digits) >> bit & 1) * (digits < 0 ? -sign : sign);
  }
  Index carry = 0;
  for (Index& bit : bits) {
    carry += bit;
    bit = carry & 1;
    carry >>= 1;
  }
  if (carry < 0) return -exact_sum(items, -1);
  // The first 62 bits, of which the last also stands for all below it. Those round as the whole would.
  Index leading = 0;
  int last = static_cast<int>(bits.size());
  while (last > 0 && leading < Index{1} << 61) leading = 2 * leading + bits[--last];
  leading |= std::count(bits.begin(), bits.begin() + last, 1) != 0 ? 1 : 0;
  return static_cast<T>(std::ldexp(static_cast<long double>(leading), last + least));
}

/// Groups of every size, with exponents from a window that may be anywhere and of any width, and with cancellation.
template <class T>
void expect_exact_sums() {
  using Limits = std::numeric_limits<T>;
  constexpr T most = Limits::max(), tiny = Limits::denorm_min(), half_unit = Limits::epsilon() / 2;
  std::vector<std::vector<T>> groups{{},
                                     {most, most, -most},
                                     {most, most},
                                     {-most, -most},
                                     {1, half_unit},
                                     {1, half_unit, tiny},
                                     {1, 3 * half_unit},
                                     {1, 3 * half_unit, -tiny},
                                     {most, tiny, -most},
                                     {Limits::min(), -tiny},
                                     {-T{0}}};
  std::mt19937_64 random(sizeof(T));
  constexpr int lowest = Limits::min_exponent - Limits::digits, exponents = Limits::max_exponent - lowest;
  for (int k = 0; k < 150; ++k) {
    const auto window = static_cast<int>(1 + random() % (k % 3 == 0 ? exponents : 70)),
               start = lowest + static_cast<int>(k % 5 == 0 ? 0 : random() % (exponents - window + 1));
    std::vector<T>& group = groups.emplace_back();
    for (auto left = random() % (k % 20 == 0 ? 700 : 12); left > 0; --left) {
      const T digits = static_cast<T>(static_cast<Index>(random())) * T{0x1p-63};
      group.push_back(!group.empty() && random() % 3 == 0
                          ? -group[random() % group.size()]
                          : std::ldexp(digits, start + static_cast<int>(random() % window)));
    }
  }
  std::vector<T> expected;
  expected.reserve(groups.size());
  for (const auto& group : groups) expected.push_back(exact_sum(group));
  constexpr T infinity = Limits::infinity(), nan = Limits::quiet_NaN();
  groups.insert(groups.end(), {{1, infinity}, {-infinity, most, most}, {infinity, -infinity}, {2, -nan}});
  expected.insert(expected.end(), {infinity, -infinity, nan, nan});

  std::vector<std::pair<int, T>> pairs;
  for (std::size_t id = 0; id < groups.size(); ++id) {
    for (const T item : groups[id]) pairs.emplace_back(id, item);
  }
  // All tallies in shared memory or most in a cache, then in buckets, then in lists, and then with their owners.
  for (const auto& [setting, outputs] :
       {std::pair("free_tally_words=4000000", groups.size()), std::pair("free_tally_words=4000000", std::size_t{3000}),
        std::pair("free_tally_words=4000000,cached_histogram_items=0", std::size_t{8200}),
        std::pair("free_tally_words=0", std::size_t{3000}),
        std::pair("owned_scatter_items=65536", std::size_t{3000})}) {
    const Tuned without_owners("owned_scatter_items=0"), tuned(setting);
    std::shuffle(pairs.begin(), pairs.end(), random);
    std::vector<int> ids;
    std::vector<T> items;
    for (const auto& [id, item] : pairs) {
      ids.push_back(id);
      items.push_back(item);
    }
    const DeviceArray<T> in(items), out(outputs);
    const DeviceArray<int> by(ids);
    ASSERT_OK(cask::ScatterSum(static_cast<const T*>(in.get()), static_cast<const int*>(by.get()), out.get(),
                               items.size(), outputs));
    const std::vector<T> found = out.read();
    for (std::size_t id = 0; id < expected.size(); ++id) {
      EXPECT_TRUE(std::isnan(expected[id])
                      ? std::isnan(found[id])
                      : found[id] == expected[id] && std::signbit(found[id]) == std::signbit(expected[id]))
          << setting << ", " << outputs << " outputs, id " << id << ": " << found[id] << " for " << expected[id];
    }
  }
}

TEST(ScatterSum, FloatsAreExactInAnyOrder) { expect_exact_sums<float>(); }
TEST(ScatterSum, DoublesAreExactInAnyOrder) { expect_exact_sums<double>(); }

TEST(Scatter, FewItemsComeOutTheSameFromTheEnginesForMany) {
  const Job::Maker makers[] = {scatter<Folded::sum, OneColumn<float>>,
                               scatter<Folded::sum, OneColumn<short>, int, std::uint64_t>,
                               scatter<Folded::min, OneColumn<double>>};
  for (const char* const setting : {"owned_scatter_items=0", "owned_scatter_items=0,free_tally_words=0"}) {
    const Tuned tuned(setting);
    for (std::uint64_t seed = 0; seed < (simulated ? 12 : 300); ++seed) {
      Case of = Case::random(seed, simulated ? 5000 : 70000);
      of.roomy = simulated;
      const Job job(makers[seed % 3], of);
      ASSERT_OK(job.run({}));
      EXPECT_TRUE(job.is_right()) << setting << ", " << of.text();
#if defined(CASK_SIMULATOR)
      EXPECT_TRUE(job.stays_within_its_outputs({})) << setting << ", " << of.text();
#endif
    }
  }
}

// Doubles have so many planes that a block takes its outputs in several rounds. Wide ids may be out of range by their
// upper half alone.
TEST(ScatterSum, OwnersTakeAnyNumberOfOutputs) {
  const Index n = simulated ? 3001 : 65536;
  std::mt19937_64 random(n);
  for (const Index outputs : {1, 129, 32767, 32768, 600001, simulated ? 2 : 17000003}) {
    for (const Index stride : {1, 4096}) {
      std::vector<Index> ids(n);
      std::vector<double> items(n), sums(outputs);
      for (Index i = 0; i < n; ++i) {
        const Index id = i % 5 == 0 ? outputs - 1 : static_cast<Index>(random() % outputs) / stride * stride;
        ids[i] = i % 7 == 0 ? id + (Index{1} << 32) : i % 11 == 0 ? -1 : id;
        items[i] = static_cast<double>(random() % 2001) - 1000;
        if (ids[i] == id) sums[id] += items[i];
      }
      Job job([](Job&) {}, {});
      ASSERT_OK(cask::ScatterSum(job.input(items), job.input(ids), job.output(sums), n, outputs));
      EXPECT_TRUE(job.is_right()) << outputs << " outputs, " << stride << " apart";
    }
  }
}

// Ids are scattered, crowd at one output, rise, or are out of range.
TEST(Scatter, ManyItemsGoThroughBuckets) {
  const Tuned tuned("owned_scatter_items=0,cached_histogram_items=0");
  const int n = simulated ? 20011 : 9000011, outputs = simulated ? 50021 : 1000003;
  std::mt19937_64 random(n);
  std::vector<int> ids(n);
  std::vector<short> items(n);
  std::vector<int> sums(outputs);
  std::vector<double> least(outputs, INFINITY);
  for (int i = 0; i < n; ++i) {
    ids[i] = i % 3 == 0 ? static_cast<int>(random() % (outputs + 200)) - 100 : i < n / 4 ? i / 3 : outputs - 1;
    items[i] = static_cast<short>(static_cast<int>(random() % 2001) - 1000);
    if (i == n - 1 || ids[i] < 0 || ids[i] >= outputs) continue;
    sums[ids[i]] += items[i];
    least[ids[i]] = std::min<double>(least[ids[i]], items[i]);
  }
  const DeviceArray<short> narrow(items);
  const DeviceArray<double> wide(std::vector<double>(items.begin(), items.end())), out_least(outputs);
  const DeviceArray<int> by(ids), count{n - 1}, out_sums(outputs);
  const auto all_but_one = cask::DeviceCount(count.get(), n);
  const int* const given = by.get();
  ASSERT_OK(cask::ScatterSum(static_cast<const short*>(narrow.get()), given, out_sums.get(), all_but_one, outputs));
  ASSERT_OK(cask::ScatterMin(static_cast<const double*>(wide.get()), given, out_least.get(), n - 1, outputs));
  EXPECT_TRUE(out_sums.read() == sums);
  EXPECT_TRUE(out_least.read() == least);
}

// Items that reach few planes are tallied in buckets. One infinity makes the device take lists.
TEST(ScatterSum, ManyOutputsKeepOnlyThePlanesThatAreReached) {
  const Tuned tuned("owned_scatter_items=0,free_tally_words=0,cached_histogram_items=0");
  const int outputs = simulated ? 8300 : 1000003, n = 4 * outputs;
  std::mt19937_64 random(n);
  std::vector<int> ids(n);
  std::vector<float> items(n), sums(outputs);
  for (int i = 1; i < n; ++i) {
    ids[i] = i % 7 == 0 ? outputs - 1 : 1 + static_cast<int>(random() % (outputs - 1));
    items[i] = static_cast<float>(random() % 33) - 16;
    sums[ids[i]] += items[i];
  }
  const DeviceArray<int> by(ids);
  for (const float first : {1.0F, INFINITY}) {
    sums[0] = items[0] = first;
    const DeviceArray<float> in(items), out(outputs);
    ASSERT_OK(cask::ScatterSum(static_cast<const float*>(in.get()), static_cast<const int*>(by.get()), out.get(), n,
                               outputs));
    EXPECT_TRUE(out.read() == sums) << first;
  }
}

TEST(Scatter, ExtremesKnowNanZerosAndTheOutputsLimits) {
  const DeviceArray<float> items{1, -NAN, 0.0F, -0.0F, -INFINITY}, out(4);
  const DeviceArray<int> ids{0, 0, 1, 1, 2};
  ASSERT_OK(cask::ScatterMin(items.get(), ids.get(), out.get(), 5, 4));
  EXPECT_TRUE(std::isnan(out.at(0)) && std::signbit(out.at(1)) && out.at(2) == -INFINITY && out.at(3) == INFINITY);
  ASSERT_OK(cask::ScatterMax(items.get(), ids.get(), out.get(), 5, 4));
  EXPECT_TRUE(std::isnan(out.at(0)) && !std::signbit(out.at(1)) && out.at(2) == -INFINITY && out.at(3) == -INFINITY);

  const DeviceArray<int> integers{-5, 3, -7, -2, 0};
  const DeviceArray<short> narrow(4);
  ASSERT_OK(cask::ScatterMax(integers.get(), ids.get(), narrow.get(), 5, 4));
  EXPECT_EQ(narrow.read(), (std::vector<short>{3, -2, 0, -32768}));
}

// The shapes of the keys make the table direct, hashed, or too small.
TEST(Distinct, IntegersThroughTheTable) {
  for (const char* const setting : {"sorted_distinct_items=0,cached_histogram_items=0", "sorted_distinct_items=0"}) {
    const Tuned tuned(setting);
    for (int shape = 0; shape < Case::shapes; ++shape) {
      for (const Index n : {Index{1}, Index{simulated ? 5003 : 3000017}}) {
        const Case of{static_cast<std::uint64_t>(shape), n, shape, shape % 2 == 0, shape % 3 == 0, shape % 4 == 1};
        const Job job(group_jobs::distinct<Index>, of);
        ASSERT_OK(job.run({}));
        EXPECT_TRUE(job.is_right()) << of.text();
      }
    }
    if (simulated) break;  // there the table is too small for the partition either way
  }
}

#if defined(CASK_SIMULATOR)
TEST(Distinct, KeysThatChangeLeaveBothRoutesWithinTheOutputs) {
  const DeviceArray<char> workspace(1 << 21);
  for (const char* const setting : {"", "sorted_distinct_items=0"}) {
    const Tuned tuned(setting);
    for (int shape = 0; shape < 4; ++shape) {
      workspace.write(std::vector<char>(1 << 21, 0x5c));
      const Job job(group_jobs::distinct<Index>,
                    {static_cast<std::uint64_t>(shape), 5003, shape, false, false, false, 0, true});
      EXPECT_TRUE(job.stays_within_its_outputs(cask::Options().workspace(workspace.get(), 1 << 21))) << setting;
    }
  }
}
#endif

TEST(Distinct, ItsCountMayReplaceTheInputs) {
  const DeviceArray<float> items{5, 2, 5, 9}, values(4);
  const DeviceArray<int> inverse{-1, -1, -1, -1}, counts{-1, -1, -1, -1}, n{3};
  ASSERT_OK(cask::Distinct(static_cast<const float*>(items.get()), values.get(), inverse.get(), counts.get(), n.get(),
                           cask::DeviceCount(n.get(), 4)));
  EXPECT_EQ(n.at(0), 2);
  EXPECT_EQ(values.at(1), 5);
  EXPECT_EQ(inverse.read(), (std::vector<int>{1, 0, 1, -1}));
  EXPECT_EQ(counts.read(), (std::vector<int>{1, 2, -1, -1}));
}

}  // namespace
}  // namespace test
