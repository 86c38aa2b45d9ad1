// A kernel that does little but call a block operation, so that its time is the operation's and not the memory's.
#pragma once

#include "problem.hpp"

namespace bench {

constexpr int block_rounds = 64;

/// A reduction's result counts in the first thread only, which is all that CUB gives it to.
template <class T, bool Reduces, class Operation>
__global__ void rounds_kernel(const T* in, T* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  T item = in[i], sum = 0;
  for (int round = 0; round < block_rounds; ++round, item += 1) sum += Operation{}(item);
  if (!Reduces || threadIdx.x == 0) out[i] = sum;
}

/// `Operation<T, Threads>` is called with each thread's item.
template <class T, bool Reduces, template <class, int> class Operation>
cudaError_t run_rounds(void* temp, std::size_t&, const Problem& p) {
  if (temp == nullptr) return cudaSuccess;
  const auto kernel =
      p.parameter == 256 ? rounds_kernel<T, Reduces, Operation<T, 256>> : rounds_kernel<T, Reduces, Operation<T, 1024>>;
  kernel<<<p.n / p.parameter, p.parameter, 0, p.stream>>>(p.items.in<T>(), p.first_out.out<T>());
  return cudaGetLastError();
}

template <template <class, int> class Sum, template <class, int> class ExclusiveSum>
void add_block_rounds(Table& table, const std::string& name, Role role) {
  table.push_back({"BlockSum u32", name, role, run_rounds<u32, true, Sum>});
  table.push_back({"BlockSum f32", name, role, run_rounds<float, true, Sum>});
  table.push_back({"BlockExclusiveSum u32", name, role, run_rounds<u32, false, ExclusiveSum>});
  table.push_back({"BlockExclusiveSum f32", name, role, run_rounds<float, false, ExclusiveSum>});
}

}  // namespace bench
