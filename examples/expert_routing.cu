// Routes tokens to experts: each token goes to the expert with its highest score, and each expert gets its tokens in
// order.
#include <cask/segment.cuh>
#include <cask/sort.cuh>
#include <random>

#include "common.hpp"

int main(int argc, char**) {
  constexpr std::size_t tokens = 4096, experts = 16;
  const Managed<float> scores(tokens * experts), best_scores(tokens);
  const Managed<int> choices(tokens), grouped(tokens), offsets(experts + 1);

  std::mt19937 random(argc);
  std::vector<std::vector<int>> expected(experts);
  for (std::size_t token = 0; token < tokens; ++token) {
    float* const row = &scores[token * experts];
    std::generate(row, row + experts, [&] { return std::normal_distribution<float>()(random); });
    expected[std::max_element(row, row + experts) - row].push_back(static_cast<int>(token));
  }

  check(cask::SegmentArgMax(scores.data(), best_scores.data(), choices.data(), cask::Rows(experts), tokens));
  check(cask::CountingSort(choices.data(), grouped.data(), offsets.data(), tokens, experts));
  check(cudaDeviceSynchronize());

  std::vector<std::vector<int>> routed;
  routed.reserve(experts);
  for (std::size_t expert = 0; expert < experts; ++expert) {
    routed.emplace_back(grouped.data() + offsets[expert], grouped.data() + offsets[expert + 1]);
  }
  std::printf("Expert 0 has %zu of %zu tokens. ", routed[0].size(), tokens);
  expect(routed == expected, "The routing");
}
