// CASK_RANKS is the number of processes on a GPU.
#include "../../examples/ranks.hpp"
#include "ranks.hpp"

#if defined(CASK_SIMULATOR)

void test::on_ranks(int simulated_ranks, const std::function<void(const Rank&)>& body) {
  run_ranks(simulated_ranks, [&](ncclComm_t comm, int rank) {
    EXPECT_NO_THROW(body({comm, rank, simulated_ranks}));
    return 0;
  });
}

#else

namespace {
test::Rank this_process;
}

void test::on_ranks(int, const std::function<void(const Rank&)>& body) { body(this_process); }

#endif

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
#if defined(CASK_SIMULATOR)
  return RUN_ALL_TESTS();
#else
  const auto ranks = static_cast<int>(test::setting("CASK_RANKS", 2));
  const int result = run_ranks(ranks, [&](ncclComm_t comm, int rank) {
    this_process = {comm, rank, ranks};
    return RUN_ALL_TESTS();
  });
  return result == 77 && test::setting("CASK_REQUIRE_GPU", 0) == 1 ? 1 : result;
#endif
}
