// The likeliest tokens of each request, where each rank has the logits of a part of the vocabulary. It is one CUDA
// graph.
#include <cask/nccl.cuh>
#include <cask/top_k.cuh>
#include <random>

#include "common.hpp"
#include "ranks.hpp"

constexpr int ranks = 2, requests = 3, vocabulary = 5001, k = 20;

int serve(ncclComm_t comm, int rank) {
  const int first = vocabulary * rank / ranks, columns = vocabulary * (rank + 1) / ranks - first;
  const Managed<float> whole(requests * vocabulary), logits(requests * columns);
  const Managed<int> tokens(requests * k), expected(requests * k);
  const Replay step([&](cudaStream_t stream) {
    check(cask::nccl::SegmentTopK(comm, logits.data(), cask::discard, tokens.data(), requests * columns,
                                  cask::Rows(columns), requests, k, stream));
    // For the check, each rank also has all the logits.
    check(cask::SegmentTopK(whole.data(), cask::discard, expected.data(), requests * vocabulary, cask::Rows(vocabulary),
                            requests, k, stream));
  });

  std::mt19937 random(1);
  for (int position = 0; position < 2; ++position) {
    for (int i = 0; i < requests * vocabulary; ++i) whole[i] = static_cast<float>(random() % 1000);
    for (int i = 0; i < requests * columns; ++i) logits[i] = whole[i / columns * vocabulary + first + i % columns];
    step.run_and_wait();
    if (tokens.first(requests * k) != expected.first(requests * k)) return 1;
  }
  std::printf("rank %d: token %d leads the first request, as on one GPU\n", rank, tokens[0]);
  return 0;
}

int main() { return run_ranks(ranks, serve); }
