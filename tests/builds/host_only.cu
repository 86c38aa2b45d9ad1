// Each case uses an operator or a conversion that only the host has. nvcc must refuse it: it would else drop the call.
#include <cask_algorithm.cuh>
#include <complex>

struct HostOnly {
  int value;

  bool operator<(const HostOnly& other) const { return value < other.value; }
  operator int() const { return value; }
};

void misuse([[maybe_unused]] std::complex<float>* complex, [[maybe_unused]] HostOnly* own, [[maybe_unused]] int* ints) {
#if CASE == 0
  cask::Sum(complex, complex, 1);
#elif CASE == 1
  cask::Max(own, own, 1);
#elif CASE == 2
  cask::InclusiveSum(own, ints, 1);
#endif
}
