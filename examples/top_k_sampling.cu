// The start of top-k sampling, in one CUDA graph: the k best of each row of logits, and their running probabilities.
#include <cask/segment.cuh>
#include <cmath>
#include <numeric>
#include <random>

#include "common.hpp"

constexpr int batch = 4, vocabulary = 32000, k = 50;

/// One block for each row. Its first logit is its largest.
__global__ void exponentiate(const float* logits, float* weights) {
  const unsigned first = blockIdx.x * k;
  weights[first + threadIdx.x] = expf(logits[first + threadIdx.x] - logits[first]);
}

__global__ void normalize(float* running) {
  const float total = running[blockIdx.x * k + k - 1];
  __syncthreads();
  running[blockIdx.x * k + threadIdx.x] /= total;
}

bool is_right(const float* logits, const int* tokens, const float* running) {
  std::vector<int> order(vocabulary);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return logits[a] > logits[b]; });
  std::vector<double> sums(k);
  std::transform_inclusive_scan(order.begin(), order.begin() + k, sums.begin(), std::plus<>{},
                                [&](int token) { return std::exp(double{logits[token]}); });
  return std::equal(tokens, tokens + k, order.begin()) &&
         std::equal(running, running + k, sums.begin(),
                    [&](float p, double sum) { return std::abs(p - sum / sums.back()) < 1e-5; });
}

int main() {
  constexpr std::size_t n = std::size_t{batch} * vocabulary, slots = std::size_t{batch} * k;
  const Managed<float> logits(n), best(slots), running(slots);
  const Managed<int> tokens(slots);

  const Replay sampler([&](cudaStream_t stream) {
    const cudaLaunchConfig_t each_row{batch, k, 0, stream, nullptr, 0};
    check(cask::SegmentTopK(logits.data(), best.data(), tokens.data(), n, cask::Rows(vocabulary), batch, k, stream));
    check(cudaLaunchKernelEx(&each_row, exponentiate, best.data(), running.data()));
    check(cask::SegmentInclusiveSum(running.data(), running.data(), cask::Rows(k), batch, stream));
    check(cudaLaunchKernelEx(&each_row, normalize, running.data()));
  });

  for (int step = 0; step < 2; ++step) {
    std::mt19937 random(step);
    std::generate_n(logits.data(), n, [&] { return std::normal_distribution<float>(0, 3)(random); });
    sampler.run_and_wait();
    for (std::size_t row = 0; row < batch; ++row) {
      std::printf("Token %d has probability %.3f. ", tokens[row * k], running[row * k]);
      expect(is_right(&logits[row * vocabulary], &tokens[row * k], &running[row * k]), "The row");
    }
  }
}
