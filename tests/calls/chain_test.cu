// The look-back engine under the conditions that ordinary calls rarely meet.
#include <cask/scan.cuh>
#include <cask/select.cuh>

#include "support/folds.hpp"

namespace test {
namespace {

using namespace cask::detail;

template <class T>
void expect_right_scan(const Stream& stream, Index n) {
  std::vector<T> items(n), sums(n);
  for (Index i = 0; i < n; ++i) items[i] = static_cast<T>((i * i + n) % 7 - 3);
  running_sums<true>(items, {0, n}, sums);
  const DeviceArray<T> array(items);
  ASSERT_OK(cask::InclusiveSum(static_cast<const T*>(array.get()), array.get(), n, stream));
  stream.wait();
  ASSERT_TRUE(array.read() == sums) << n << " items";
}

/// A pass with tiles of one warp, of which each composes one item: long chains then cost little.
struct TinyPass {
  struct Tuning {
    [[maybe_unused]] static constexpr int threads = warp_size, blocks_per_multiprocessor = 1;
    static constexpr std::size_t input_bytes = 1, moved_bytes = 4096;  // so many that long chains run in shifts
    static Index ahead_bytes(const Thresholds&) { return 0; }
    using Layout = Chunk<1, 1>;
  };
  using Monoid = Lifted<Affine, Compose>;
  using WarpShared = None;

  Affine* items;  // the total goes after them
  Index tiles;

  [[nodiscard]] __device__ Monoid monoid() const { return {}; }
  [[nodiscard]] __device__ cask::detail::Span span() const { return {0, tiles * warp_size}; }

  __device__ void prefetch(Index, int) const {}

  template <class Link>
  __device__ void run(const Tuning::Layout& chunk, None&, Link link) const {
    Affine& own = items[chunk.origin / warp_size];
    const Monoid::Value before = link(Monoid::lift(own));
    if (lane_index() == 0) own = Monoid{}(Monoid::lift({}), before).item;
  }
  __device__ void finish(const Monoid::Value& total, cask::detail::Span) const { items[tiles] = total.item; }
};

#if defined(CASK_SIMULATOR)
/// Each tile is a run of its own, so that none needs more than the tile before it.
struct TinyRuns : TinyPass {
  using Monoid = Segmented<Addition<unsigned>>;

  [[nodiscard]] __device__ Monoid monoid() const { return {}; }

  template <class Link>
  __device__ void run(const Tuning::Layout& chunk, None&, Link link) const {
    link(Monoid::Value{static_cast<unsigned>(chunk.origin / warp_size), true});
  }
  __device__ void finish(const Monoid::Value& total, cask::detail::Span) const { *last = total.value; }

  unsigned* last;
};
#endif

/// Runs a chain of `tiles` on the smallest ring.
void expect_right_ring(const Stream& stream, Index tiles, bool open) {
  std::mt19937_64 random(tiles);
  std::vector<Affine> items(tiles + 1), expected(tiles + 1);
  for (Index i = 0; i < tiles; ++i) {
    randomize(items[i], random);
    expected[i + 1] = Compose{}(expected[i], items[i]);
  }
  const DeviceArray<Affine> array(items);
  Invocation call("test", stream);
  ASSERT_OK(
      run_steps(call, [&](Steps& steps) { chain(steps, TinyPass{array.get(), tiles}, {tiles * warp_size, open, 9}); }));
  stream.wait();
  EXPECT_EQ(std::memcmp(array.read().data(), expected.data(), expected.size() * sizeof(Affine)), 0);
}

/// The state that the stream's slot keeps.
Buffer kept_state(const Stream& stream) {
  Invocation call("test", stream);
  EXPECT_TRUE(call.begin({sizeof(Control)}));
  const Buffer state = call.scratch().state;
  EXPECT_OK(call.finish());
  stream.wait();
  return state;
}

void set_epoch(const Stream& stream, unsigned epoch) {
  const Word ticket = Word{epoch} << 32;
  copy_bytes(kept_state(stream).pointer, &ticket, sizeof ticket);
}

TEST(Chain, SmallInputsComeInChunksOfEveryLength) {
  const Stream stream;
  for (Index n = 1000; n < (simulated ? 200000 : 30000000); n += n / 2 + 1) {
    expect_right_scan<Index>(stream, n);
    expect_right_scan<float>(stream, n / 4);
  }
}

TEST(Chain, TheEpochWraps) {
  const Stream stream;
  expect_right_scan<float>(stream, 50000);
  set_epoch(stream, epoch_mask - 2);
  for (int call = 0; call < 6; ++call) expect_right_scan<float>(stream, 50000 - call);
  set_epoch(stream, epoch_mask - 1);
  expect_right_ring(stream, 1700, false);
}

TEST(Chain, NoTagLivesUntilItsEpochComesAgain) {
  const Stream stream;
  expect_right_scan<Index>(stream, 60000);  // 24 tiles
  const Buffer state = kept_state(stream);
  std::vector<Word> before((state.bytes - sizeof(Control)) / sizeof(Word)), after(before.size());
  copy_bytes(before.data(), static_cast<Control*>(state.pointer) + 1, before.size() * sizeof(Word));

  // Only the words in use can hold a tag, and calls that use fewer scrub one of them each.
  const std::size_t in_use = 24 * TileStates<Index>::stride;
  const DeviceArray<float> items(std::vector<float>(12000, 1));  // 12 tiles
  set_epoch(stream, static_cast<unsigned>(before.size()));
  for (std::size_t call = 0; call < in_use; ++call) {
    ASSERT_OK(cask::InclusiveSum(static_cast<const float*>(items.get()), items.get(), items.size(), stream));
  }
  stream.wait();
  copy_bytes(after.data(), static_cast<Control*>(state.pointer) + 1, after.size() * sizeof(Word));
  ASSERT_NE(before[in_use - TileStates<Index>::stride], 0U);
  for (std::size_t word = 0; word < in_use; ++word) {
    EXPECT_TRUE(after[word] == 0 || after[word] >> 32 != before[word] >> 32) << "word " << word;
  }
}

TEST(Chain, TheRingOfStatesIsUsedManyTimes) {
  const Stream stream;
  for (const bool open : {false, true}) expect_right_ring(stream, simulated ? 1200 : 200000, open);
}

TEST(Chain, TheErrorOfAFloatSumDoesNotGrowWithItsLength) {
  // Behind a large first item, the total of each later tile is less than half a unit in the last place.
  constexpr Index n = simulated ? 600000 : 1 << 26;
  std::vector<float> items(n, 0x1p-14F);
  items[0] = 0x1p24F;
  const DeviceArray<float> array(items);
  ASSERT_OK(cask::InclusiveSum(static_cast<const float*>(array.get()), array.get(), n));
  EXPECT_NEAR(array.at(n - 1), 0x1p24 + 0x1p-14 * n, 4);
}

TEST(Chain, CallsOfAllTypesAndSizesShareOneSlot) {
  const Stream stream;
  std::deque<Job> jobs;
  std::uint64_t seed = 0;
  for (const auto& [name, maker] : Job::makers())
    jobs.emplace_back(maker, Case::random(++seed, simulated ? 30000 : 500000));
  for (const Job& job : jobs) ASSERT_OK(job.run(stream));
  stream.wait();
  for (const Job& job : jobs) EXPECT_TRUE(job.is_right());
}

TEST(Chain, ScratchIsUnderAHundredthOfALargeInput) {
  constexpr Index n = Index{1} << 28;
  const std::uint8_t* bytes_in = nullptr;
  std::size_t bytes = 0;
  ASSERT_OK(cask::InclusiveSum(bytes_in, static_cast<std::uint8_t*>(nullptr), n, cask::Options().measure(&bytes)));
  EXPECT_GT(bytes, 0U);
  EXPECT_LT(bytes, n / 100);
}

#if defined(CASK_SIMULATOR)
TEST(Chain, SurvivesAStalledBlockWithHundredsOfTilesBehindIt) {
  using simulator::Order;
  const Stream stream;
  for (const int stalled_block : {1, 31, 40}) {
    for (int stalled_after = 1; stalled_after <= 7; stalled_after += 2) {
      simulator::schedule() = {false, Order::random, Order::forward, Order::forward, 70, stalled_block, stalled_after};
      expect_right_ring(stream, 700, false);
    }
  }
  simulator::schedule() = {};
}

TEST(Chain, HeadsDoNotLetTheRingLapAStalledBlock) {
  using simulator::Order;
  constexpr Index tiles = 700;
  const DeviceArray<unsigned> last(1);
  for (int stalled_after = 1; stalled_after <= 3; ++stalled_after) {
    simulator::schedule() = {false, Order::forward, Order::forward, Order::forward, 70, 5, stalled_after};
    Invocation call("test", {});
    ASSERT_OK(run_steps(call, [&](Steps& steps) {
      chain(steps, TinyRuns{{nullptr, tiles}, last.get()}, {tiles * warp_size, false, 9});
    }));
    EXPECT_EQ(last.at(0), tiles - 1);
  }
  simulator::schedule() = {};
}
#endif

}  // namespace
}  // namespace test
