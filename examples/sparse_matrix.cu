// Multiplies a sparse matrix with power-law rows by a vector in one call, and times that beside cuSPARSE.
#include <cusparse.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cask/segment.cuh>
#include <chrono>
#include <cmath>
#include <random>

#include "common.hpp"

namespace {

struct Product {
  const float* values;
  const int* columns;
  const float* x;

  __host__ __device__ float operator()(int i) const { return values[i] * x[columns[i]]; }
};

void check(cusparseStatus_t status) { ::check(status == CUSPARSE_STATUS_SUCCESS ? cudaSuccess : cudaErrorUnknown); }
using ::check;

template <class Work>
double microseconds(Work work) {
  work();
  check(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < 50; ++i) work();
  check(cudaDeviceSynchronize());
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / 50;
}

/// Small whole numbers, so that every order of addition gives the same result.
struct Problem {
  static constexpr int size = 1 << 21;

  explicit Problem(unsigned seed) {
    std::mt19937 random(seed);
    const auto small = [&] { return static_cast<float>(random() % 5) - 2; };
    std::generate(x.begin(), x.end(), small);
    for (float& sum : y) {
      const double length = std::min(std::pow(1 - std::generate_canonical<double, 53>(random), -1 / 1.1), size / 2.0);
      const int count = static_cast<int>(length), stretch = size / count;
      for (int i = 0; i < count; ++i) {
        columns.push_back(i * stretch + static_cast<int>(random() % stretch));
        values.push_back(small());
        sum += values.back() * x[columns.back()];
      }
      offsets.push_back(static_cast<int>(columns.size()));
    }
  }

  std::vector<int> offsets{0}, columns;
  std::vector<float> values, x = std::vector<float>(size), y = std::vector<float>(size);
};

}  // namespace

int main(int argc, char**) try {
  const Problem problem(argc);
  constexpr int size = Problem::size;
  thrust::device_vector<int> offsets = problem.offsets, columns = problem.columns;
  thrust::device_vector<float> values = problem.values, x = problem.x, y(size);
  const auto is_right = [&] {
    std::vector<float> result(size);
    thrust::copy(y.begin(), y.end(), result.begin());
    thrust::fill(y.begin(), y.end(), -1.0F);
    return result == problem.y;
  };

  const auto products = thrust::make_transform_iterator(
      thrust::make_counting_iterator(0), Product{values.data().get(), columns.data().get(), x.data().get()});
  const double with_cask =
      microseconds([&] { check(cask::SegmentSum(products, y.data().get(), offsets.data().get(), size)); });
  expect(is_right(), "cask");

  cusparseHandle_t library = nullptr;
  cusparseSpMatDescr_t matrix = nullptr;
  cusparseDnVecDescr_t in = nullptr, out = nullptr;
  check(cusparseCreate(&library));
  check(cusparseCreateCsr(&matrix, size, size, problem.offsets.back(), offsets.data().get(), columns.data().get(),
                          values.data().get(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                          CUDA_R_32F));
  check(cusparseCreateDnVec(&in, size, x.data().get(), CUDA_R_32F));
  check(cusparseCreateDnVec(&out, size, y.data().get(), CUDA_R_32F));
  const float one = 1, zero = 0;
  const auto multiply = [&](auto function, auto last) {
    check(function(library, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out, CUDA_R_32F,
                   CUSPARSE_SPMV_ALG_DEFAULT, last));
  };
  std::size_t bytes = 0;
  multiply(cusparseSpMV_bufferSize, &bytes);
  thrust::device_vector<char> buffer(bytes);
  const double with_cusparse = microseconds([&] { multiply(cusparseSpMV, buffer.data().get()); });
  expect(is_right(), "cuSPARSE");

  std::printf("%d rows, %d entries: cask %.1f us, cuSPARSE %.1f us\n", size, problem.offsets.back(), with_cask,
              with_cusparse);
  check(cusparseDestroyDnVec(in));
  check(cusparseDestroyDnVec(out));
  check(cusparseDestroySpMat(matrix));
  check(cusparseDestroy(library));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
