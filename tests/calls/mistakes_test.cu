// A comparison that is no order, or an input that changes under a call, may give nonsense. But the call ends, stays
// within its outputs, and leaves the stream's scratch fit for the next.
#include <cask/group.cuh>
#include <cask/reduce.cuh>
#include <cask/scan.cuh>
#include <cask/segment.cuh>
#include <cask/sort.cuh>

#include "support/items.hpp"

namespace test {
namespace {

constexpr unsigned real_item = 0x600d600d;

template <int Words>
struct Tagged {
  float key;
  unsigned tag, rest[Words - 2];
};

enum class Mistake : std::uint8_t { nan_keys, at_most, random };

struct NoOrder {
  Mistake mistake;
  int* strangers;  // that it was shown

  template <class T>
  __device__ bool operator()(const T& a, const T& b) const {
    if (a.tag != real_item || b.tag != real_item) atomicAdd(strangers, 1);
    if (mistake == Mistake::random) return (a.rest[0] * 0x9e3779b1U ^ b.rest[0] * 0x85ebca6bU) * 0xc2b2ae35U >> 31 != 0;
    return mistake == Mistake::at_most ? a.key <= b.key : a.key < b.key;
  }
};

/// An output with a guard on each side.
template <class T>
class Guarded {
 public:
  explicit Guarded(Index n) : n_(n), bytes_(std::vector<unsigned char>((n + 2 * guard) * sizeof(T), 0xa5)) {}

  [[nodiscard]] T* get() const { return reinterpret_cast<T*>(bytes_.get()) + guard; }
  [[nodiscard]] bool is_intact() const {
    std::vector<unsigned char> bytes = bytes_.read();
    std::fill_n(bytes.begin() + guard * sizeof(T), n_ * sizeof(T), 0xa5);
    return std::all_of(bytes.begin(), bytes.end(), [](unsigned char byte) { return byte == 0xa5; });
  }

 private:
  static constexpr Index guard = 8192;

  Index n_;
  DeviceArray<unsigned char> bytes_;
};

template <class Item>
void expect_contained_sort(Index n, Mistake mistake) {
  SCOPED_TRACE(testing::Message() << n << " items of " << sizeof(Item) << " bytes, mistake "
                                  << static_cast<int>(mistake));
  std::mt19937_64 random(n);
  std::vector<Item> items(n);
  for (Index i = 0; i < n; ++i) {
    const bool is_nan = mistake == Mistake::nan_keys && random() % 10 == 0;
    items[i] = {is_nan ? std::nanf("") : static_cast<float>(random() % 50), real_item, {static_cast<unsigned>(i)}};
  }
  const DeviceArray<Item> in(items);
  const Guarded<Item> out(n);
  const DeviceArray<int> strangers{0};
  ASSERT_OK(cask::MergeSort(in.get(), out.get(), n, NoOrder{mistake, strangers.get()}));
  EXPECT_EQ(strangers.at(0), 0);
  EXPECT_TRUE(out.is_intact());
  if (mistake != Mistake::at_most) return;

  copy_bytes(items.data(), out.get(), n * sizeof(Item));
  EXPECT_TRUE(std::is_sorted(items.begin(), items.end(), [](const Item& a, const Item& b) { return a.key < b.key; }));
  std::vector<bool> kept(n);
  for (const Item& item : items) kept.at(item.rest[0]) = true;
  EXPECT_EQ(std::count(kept.begin(), kept.end(), true), n);
}

void expect_contained_sorts(const std::vector<Index>& sizes) {
  for (const Index n : sizes) {
    for (const Mistake mistake : {Mistake::nan_keys, Mistake::at_most, Mistake::random}) {
      expect_contained_sort<Tagged<4>>(n, mistake);
      if (!simulated) expect_contained_sort<Tagged<3>>(n, mistake);
    }
  }
}

TEST(Mistakes, AComparisonThatIsNoOrderSeesRealItemsOnly) {
  expect_contained_sorts({1, 50, 200, 2000, 5000, 17000});
#if defined(CASK_SIMULATOR)
  const SecondDevice small(64);  // where these few items go to the merge passes
  expect_contained_sorts({17000});
#else
  expect_contained_sorts({100003, 700001, 1200007});
#endif
}

/// Keys that another stream is writing: each read finds another.
struct Restless {
  using value_type = int;
  using reference = int;
  using pointer = void;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  int* reads;
  int before, after, change_at;

  __device__ int operator[](Index) const { return atomicAdd(reads, 1) < change_at ? before : after; }
};

TEST(Mistakes, CountingSortOfChangingKeysStaysWithinItsOutputs) {
  constexpr int n = 5000;
  const DeviceArray<int> reads{0}, offsets(9);
  const Guarded<int> indices(n);
  ASSERT_OK(cask::CountingSort(Restless{reads.get(), 0, 7, n}, indices.get(), offsets.get(), n, 8));
  EXPECT_TRUE(indices.is_intact());
  EXPECT_EQ(offsets.at(8), n);
}

// The ids are counted as one output's and placed as none, so its list of rows holds whatever the scratch did.
TEST(Mistakes, AScatterOfRowsByChangingIdsReadsOnlyItsRows) {
  constexpr int n = 512, width = 3;
  const DeviceArray<int> reads{0}, rows(std::vector<int>(n * width, 1));
  const Guarded<int> out(width);
  const DeviceArray<char> workspace(std::vector<char>(1 << 24, 0x5c));
  ASSERT_OK(cask::ScatterMax(cask::Matrix(static_cast<const int*>(rows.get()), width),
                             Restless{reads.get(), 0, -1, 16 * n}, out.get(), n, 1,
                             cask::Options().workspace(workspace.get(), 1 << 24)));
  must(cudaDeviceSynchronize());
  EXPECT_TRUE(out.is_intact());
}

/// Writes other numbers below `limit` to the first `n` places, again and again.
__global__ void scribble(int* places, int n, unsigned limit, int rounds) {
  for (int round = 1; round <= rounds; ++round) {
    for (int i = static_cast<int>(threadIdx.x); i < n; i += static_cast<int>(blockDim.x)) {
      const unsigned bits = (round * 0x9e3779b1U + i) * 0x85ebca6bU;
      places[i] = static_cast<int>((bits ^ bits >> 15) * 0xc2b2ae35U % limit);
    }
    __nanosleep(200);
  }
}

class ChangingInput : public testing::Test {
 protected:
  static constexpr int n = simulated ? 70000 : 3000000;

  /// Makes the call many times while `count` places change, and then checks that the stream's next calls are right.
  void expect_contained(int* places, int count, unsigned limit, const std::function<cudaError_t()>& call) {
    for (int attempt = 0; attempt < (simulated ? 3 : 10); ++attempt) {
      const cudaLaunchConfig_t config{1, count < 256 ? 1U : 256U, 0, other, nullptr, 0};
      for (int i = 0; i < (simulated ? 3 : 1); ++i) {
        must(cudaLaunchKernelEx(&config, scribble, places, count, limit,
                                count >= 256 ? 3
                                : simulated  ? 300 + i
                                             : 20000));
      }
      for (int i = 0; i < (simulated ? 1 : 20); ++i) ASSERT_OK(call());
      must(cudaDeviceSynchronize());
    }
    EXPECT_TRUE(out.is_intact());
    const cask::HostResult<int> total;
    ASSERT_OK(cask::InclusiveSum(ones.get(), out.get(), n, stream));
    ASSERT_OK(cask::Max(out.get(), total, n, stream));
    EXPECT_EQ(total.value(), n);
  }

  const Stream stream, other;
  const DeviceArray<int> ones = DeviceArray<int>(std::vector<int>(n, 1)), numbers{0, n};
  const Guarded<int> out = Guarded<int>(n);
  const cask::DeviceCount count = cask::DeviceCount(numbers.get() + 1, n);
};

TEST_F(ChangingInput, TheCountOfAScan) {
  expect_contained(numbers.get() + 1, 1, n, [&] { return cask::InclusiveSum(ones.get(), out.get(), count, stream); });
}

TEST_F(ChangingInput, TheOffsetsOfAReductionAndAScan) {
  expect_contained(numbers.get() + 1, 1, n,
                   [&] { return cask::SegmentSum(ones.get(), out.get(), numbers.get(), 1, stream); });
  expect_contained(numbers.get() + 1, 1, n,
                   [&] { return cask::SegmentInclusiveSum(ones.get(), out.get(), numbers.get(), 1, stream); });
}

TEST_F(ChangingInput, TheCountAndTheKeysOfASort) {
  const DeviceArray<int> keys(std::vector<int>(n, 0));
  expect_contained(keys.get(), n, ~0U, [&] { return cask::RadixSort(keys.get(), out.get(), n, stream); });
  expect_contained(numbers.get() + 1, 1, n, [&] { return cask::RadixSort(keys.get(), out.get(), count, stream); });
}

TEST_F(ChangingInput, TheCountOfSortsThatReadItInEveryBlock) {
  constexpr int few = 1000;
  const DeviceArray<int> offsets(3);
  const cask::DeviceCount short_count(numbers.get() + 1, few), rows(numbers.get() + 1, n / few);
  expect_contained(numbers.get() + 1, 1, few,
                   [&] { return cask::RadixSort(ones.get(), out.get(), short_count, stream); });
  expect_contained(numbers.get() + 1, 1, n / few,
                   [&] { return cask::SegmentSort(ones.get(), out.get(), n, cask::Rows(few), rows, stream); });
  expect_contained(numbers.get() + 1, 1, n,
                   [&] { return cask::CountingSort(ones.get(), out.get(), offsets.get(), count, 2, stream); });
}

}  // namespace
}  // namespace test
