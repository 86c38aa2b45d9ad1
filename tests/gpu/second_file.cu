#include "gpu/two_files.cuh"

namespace test {

cudaError_t bincount_in_second_file(const unsigned* in, unsigned* counts, int n) {
  return bincount_in_this_file(in, counts, n);
}

}  // namespace test
