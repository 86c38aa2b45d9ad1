// Large sorts of every kind of input, compared in full with CUB's.
#include <cask/call.hpp>
#include <cask/sort.cuh>
#include <cub/device/device_radix_sort.cuh>

#include "huge.cuh"

namespace test {
namespace {

using u64 = std::uint64_t;

enum class Input : std::uint8_t { uniform, sparse_bits, zipf, copies, equal, rising, falling, clustered, kinds };

__device__ u64 mix(u64 x) {
  x = (x + 1) * 0x9e3779b97f4a7c15ULL;
  x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9ULL;
  return (x ^ x >> 32) * 0x94d049bb133111ebULL ^ x >> 17;
}

/// Floats are normally distributed, whatever `input`.
template <class Key>
__device__ Key key_at(Index i, Index n, Input input) {
  const u64 bits = mix(i), step = static_cast<u64>(cask::detail::unsigned_t<sizeof(Key)>(-1)) / n;
  const double unit = static_cast<double>((bits >> 11) + 1) * 0x1p-53;
  if (std::is_floating_point_v<Key>)
    return static_cast<Key>(sqrt(-2 * log(unit)) * cospi(static_cast<double>(mix(~i) >> 11) * 0x1p-52));
  switch (input) {
    case Input::sparse_bits: return static_cast<Key>(bits & mix(bits) & mix(bits + 1) & mix(bits + 2));
    case Input::zipf: return static_cast<Key>(mix(static_cast<u64>(pow(static_cast<double>(n), unit))));
    case Input::copies: return static_cast<Key>(mix(bits % (n / 200)));
    case Input::equal: return 42;
    case Input::rising: return static_cast<Key>(step * i);
    case Input::falling: return static_cast<Key>(step * (n - i));
    case Input::clustered: return static_cast<Key>(bits % 65536 * 0x0001000100000000U | bits >> 32);
    default: return static_cast<Key>(bits);
  }
}

template <class Key>
void compare_with_cub(Index n, Input input) {
  const DeviceArray<Key> keys(n), our_keys(n), their_keys(n);
  const DeviceArray<int> values(n), our_values(n), their_values(n);
  const Key *in = keys.get(), *expected = their_keys.get();
  const int *indices = values.get(), *moved = their_values.get();
  Key* const out = our_keys.get();
  int* const out_values = our_values.get();
  fill(keys.get(), n, [=] __device__(Index i) { return key_at<Key>(i, n, input); });
  fill(values.get(), n, [] __device__(Index i) { return i; });
  const auto with_cub = [&](void* temp, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(temp, bytes, in, their_keys.get(), indices, their_values.get(),
                                           static_cast<int>(n));
  };
  ASSERT_OK(cask::Call(with_cub));
  const auto same_keys = [=] __device__(Index i) { return out[i] == expected[i]; };
  const auto same_values = [=] __device__(Index i) { return out_values[i] == moved[i]; };
  SCOPED_TRACE(testing::Message() << sizeof(Key) << "-byte keys, n " << n << ", input " << static_cast<int>(input));

  ASSERT_OK(cask::RadixSort(in, out, n));
  EXPECT_TRUE(holds_for_all(n, same_keys));
  ASSERT_OK(cask::ArgSort(in, out_values, n));
  EXPECT_TRUE(holds_for_all(n, same_values));
  must(cudaMemset(out, 0, n * sizeof(Key)));
  must(cudaMemset(out_values, 0, n * sizeof(int)));
  ASSERT_OK(cask::RadixSortPairs(in, out, indices, out_values, n));
  EXPECT_TRUE(holds_for_all(n, same_keys) && holds_for_all(n, same_values));
  must(cudaMemcpy(out, in, n * sizeof(Key), cudaMemcpyDefault));
  ASSERT_OK(cask::RadixSort(static_cast<const Key*>(out), out, n));
  EXPECT_TRUE(holds_for_all(n, same_keys));

  std::size_t ours = 0, theirs = 0;
  must(cask::RadixSortPairs(in, out, indices, out_values, n, cask::Options().measure(&ours)));
  must(with_cub(nullptr, theirs));
  EXPECT_TRUE(n < 1 << 24 || ours <= theirs + theirs / 10) << ours << " bytes of scratch against " << theirs;
}

TEST(LargeSort, MatchesCubOnEveryKindOfInput) {
  for (const Index n : {3000017, 4500007, 1 << 24, 1 << 28}) {
    if (n == 1 << 28 && !has_free_memory(20)) GTEST_SKIP() << "the longest needs 20 GiB of device memory";
    for (int kind = 0; kind < static_cast<int>(Input::kinds); ++kind) {
      compare_with_cub<int>(n, static_cast<Input>(kind));
      compare_with_cub<u64>(n, static_cast<Input>(kind));
    }
    compare_with_cub<float>(n, Input::uniform);
  }
  EXPECT_OK(cask::TrimPool());
}

/// The values are positions, so the result is right if it rises by key and position, and each key is its position's.
void check_device_count(Index capacity, Index n, bool random_dirt) {
  const DeviceArray<u64> keys(capacity), sorted(capacity);
  const DeviceArray<u64> values(capacity), moved(capacity);
  const DeviceArray<Index> count{n};
  const u64 *in = keys.get(), *out = sorted.get();
  const u64 *positions = values.get(), *from = moved.get();
  fill(keys.get(), capacity, [=] __device__(Index i) { return mix(i) % 8000000; });
  fill(values.get(), capacity, [] __device__(Index i) { return i; });
  fill(moved.get(), capacity, [=] __device__(Index) { return capacity; });
  const auto sort = [&](const cask::Options& options) {
    return cask::RadixSortPairs(in, sorted.get(), positions, moved.get(), cask::DeviceCount(count.get(), capacity),
                                options);
  };
  std::size_t bytes = 0;
  ASSERT_OK(sort(cask::Options().measure(&bytes)));
  const DeviceArray<u64> workspace(bytes / 8 + 1);
  fill(workspace.get(), static_cast<Index>(bytes / 8),
       [=] __device__(Index i) { return random_dirt ? mix(~i) : ~u64{0}; });
  ASSERT_OK(sort(cask::Options().workspace(workspace.get(), bytes)));
  EXPECT_TRUE(holds_for_all(capacity,
                            [=] __device__(Index i) {
                              const auto position = static_cast<Index>(from[i]);
                              if (i >= n || position >= n) return i >= n && position == capacity;
                              return out[i] == in[position] &&
                                     (i == 0 || out[i - 1] < out[i] || (out[i - 1] == out[i] && from[i - 1] < from[i]));
                            }))
      << n << " of " << capacity;
}

TEST(LargeSort, TakesAnyDeviceCountInADirtyWorkspace) {
  for (const Index n : {0, 1000, 262145, 7850001, 1 << 25}) {
    for (const bool random_dirt : {false, true}) check_device_count(1 << 25, n, random_dirt);
  }
}

/// Multiplying by an odd number permutes 32-bit keys, so the result is known: each once, and the first few twice.
void check_many_words(Index n) {
  const DeviceArray<int> array(n);
  int* const keys = array.get();
  const Index twice = n - (Index{1} << 32);
  fill(keys, n, [=] __device__(Index i) { return (i < twice ? i : (i - twice) * 0x9e3779b1U) ^ 0x80000000U; });
  ASSERT_OK(cask::RadixSort(static_cast<const int*>(keys), keys, n));
  EXPECT_TRUE(holds_for_all(n, [=] __device__(Index i) {
    return keys[i] == static_cast<int>((i < 2 * twice ? i / 2 : i - twice) ^ 0x80000000U);
  }));
  EXPECT_OK(cask::TrimPool());
}

TEST(LargeSort, MoreWordsThan32BitsCount) {
  if (!has_free_memory(40)) GTEST_SKIP() << "needs 40 GiB of device memory";
  check_many_words((Index{1} << 32) + 100003);
}

}  // namespace
}  // namespace test
