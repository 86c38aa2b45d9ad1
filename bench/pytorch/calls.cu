// cask's calls on the rows of a float matrix, for compare.py to load.
#include <cask/segment.cuh>
#include <cask/sort.cuh>

using Index = std::int64_t;

extern "C" {

int row_sums(const float* in, float* out, Index*, Index rows, Index length, Index, cudaStream_t stream) {
  return cask::SegmentSum(in, out, cask::Rows(length), rows, stream);
}

int row_scans(const float* in, float* out, Index*, Index rows, Index length, Index, cudaStream_t stream) {
  return cask::SegmentInclusiveSum(in, out, cask::Rows(length), rows, stream);
}

int row_arg_sorts(const float* in, float*, Index* indices, Index rows, Index length, Index, cudaStream_t stream) {
  return cask::SegmentArgSort(in, indices, rows * length, cask::Rows(length), rows, stream);
}

int row_top_k(const float* in, float* out, Index* indices, Index rows, Index length, Index k, cudaStream_t stream) {
  return cask::SegmentTopK(in, out, indices, rows * length, cask::Rows(length), rows, k, stream);
}

int top_k(const float* in, float* out, Index* indices, Index, Index length, Index k, cudaStream_t stream) {
  return cask::TopK(in, out, indices, length, k, stream);
}
}
