// Every rank runs the same test on the same whole array, of which it gives the call its own part.
#pragma once

#include <nccl.h>

#include <random>

#include "support/device.hpp"

namespace test {

struct Rank {
  ncclComm_t comm;
  int number, ranks;
};

/// On the simulator, runs `body` on that many threads. On a GPU the ranks are processes, each of which runs all tests.
void on_ranks(int simulated_ranks, const std::function<void(const Rank&)>& body);

/// A rank's part of `total` items. Parts are uneven, and some are empty.
struct Part {
  Part(const Rank& rank, Index total, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<Index> cuts{0, total};
    for (int i = 1; i < rank.ranks; ++i)
      cuts.push_back(random() % 4 == 0 ? cuts[random() % cuts.size()] : random() % (total + 1));
    std::sort(cuts.begin(), cuts.end());
    begin = cuts[rank.number];
    size = cuts[rank.number + 1] - begin;
  }

  template <class T>
  [[nodiscard]] std::vector<T> of(const std::vector<T>& whole) const {
    return {whole.begin() + begin, whole.begin() + begin + size};
  }

  Index begin, size;
};

}  // namespace test
