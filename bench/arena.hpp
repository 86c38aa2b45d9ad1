#pragma once

#include "problem.hpp"
#include "timing.hpp"

namespace bench {

/// Device memory that is allocated once, since cudaMalloc and cudaFree would take longer than most rows.
class Arena {
 public:
  Arena() {
    std::size_t free = 0, total = 0;
    must(cudaMemGetInfo(&free, &total));
    capacity_ = std::min(free / 3 * 2, std::size_t{24} << 30);
    must(cudaMalloc(&memory_, capacity_));
  }
  ~Arena() { cudaFree(memory_); }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  /// Leaves a gap after the items, for a misaligned row and for a baseline that reads one item more.
  template <class T = char>
  T* take(std::size_t items) {
    constexpr std::size_t alignment = 512;
    const std::size_t start = used_, end = start + (items * sizeof(T) / alignment + 2) * alignment;
    if (end > capacity_) throw std::runtime_error("the row needs more memory than this GPU has");
    used_ = end;
    return reinterpret_cast<T*>(static_cast<char*>(memory_) + start);
  }

  void clear() { used_ = 0; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

 private:
  void* memory_ = nullptr;
  std::size_t capacity_ = 0, used_ = 0;
};

}  // namespace bench
