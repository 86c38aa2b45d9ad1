// An embedding bag, forward and backward. Each bag is a weighted sum of rows of a table, and each row's gradient is a
// weighted sum over the bags that hold it. Neither step uses float atomics, so every run gives the same bits.
#include <cask/group.cuh>
#include <cask/segment_reduce.cuh>
#include <cmath>
#include <random>

#include "for_each.cuh"

constexpr int words = 100 * scale, bags = 30 * scale, width = 32;

static bool is_near(const std::vector<float>& found, const std::vector<double>& expected) {
  return std::equal(found.begin(), found.end(), expected.begin(),
                    [](double a, double b) { return std::abs(a - b) <= 1e-3 * (1 + std::abs(b)); });
}

int main() {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> unit;
  const Managed<int> offsets(bags + 1);
  offsets[0] = 0;
  for (int bag = 0; bag < bags; ++bag) offsets[bag + 1] = offsets[bag] + static_cast<int>(random() % 40);
  const int n = offsets[bags];

  const std::size_t table_size = std::size_t{words} * width, sums_size = std::size_t{bags} * width;
  const Managed<int> ids(n), bag_of(n);
  const Managed<float> weights(n), table(table_size), sums(sums_size), sums_grad(sums_size), table_grad(table_size);
  std::generate_n(table.data(), table_size, [&] { return unit(random) - 0.5F; });
  std::generate_n(sums_grad.data(), sums_size, [&] { return unit(random) - 0.5F; });
  std::generate_n(weights.data(), n, [&] { return unit(random); });
  std::generate_n(ids.data(), n, [&] { return static_cast<int>(std::pow(words, unit(random))) - 1; });  // skewed

  std::vector<double> expected_sums(sums_size), expected_grad(table_size);
  for (std::size_t bag = 0; bag < bags; ++bag) {
    for (int i = offsets[bag]; i < offsets[bag + 1]; ++i) {
      for (std::size_t column = 0, word = ids[i]; column < width; ++column) {
        expected_sums[bag * width + column] += weights[i] * table[word * width + column];
        expected_grad[word * width + column] += weights[i] * sums_grad[bag * width + column];
      }
    }
  }

  const Replay step([&](cudaStream_t stream) {
    check(cask::SegmentSum(cask::Matrix(table.data(), width).gather(ids.data()).weights(weights.data()), sums.data(),
                           offsets.data(), bags, stream));
    check(cask::SegmentIds(bag_of.data(), offsets.data(), bags, stream));
    check(cask::ScatterSum(cask::Matrix(sums_grad.data(), width).gather(bag_of.data()).weights(weights.data()),
                           ids.data(), table_grad.data(), n, words, stream));
  });
  step.run_and_wait();
  const std::vector<float> first_grad = table_grad.first(table_size);
  expect(is_near(sums.first(sums_size), expected_sums), "Forward");
  expect(is_near(first_grad, expected_grad), "Backward");
  step.run_and_wait();
  expect(table_grad.first(table_size) == first_grad, "Backward again, with the same bits");
}
