// Filters, scans and reduces in one CUDA graph. Every count stays on the device, so the graph replays on any data: here
// it finds the highest balance that an account reaches, counting only large payments.
#include <cask/reduce.cuh>
#include <cask/scan.cuh>
#include <cask/select.cuh>
#include <limits>
#include <random>

#include "common.hpp"

struct IsLarge {
  __host__ __device__ bool operator()(int payment) const { return payment > 500 || payment < -500; }
};

int main() {
  constexpr int capacity = 50000;
  const Managed<int> payments(capacity), large(capacity), balances(capacity), count(1), large_count(1), peak(1);

  const Replay pipeline([&](cudaStream_t stream) {
    const cask::DeviceCount given(count.data(), capacity), kept(large_count.data(), capacity);
    check(cask::SelectIf(payments.data(), large.data(), large_count.data(), given, IsLarge{}, stream));
    check(cask::InclusiveSum(large.data(), balances.data(), kept, stream));
    check(cask::Max(balances.data(), peak.data(), kept, stream));
  });

  for (const int n : {capacity, 1234, 0}) {
    std::mt19937 random(n);
    int balance = 0, expected = std::numeric_limits<int>::lowest();
    for (int i = 0; i < n; ++i) {
      payments[i] = static_cast<int>(random() % 2001) - 1000;
      if (IsLarge{}(payments[i])) expected = std::max(expected, balance += payments[i]);
    }
    count[0] = n;
    pipeline.run_and_wait();
    std::printf("%d payments, %d of them large. ", n, large_count[0]);
    expect(peak[0] == expected, "The peak");
  }
}
