#include "program.cuh"

void count_many_bins_in_the_second_file() { count_many_bins(); }

#if CASK_RELOCATABLE
__device__ volatile int zero = 0;

__device__ int through_registers(int x) {
  constexpr int count = 150;
  int held[count];
#pragma unroll
  for (int& each : held) each = zero;
#pragma unroll
  for (int i = count - 1; i >= 0; --i) x = x * (zero + 1) + held[i];
  return x;
}
#endif
