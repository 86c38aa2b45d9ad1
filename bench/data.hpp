// A row's inputs and the comparison of its outputs, all on the device.
#pragma once

#include "arena.hpp"
#include "row.hpp"

namespace bench {

/// Sets the problem's segments, and lowers its `n` to the end of the last.
void make_segments(const Row& row, Arena& arena, Problem& problem);

void fill(void* array, const Input& input, const Problem& problem);

/// Both arrays have the same alignment.
bool same_bytes(const void* a, const void* b, std::size_t bytes, cudaStream_t stream);

template <class T>
T read_back(const T* on_device, cudaStream_t stream) {
  T value{};
  must(cudaMemcpyAsync(&value, on_device, sizeof value, cudaMemcpyDefault, stream));
  must(cudaStreamSynchronize(stream));
  return value;
}

}  // namespace bench
