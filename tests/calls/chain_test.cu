// The look-back engine under the conditions that ordinary calls rarely meet.
#include <cask/scan.cuh>
#include <cask/select.cuh>

#include "support/folds.hpp"

namespace test {
namespace {

using namespace cask::detail;

/// A scan of `T` with a ring of 2^ring_bits tile states, checked against the CPU.
template <class T>
void expect_right_scan(const Stream& stream, Index n, int ring_bits, bool open = false) {
  std::vector<T> items(n), sums(n);
  for (Index i = 0; i < n; ++i) items[i] = static_cast<T>((i * i + n) % 7 - 3);
  running_sums<true>(items, {0, n}, sums);
  const DeviceArray<T> array(items);

  Invocation call("InclusiveSum", stream);
  const auto pass = sum_pass<ScanKind::inclusive, T>(static_cast<const T*>(array.get()), array.get(), OneRun{{n}});
  ASSERT_OK(run_chain(call, pass, {n, open, ring_bits}));
  stream.wait();
  ASSERT_TRUE(array.read() == sums) << n << " items";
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

TEST(Chain, TheEpochWraps) {
  const Stream stream;
  expect_right_scan<float>(stream, 50000, 16);
  set_epoch(stream, epoch_mask - 2);
  for (int call = 0; call < 6; ++call) expect_right_scan<float>(stream, 50000 - call, call % 2 == 0 ? 16 : 2);
}

TEST(Chain, NoTagLivesUntilItsEpochComesAgain) {
  const Stream stream;
  expect_right_scan<Index>(stream, 40000, 16);
  const Buffer state = kept_state(stream);
  std::vector<Word> before((state.bytes - sizeof(Control)) / sizeof(Word)), after(before.size());
  copy_bytes(before.data(), static_cast<Control*>(state.pointer) + 1, before.size() * sizeof(Word));

  // Only the words in use can hold a tag, and calls that use fewer scrub one of them each.
  const std::size_t in_use = 10 * TileStates<Index>::stride;
  const DeviceArray<float> items(std::vector<float>(8193, 1));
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
  const Index n = simulated ? 200000 : 5000000;
  for (const bool open : {false, true}) {
    expect_right_scan<float>(stream, n, 2, open);
    expect_right_scan<Index>(stream, n, simulated ? 3 : 6, open);
  }
}

TEST(Chain, CallsOfAllTypesAndSizesShareOneSlot) {
  const Stream stream;
  std::deque<Job> jobs;
  std::uint64_t seed = 0;
  for (const auto& [name, maker] : Job::makers()) jobs.emplace_back(maker, Case::random(++seed, simulated ? 30000 : 500000));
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
TEST(Chain, AStalledBlockHoldsUpNoneOfTheSixtyBehindIt) {
  const Stream stream;
  for (const int stalled_after : {1, 2, 3, 4}) {
    simulator::schedule() = {false, simulator::Order::reverse, simulator::Order::forward, simulator::Order::forward, 64, 1, stalled_after};
    expect_right_scan<float>(stream, Index{8192} * 62, 16);
    expect_right_scan<Index>(stream, Index{4096} * 62, stalled_after == 4 ? 5 : 16);
  }
  simulator::schedule() = {};
}
#endif

}  // namespace
}  // namespace test
