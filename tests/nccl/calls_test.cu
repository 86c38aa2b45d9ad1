// The calls across ranks, against the CPU on the whole array.
#include <cask/nccl.cuh>

#include "ranks.hpp"
#include "support/sorting.hpp"

namespace test {
namespace {

namespace nccl = cask::nccl;

struct Split {
  int ranks;
  Index total;
  unsigned seed;
};

/// How the calls are made follows from the seed: with a count on the device, from a graph, or in a measured workspace.
class AcrossRanks : public testing::TestWithParam<Split> {
 protected:
  static Index total() { return GetParam().total * (simulated ? 1 : 50); }
  static unsigned seed() { return GetParam().seed; }

  /// Whole numbers with many ties, and zeros of both signs.
  static std::vector<float> numbers() {
    std::mt19937 random(seed());
    std::vector<float> items(total());
    const unsigned spread = seed() % 2 == 0 ? 5 : 200;
    for (float& item : items) item = static_cast<float>(random() % spread) * (random() % 2 == 0 ? 1.0F : -1.0F);
    return items;
  }

  using Enqueue = std::function<void(cask::Count, const cask::Options&)>;
  using Body = std::function<void(const Rank&, const Part&)>;

  static void on_parts(const Body& body) {
    on_ranks(GetParam().ranks, [&](const Rank& rank) { body(rank, Part(rank, total(), seed())); });
  }

  static void run(Index n, const Enqueue& enqueue, bool may_capture = true) {
    const Stream stream;
    const DeviceArray<Index> on_device{n};
    const cask::Count count = seed() % 3 == 0 ? cask::DeviceCount(on_device.get(), n + 9) : cask::Count(n);
    std::size_t bytes = 0;
    if (seed() % 4 == 1) enqueue(count, cask::Options().measure(&bytes));
    const DeviceArray<char> workspace(std::vector<char>(bytes, 0x5c));
    if (seed() % 4 == 2 && may_capture) {
      const Graph graph(stream, [&] { enqueue(count, stream); }, cudaStreamCaptureModeThreadLocal);
      graph.launch(stream);
      graph.launch(stream);
      stream.wait();
    } else {
      enqueue(count, bytes != 0 ? stream.options().workspace(workspace.get(), bytes) : stream.options());
      stream.wait();
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, AcrossRanks,
                         testing::Values(Split{1, 700, 1}, Split{2, 0, 3}, Split{2, 21000, 6}, Split{3, 2, 4},
                                         Split{3, 9000, 5}, Split{5, 3000, 2}, Split{18, 900, 9}));

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

std::vector<Index> sorting(const std::vector<float>& items, bool descending) {
  RandomOrder<float> order;
  order.descending = descending;
  return sorting_indices(items, {0, static_cast<Index>(items.size())}, order);
}

TEST_P(AcrossRanks, ReductionsAndHistogramsAreThoseOfTheWhole) {
  const std::vector<float> whole = numbers();
  const auto least = std::min_element(whole.begin(), whole.end()), most = std::max_element(whole.begin(), whole.end());
  const float infinity = std::numeric_limits<float>::infinity();
  const std::vector<float> expected{std::accumulate(whole.begin(), whole.end(), 0.0F),
                                    whole.empty() ? infinity : *least, whole.empty() ? -infinity : *most};
  const std::vector<Index> places{whole.empty() ? -1 : least - whole.begin(),
                                  whole.empty() ? -1 : most - whole.begin()};
  std::vector<int> counts(7);
  for (const float item : whole) counts[std::clamp(static_cast<int>(item) + 3, 0, 6)] += std::abs(item) <= 3 ? 1 : 0;
  const std::vector<int> integers(whole.begin(), whole.end());

  on_parts([&](const Rank& rank, const Part& part) {
    const DeviceArray<float> in(part.of(whole)), out(3);
    const DeviceArray<int> ids(part.of(integers)), bins(7), own_bins(4);
    const DeviceArray<Index> indices(2);
    run(part.size, [&](cask::Count n, const cask::Options& options) {
      EXPECT_OK(nccl::Sum(rank.comm, in.get(), out.get(), n, options));
      EXPECT_OK(nccl::Min(rank.comm, in.get(), out.get() + 1, n, options));
      EXPECT_OK(nccl::Max(rank.comm, in.get(), out.get() + 2, n, options));
      EXPECT_OK(nccl::ArgMin(rank.comm, in.get(), cask::discard, indices.get(), n, options));
      EXPECT_OK(nccl::ArgMax(rank.comm, in.get(), cask::discard, indices.get() + 1, n, options));
      EXPECT_OK(nccl::Histogram(rank.comm, in.get(), bins.get(), n, 7, -3.5, 3.5, options));
      EXPECT_OK(nccl::Bincount(rank.comm, ids.get(), own_bins.get(), n, 4, options));
    });
    EXPECT_EQ(out.read(), expected);
    EXPECT_EQ(indices.read(), places);
    EXPECT_EQ(bins.read(), counts);
    EXPECT_EQ(own_bins.read(), std::vector<int>(counts.begin() + 3, counts.end()));
  });
}

TEST_P(AcrossRanks, ScansAndOperatorsGoInTheOrderOfTheRanks) {
  const std::vector<float> whole = numbers();
  std::vector<float> inclusive(total()), exclusive(total());
  std::inclusive_scan(whole.begin(), whole.end(), inclusive.begin());
  std::exclusive_scan(whole.begin(), whole.end(), exclusive.begin(), 0.0F);
  std::mt19937_64 random(seed());
  std::vector<Affine> maps(total()), through(total()), before(total());
  for (Affine& map : maps) randomize(map, random);
  const Affine init{3, 4};
  std::partial_sum(maps.begin(), maps.end(), through.begin(), Compose{});
  Affine all = init;
  for (Index i = 0; i < total(); ++i) before[i] = std::exchange(all, Compose{}(all, maps[i]));

  on_parts([&](const Rank& rank, const Part& part) {
    const DeviceArray<float> in(part.of(whole)), sums(part.size), earlier_sums(part.size);
    const DeviceArray<Affine> own(part.of(maps)), own_through(part.size), own_before(part.size), own_all(1);
    run(part.size, [&](cask::Count n, const cask::Options& options) {
      EXPECT_OK(nccl::InclusiveSum(rank.comm, in.get(), sums.get(), n, options));
      EXPECT_OK(nccl::ExclusiveSum(rank.comm, in.get(), earlier_sums.get(), n, options));
      EXPECT_OK(nccl::InclusiveScan(rank.comm, own.get(), own_through.get(), n, Compose{}, options));
      EXPECT_OK(nccl::ExclusiveScan(rank.comm, own.get(), own_before.get(), n, Compose{}, init, options));
      EXPECT_OK(nccl::Reduce(rank.comm, own.get(), own_all.get(), n, Compose{}, init, options));
    });
    EXPECT_EQ(sums.read(), part.of(inclusive));
    EXPECT_EQ(earlier_sums.read(), part.of(exclusive));
    EXPECT_TRUE(same_bits(own_through.read(), part.of(through)));
    EXPECT_TRUE(same_bits(own_before.read(), part.of(before)));
    EXPECT_TRUE(same_bits(own_all.read(), {all}));
  });
}

TEST_P(AcrossRanks, SelectionsAreThoseOfTheWholeSort) {
  std::vector<float> whole = numbers();
  if (seed() == 5) whole[7] = std::nanf("");
  const Index k = 40, place = total() * 2 / 3 + (seed() == 4 ? 1 : 0);
  std::vector<Index> falling = sorting(whole, true);
  const std::vector<Index> rising = sorting(whole, false);
  std::vector<float> largest(k + 1, 0.5F);
  gather(whole, 0, falling, largest, 0, k);
  if (place < total()) largest[k] = whole[rising[place]];
  falling.resize(k, -1);
  falling.push_back(place < total() ? rising[place] : -1);
  const std::vector<double> q{0, 0.5, 1, 2, 0.375};

  on_parts([&](const Rank& rank, const Part& part) {
    const DeviceArray<float> in(part.of(whole)), values(std::vector<float>(k + 1, 0.5F));
    const DeviceArray<Index> indices(k + 1);
    const DeviceArray<double> shares(q), quantiles(q.size());
    run(part.size, [&](cask::Count n, const cask::Options& options) {
      EXPECT_OK(nccl::TopK(rank.comm, in.get(), values.get(), indices.get(), n, k, options));
      EXPECT_OK(nccl::Kth(rank.comm, in.get(), values.get() + k, indices.get() + k, n, place, options));
      EXPECT_OK(nccl::Quantiles(rank.comm, in.get(), quantiles.get(), n, shares.get(), 5, options));
    });
    EXPECT_EQ(indices.read(), falling);
    EXPECT_TRUE(same_bits(values.read(), largest));
    for (std::size_t i = 0; i < q.size(); ++i) {
      if (q[i] > 1 || whole.empty() || seed() == 5) {
        EXPECT_TRUE(std::isnan(quantiles.at(i)));
        continue;
      }
      const double at = q[i] * static_cast<double>(total() - 1);
      const double low = whole[rising[std::lround(std::floor(at))]], high = whole[rising[std::lround(std::ceil(at))]];
      EXPECT_EQ(quantiles.at(i), low + (high - low) * (at - std::floor(at)));
    }
  });
}

TEST_P(AcrossRanks, RowsAreJoinedFromTheirColumns) {
  const Index rows = 2, k = 7;
  std::vector<float> first = numbers(), second(first.rbegin(), first.rend());
  std::vector<Index> expected = sorting(first, true), of_second = sorting(second, true);
  expected.resize(k, -1);
  of_second.resize(k, -1);
  expected.insert(expected.end(), of_second.begin(), of_second.end());

  on_parts([&](const Rank& rank, const Part& part) {
    const Index padding = rank.number % 2;  // ranks need not agree on it
    std::vector<float> own = part.of(first);
    own.insert(own.end(), padding, 1e9F);
    for (const float item : part.of(second)) own.push_back(item);
    const DeviceArray<float> in(own), values(rows * k);
    const DeviceArray<Index> indices(rows * k), best(rows);
    const auto select = [&](auto columns, cask::Count count, const cask::Options& options) {
      EXPECT_OK(
          nccl::SegmentTopK(rank.comm, in.get(), values.get(), indices.get(), own.size(), columns, count, k, options));
      EXPECT_OK(nccl::SegmentArgMax(rank.comm, in.get(), cask::discard, best.get(), columns, count, options));
    };
    run(rows, [&](cask::Count count, const cask::Options& options) {
      const cask::Rows columns(part.size);
      padding == 0 ? select(columns, count, options) : select(columns.stride(part.size + padding), count, options);
    });
    EXPECT_EQ(indices.read(), expected);
    EXPECT_EQ(best.read(), (std::vector<Index>{expected[0], expected[k]}));
  });
}

TEST(Ranks, ACountThatCutsARowShortHidesNoOtherRanksItems) {
  for (const int ranks : {2, 6}) {
    on_ranks(ranks, [&](const Rank& rank) {
      const bool is_last = rank.number == rank.ranks - 1;
      const DeviceArray<float> in{0, 1, 2, -3}, values(std::vector<float>(6, 77));
      const DeviceArray<Index> n{is_last ? 4 : 2}, indices(6);
      const Stream stream;
      EXPECT_OK(nccl::SegmentTopK(rank.comm, in.get(), values.get(), indices.get(), cask::DeviceCount(n.get(), 4),
                                  cask::Rows(2), 2, 3, stream));
      stream.wait();
      const Index last = 2 * Index{rank.ranks - 1};
      EXPECT_EQ(indices.read(), (std::vector<Index>{1, 3, rank.ranks > 2 ? 5 : 0, last, last + 1, -1}));
      EXPECT_EQ(values.read(), (std::vector<float>{1, 1, rank.ranks > 2 ? 1.0F : 0.0F, 2, -3, 77}));
    });
  }
}

void expect_sorted(const Rank& rank, const Part& part, const std::vector<float>& whole, bool descending,
                   const std::function<void(const std::function<void(cask::Count, const cask::Options&)>&)>& run) {
  const std::vector<Index> order = sorting(whole, descending);
  std::vector<Index> own(part.size);
  std::iota(own.begin(), own.end(), part.begin);
  const DeviceArray<float> keys(part.of(whole));
  const DeviceArray<Index> values(own);
  run([&](cask::Count n, const cask::Options& options) {
    EXPECT_OK(nccl::RadixSortPairs(rank.comm, keys.get(), keys.get(), values.get(), values.get(), n,
                                   descending ? cask::descending : cask::ascending, options));
  });
  EXPECT_EQ(values.read(), part.of(order));
  EXPECT_TRUE(same_bits(keys.read(), part.of(permuted(whole, order))));
}

TEST_P(AcrossRanks, SortsAreStableAndKeepEachRanksLength) {
  std::vector<float> whole = numbers();
  if (seed() == 5) whole[7] = std::nanf("");
  on_parts([&](const Rank& rank, const Part& part) {
    expect_sorted(rank, part, whole, seed() % 2 == 1, [&](const Enqueue& sort) { run(part.size, sort, false); });
  });
}

TEST(Ranks, ManyShareEqualKeysAndEachItemCrossesOnce) {
  std::vector<float> whole(3000, 1);
  for (std::size_t i = 0; i < whole.size(); i += 9) whole[i] = 0;
  on_ranks(64, [&](const Rank& rank) {
    const Part part(rank, 3000, 1);
    const Stream stream;
    expect_sorted(rank, part, whole, false, [&](const auto& sort) {
      sort(part.size, stream);
      stream.wait();
    });
#if defined(CASK_SIMULATOR)
    EXPECT_LE(simulator::state_of(rank.comm).bytes_to_peers, part.size * (sizeof(float) + sizeof(Index)));
    EXPECT_EQ(simulator::state_of(rank.comm).collectives, 6);
#endif
  });
}

TEST(Ranks, OneThatRefusesTakesPartWithNoItems) {
  on_ranks(3, [](const Rank& rank) {
    const Stream stream;
    const bool refuses = rank.number == 0;
    const DeviceArray<float> in{2, 1}, out{9, 9};
    const DeviceArray<Index> indices{9, 9};
    const float* const items = refuses ? nullptr : in.get();
    const auto expect = [&](cudaError_t status, const char* text) {
      if (refuses)
        EXPECT_REFUSED(status, text);
      else
        EXPECT_OK(status);
      stream.wait();
      if (refuses) {
        EXPECT_EQ(out.read(), (std::vector<float>{9, 9}));
      }
    };
    expect(nccl::Sum(rank.comm, items, out.get(), 2, stream), "nccl::Sum: in is null");
    EXPECT_EQ(out.at(0), refuses ? 9 : 3 * (rank.ranks - 1));
    expect(nccl::InclusiveSum(rank.comm, items, out.get(), refuses ? -1 : 2, stream), "n is -1");
    const cask::Options cramped = refuses ? stream.options().workspace(in.get(), 1) : stream.options();
    expect(nccl::TopK(rank.comm, in.get(), out.get(), indices.get(), 2, 1, cramped), "workspace has 1 bytes");
    expect(nccl::Kth(rank.comm, items, out.get(), indices.get() + 1, 2, 0, stream), "in is null");
    EXPECT_EQ(indices.read(), (refuses ? std::vector<Index>{9, 9} : std::vector<Index>{0, 1}));

    const cudaError_t status = nccl::Max(rank.comm, items, out.get(), 2, stream);
    EXPECT_REFUSED(nccl::Agree(rank.comm, status, stream), refuses ? "in is null" : "rank 0 has cudaError");
    EXPECT_OK(nccl::Agree(rank.comm, cudaSuccess, cramped));
    EXPECT_REFUSED(
        nccl::RadixSort(rank.comm, in.get(), in.get(), 2, refuses ? cask::descending : cask::ascending, stream),
        "disagree");
    EXPECT_REFUSED(nccl::RadixSort(rank.comm, items, in.get(), 2, stream),
                   refuses ? "in is null" : "rank 0 has refused");
    EXPECT_EQ(in.read(), (std::vector<float>{2, 1}));
  });
}

TEST(Ranks, AFaultThatAllShareIsRefusedByAll) {
  on_ranks(2, [](const Rank& rank) {
    const Stream stream;
    const DeviceArray<float> in{2, 1};
    const DeviceArray<Index> indices(1);
    EXPECT_REFUSED(nccl::TopK(rank.comm, in.get(), in.get(), indices.get(), 2, -1, stream), "k is -1");
    EXPECT_REFUSED(nccl::Sum(nullptr, in.get(), in.get(), 2, stream), "comm is null");
    const Graph graph(
        stream,
        [&] { EXPECT_REFUSED(nccl::RadixSort(rank.comm, in.get(), in.get(), 2, stream), "must not be captured"); },
        cudaStreamCaptureModeThreadLocal);
    EXPECT_EQ(graph.nodes(), 0U);
    const cask::HostResult<float> sum;
    EXPECT_OK(nccl::Sum(rank.comm, in.get(), sum, 2, stream));
    EXPECT_EQ(sum.value(), 3 * rank.ranks);
  });
}

#if defined(CASK_SIMULATOR)
TEST(Ranks, NcclsErrorComesBackWithItsTextAndAnAbortEndsTheOthersWait) {
  ncclUniqueId id{};
  ncclGetUniqueId(&id);
  on_threads(2, [&](int rank) {
    ncclComm_t comm = nullptr;
    ncclCommInitRank(&comm, 2, id, rank);
    const Stream stream;
    const DeviceArray<float> in{2, 1};
    simulator::state_of(comm).blocks = false;
    EXPECT_OK(nccl::RadixSort(comm, in.get(), in.get(), 2, stream));
    stream.wait();
    EXPECT_EQ(in.at(1), rank + 1);
    EXPECT_OK(nccl::Agree(comm, cudaSuccess, stream));
    static std::atomic<int> arrived{0};
    for (++arrived; arrived % 2 != 0;) std::this_thread::yield();

    if (rank == 0) simulator::state_of(comm).collectives_until_failure = 2;
    EXPECT_EQ(nccl::RadixSort(comm, in.get(), in.get(), 2, stream), cudaErrorUnknown);
    EXPECT_NE(
        std::string(cask::LastError()).find(rank == 0 ? "NCCL: a system error. The test" : "NCCL: a rank is lost"),
        std::string::npos)
        << cask::LastError();
    ncclCommAbort(comm);
    stream.wait();
    EXPECT_EQ(in.at(1), rank + 1);
  });
}

TEST(Ranks, ACollectiveThatAnAbortHasEndedIsNoSuccess) {
  ncclUniqueId id{};
  ncclGetUniqueId(&id);
  ncclComm_t comm = nullptr;
  ncclCommInitRank(&comm, 2, id, 0);
  simulator::state_of(comm).polls_until_abort = 20;  // by then the stream waits for the other rank
  EXPECT_EQ(nccl::Agree(comm, cudaSuccess), cudaErrorUnknown);
  EXPECT_NE(std::string(cask::LastError()).find("a rank is lost"), std::string::npos) << cask::LastError();
  ncclCommAbort(comm);
}
#endif

}  // namespace
}  // namespace test
