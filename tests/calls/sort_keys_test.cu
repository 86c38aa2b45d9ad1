// Keys other than numbers of up to 64 bits, and DoubleBuffers.
#include <cuda_fp8.h>

#include <cask/group.cuh>
#include <cask/sort.cuh>

#include "support/sorting.hpp"
#include "support/tuned.hpp"

namespace test {

/// A tuple of the caller's own, since std::tuple is for the host alone.
struct Triple {
  std::int8_t a;
  bool b;
  short c;
};

template <std::size_t Place>
__host__ __device__ auto& get(Triple& triple) {
  if constexpr (Place == 0) {
    return triple.a;
  } else if constexpr (Place == 1) {
    return triple.b;
  } else {
    return triple.c;
  }
}

}  // namespace test

template <>
struct std::tuple_size<test::Triple> : std::integral_constant<std::size_t, 3> {};

template <std::size_t Place>
struct std::tuple_element<Place, test::Triple> {
  using type = std::decay_t<decltype(test::get<Place>(std::declval<test::Triple&>()))>;
};

namespace test {
namespace {

template <class First, class Second>
struct Pair {
  using first_type = First;
  using second_type = Second;
  First first;
  Second second;
};

/// Sorts `make(random)` with their positions, both ways, and expects the order of `rank(key)`.
template <class Make, class Rank>
void expect_order(
    Index n, Make make, Rank rank, cask::Order (*narrow)(cask::Order) = [](cask::Order order) { return order; }) {
  for (const bool descending : {false, true}) {
    Job job([](Job&) {}, {static_cast<std::uint64_t>(n), n, 0, false, false, descending});
    std::vector<decltype(make(0))> keys(n);
    for (auto& key : keys) key = make(job.random());
    const auto sorting = sorting_indices(
        keys, {0, n}, [&](auto a, auto b) { return descending ? rank(b) < rank(a) : rank(a) < rank(b); });
    std::vector<int> positions(n);
    std::iota(positions.begin(), positions.end(), 0);
    const auto k = job.through(keys, permuted(keys, sorting));
    const auto v = job.through(positions, permuted(positions, sorting));
    ASSERT_OK(cask::RadixSortPairs(k.first, k.second, v.first, v.second, n,
                                   narrow(descending ? cask::descending : cask::ascending)));
    EXPECT_TRUE(job.is_right());
  }
}

constexpr Index key_count = simulated ? 2500 : 1500007;

enum class Level : std::int8_t {};

TEST(SortKeys, EnumsGoByTheirNumbers) {
  expect_order(
      key_count, [](std::uint64_t bits) { return static_cast<Level>(bits); }, [](Level level) { return level; });
}

TEST(SortKeys, ByteFloatsHaveEqualZerosAndNansLast) {
  const auto rank_below = [](int infinity) {
    return [infinity](auto key) {
      const int size = key.__x & 0x7f;
      return size > infinity ? 0x80 : key.__x == size ? size : -size;
    };
  };
  expect_order(700, key_from_bits<__nv_fp8_e4m3>, rank_below(0x7e));
  expect_order(700, key_from_bits<__nv_fp8_e5m2>, rank_below(0x7c));
}

TEST(SortKeys, TuplesOfIntegersAreInLexicographicOrder) {
  const auto triple = [](std::uint64_t bits) {
    return Triple{static_cast<std::int8_t>(bits % 7 - 3), (bits & 64) != 0, static_cast<short>(bits >> 20)};
  };
  expect_order(key_count, triple, [](Triple key) { return std::tuple(key.a, key.b, key.c); });
  expect_order(
      key_count, triple, [](Triple key) { return std::tuple(key.b, key.c >> 12); },
      [](cask::Order order) { return order.bits(12, 24); });
}

TEST(SortKeys, WideIntegersTakeBitRanges) {
  const auto wide = [](std::uint64_t bits) {
    return static_cast<__int128_t>(static_cast<__uint128_t>(bits % 9 - 4) << 64 | bits);
  };
  expect_order(key_count, wide, [](__int128_t key) { return key; });
  expect_order(
      key_count, wide, [](__int128_t key) { return static_cast<unsigned char>(key >> 60); },
      [](cask::Order order) { return order.bits(60, 68); });
}

using Scored = Pair<float, int>;

Scored scored(std::uint64_t bits) {
  const float choices[] = {0.0F, -0.0F, NAN, -NAN, -2, 3};
  return {choices[bits % 6], static_cast<int>(bits >> 60)};
}

std::pair<float, int> rank_of(Scored key) { return {std::isnan(key.first) ? 9 : key.first, key.second}; }

TEST(SortKeys, FloatsInATupleKeepTheirBits) { expect_order(key_count, scored, rank_of); }

TEST(SortKeys, TuplesWithFloatsAloneKeepTheirBitsAndTheirOrderAmongEquals) {
  for (const bool in_place : {false, true}) {
    Job job([](Job&) {}, {4, key_count, 0, false, false, in_place});
    std::vector<Scored> keys(key_count);
    for (Scored& key : keys) key = scored(job.random());
    const auto sorting =
        sorting_indices(keys, {0, key_count}, [](Scored a, Scored b) { return rank_of(a) < rank_of(b); });
    const auto [in, out] = job.through(keys, permuted(keys, sorting));
    ASSERT_OK(cask::RadixSort(in, out, key_count));
    EXPECT_TRUE(job.is_right());
  }
}

TEST(SortKeys, FloatsInAPackedTupleGiveTheirIndices) {
  for (const bool descending : {false, true}) {
    Job job([](Job&) {}, {3, key_count});
    std::vector<Scored> keys(key_count);
    for (Scored& key : keys) key = scored(job.random());
    const auto sorting = sorting_indices(keys, {0, key_count}, [&](Scored a, Scored b) {
      return descending ? rank_of(b) < rank_of(a) : rank_of(a) < rank_of(b);
    });
    ASSERT_OK(cask::ArgSort(job.input(keys), job.output(std::vector<int>(sorting.begin(), sorting.end())), key_count,
                            descending ? cask::descending : cask::ascending));
    EXPECT_TRUE(job.is_right());
  }
}

TEST(SortKeys, TuplesThatAreMergedGiveTheirIndices) {
  using Wide = Pair<double, Index>;
  const Tuned tuned("read_all_items=0,small_tile_items=0,small_sample_items=0,sample_items=0");
  for (const Index n : {Index{700}, 3 * key_count}) {
    Job job([](Job&) {}, {2, n});
    std::vector<Wide> keys(n);
    for (Wide& key : keys) key = {static_cast<double>(job.random() % 9), static_cast<Index>(job.random() % 99)};
    const auto sorting = sorting_indices(
        keys, {0, n}, [](Wide a, Wide b) { return std::pair(a.first, a.second) < std::pair(b.first, b.second); });
    ASSERT_OK(cask::ArgSort(job.input(keys), job.output(std::vector<int>(sorting.begin(), sorting.end())), n));
    EXPECT_TRUE(job.is_right());
  }
}

TEST(SortKeys, EveryCallThatSortsTakesTuples) {
  const DeviceArray<Scored> keys{{2, 1}, {1, 5}, {2, 0}, {1, 5}, {0, 9}, {3, 3}}, out(6);
  const DeviceArray<int> indices(4), count(1);
  const Scored* const in = keys.get();
  ASSERT_OK(cask::SegmentTopK(in, out.get(), indices.get(), 6, cask::Rows(3), 2, 2));
  EXPECT_EQ(indices.read(), (std::vector<int>{0, 2, 2, 0}));
  EXPECT_EQ(out.at(3).second, 5);
  const Scored* const unread = nullptr;
  ASSERT_OK(cask::SegmentTopK(unread, out.get(), indices.get(), 6, cask::Rows(3), 2, 0));
  ASSERT_OK(cask::SegmentTopK(unread, out.get(), indices.get(), 6, cask::Rows(3), 0, 2));
  ASSERT_OK(cask::Distinct(in, out.get(), cask::discard, cask::discard, count.get(), 6));
  EXPECT_EQ(count.at(0), 5);
  EXPECT_REFUSED(cask::RadixSort(in, out.get(), 6, cask::ascending.bits(0, 8)), "only integer keys");
}

template <class T>
struct DoubleBuffer {
  T *current, *alternate;
  T* Current() { return current; }
  T* Alternate() { return alternate; }
};

TEST(SortKeys, ADoubleBufferIsSortedInItsCurrentHalfWithoutACopyInScratch) {
  const Tuned tuned("read_all_items=0,small_tile_items=0,small_sample_items=0,sample_items=0");
  Job job([](Job&) {}, {1, 2 * key_count});
  const auto keys = hard_keys<std::int8_t>(job, job.of.n, 0);
  const auto values = random_items<int>(job, job.of.n);
  const std::vector<Index> sorting = sorting_indices(keys, {0, job.of.n}, std::less<>{});
  const DeviceArray<std::int8_t> first_keys(keys), second_keys(keys.size());
  const DeviceArray<int> first_values(values), second_values(keys.size());
  const DoubleBuffer<std::int8_t> both_keys{first_keys.get(), second_keys.get()};
  const DoubleBuffer<int> both_values{first_values.get(), second_values.get()};
  ASSERT_OK(cask::RadixSortPairs(both_keys, both_values, job.of.n));
  EXPECT_TRUE(first_keys.read() == permuted(keys, sorting));
  EXPECT_TRUE(first_values.read() == permuted(values, sorting));

  std::size_t bytes = 0;
  ASSERT_OK(cask::RadixSortPairs(both_keys, both_values, 1 << 26, cask::descending, cask::Options().measure(&bytes)));
  EXPECT_LT(bytes, 1U << 25);
  EXPECT_REFUSED(cask::RadixSortPairs(both_keys, DoubleBuffer<int>{first_values.get(), first_values.get()}, 5),
                 "the second buffer of values overlaps values");
}

}  // namespace
}  // namespace test
