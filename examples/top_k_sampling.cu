// The next token of each sequence in a batch, in one call that a CUDA graph replays. Each row has its own top-p.
#include <cask/top_k.cuh>
#include <cmath>
#include <numeric>
#include <random>

#include "common.hpp"

constexpr int batch = 4, vocabulary = 32000, k = 50;
constexpr double temperature = 0.8;

/// Whether the settings allow the token: it is among the k best, and those before it have less than `p` of their mass.
bool is_allowed(const float* logits, int token, double p) {
  std::vector<int> order(vocabulary);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return logits[a] > logits[b]; });
  const auto place = std::find(order.begin(), order.begin() + k, token);
  const auto mass_before = [&](auto end) {
    return std::accumulate(order.begin(), end, 0.0,
                           [&](double sum, int i) { return sum + std::exp(logits[i] / temperature); });
  };
  return place != order.begin() + k && mass_before(place) < p * mass_before(order.begin() + k);
}

int main() {
  const Managed<float> logits(std::size_t{batch} * vocabulary), top_p(std::vector<float>{0.5F, 0.9F, 0.95F, 1});
  const Managed<std::uint64_t> seeds(batch);
  const Managed<int> tokens(batch);

  const auto sampling = cask::Sampling().temperature(temperature).top_k(k).top_p(top_p.data());
  const Replay sampler([&](cudaStream_t stream) {
    check(cask::Sample(logits.data(), tokens.data(), cask::Rows(vocabulary), batch, seeds.data(), sampling, stream));
  });

  for (int step = 0; step < 2; ++step) {
    std::mt19937 random(step);
    std::generate_n(logits.data(), batch * vocabulary, [&] { return std::normal_distribution<float>(0, 3)(random); });
    std::iota(seeds.data(), seeds.data() + batch, step * batch);
    sampler.run_and_wait();
    for (std::size_t row = 0; row < batch; ++row) {
      std::printf("Token %d. ", tokens[row]);
      expect(is_allowed(&logits[row * vocabulary], tokens[row], top_p[row]), "Its place in the nucleus");
    }
  }
}
