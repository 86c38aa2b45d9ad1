#pragma once

#include <algorithm>

#include "../device.cuh"

namespace bench {

/// A baseline of several steps that share one scratch buffer. Its arrays must all be taken before its first step.
class Pipeline {
 public:
  Pipeline(void* temp, std::size_t& bytes, const Problem& p) : temp_(static_cast<char*>(temp)), bytes_(bytes), p_(p) {}

  template <class T>
  T* take(Index items) {
    T* const array = temp_ == nullptr ? nullptr : reinterpret_cast<T*>(temp_ + taken_);
    taken_ += (items * sizeof(T) / 512 + 1) * 512;
    return array;
  }

  /// Runs a function of `(temp, bytes)`.
  template <class Step>
  void run(Step step) {
    if (status_ != cudaSuccess) return;
    std::size_t left = temp_ == nullptr ? 0 : bytes_ - taken_;
    status_ = step(temp_ == nullptr ? nullptr : static_cast<void*>(temp_ + taken_), left);
    largest_step_ = std::max(largest_step_, left);
  }

  template <class Body>
  void for_each(Index n, Body body) {
    if (status_ == cudaSuccess && temp_ != nullptr) status_ = for_each_index(n, p_.stream, body);
  }

  /// Brings the result into cask's layout, which a user of CUB would not need to, so timed runs leave it out.
  template <class Body>
  void convert(Index n, Body body) {
    if (p_.checking) for_each(n, body);
  }

  cudaError_t finish() {
    if (temp_ == nullptr) bytes_ = taken_ + largest_step_;
    return status_;
  }

 private:
  char* temp_;
  std::size_t& bytes_;
  const Problem& p_;
  std::size_t taken_ = 0, largest_step_ = 0;
  cudaError_t status_ = cudaSuccess;
};

/// Runs a baseline that needs no scratch, such as most of Thrust's.
template <class Body>
cudaError_t without_scratch(void* temp, Body body) {
  if (temp == nullptr) return cudaSuccess;
  body();
  return cudaGetLastError();
}

/// The bits that a radix sort of ids below `limit` has to look at.
inline int bits_below(int limit) { return limit <= 2 ? 1 : 32 - __builtin_clz(limit - 1); }

}  // namespace bench
