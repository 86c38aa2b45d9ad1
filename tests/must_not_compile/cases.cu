// Each case is one misuse. Its line in CMakeLists.txt names the one message that it must stop at.
#if defined(COMPILED_STRUCT) || defined(COMPILED_OTHER_TYPE) || defined(COMPILED_INTEGERS_TO_FLOAT)
#include <cask/cask.hpp>
#else
#include <cask_algorithm.cuh>
#endif
#include <string>

struct Opaque {
  int bits;
};

int add(int a, int b);

void misuse([[maybe_unused]] int* ints, [[maybe_unused]] const int* constants, [[maybe_unused]] float* floats,
            [[maybe_unused]] Opaque* opaque, [[maybe_unused]] std::string* strings) {
#if defined(CONST_OUTPUT)
  cask::Sum(ints, constants, 1);
#elif defined(NO_ITERATOR)
  cask::InclusiveSum(1, ints, 1);
#elif defined(NOT_PLAIN)
  cask::Unique(strings, strings, ints, 1);
#elif defined(NO_PLUS)
  cask::SegmentSum(opaque, opaque, ints, 1);
#elif defined(FLOAT_COUNT)
  cask::Sum(ints, ints, 1.5);
#elif defined(FLOAT_INDEX)
  cask::ArgMax(ints, ints, floats, 1);
#elif defined(WIDE_INDEX)
  cask::ArgSort(ints, static_cast<__int128*>(nullptr), 1);
#elif defined(FLOAT_OFFSETS)
  cask::SegmentSort(ints, ints, 1, floats, 1);
#elif defined(STRIDED_MATRIX)
  cask::SegmentSum(cask::Matrix(constants, 2), ints, cask::Rows(2).stride(3), 1);
#elif defined(FUNCTION_POINTER)
  cask::Reduce(ints, ints, 1, add, 0);
#elif defined(STRUCT_KEYS)
  cask::RadixSort(opaque, opaque, 1);
#elif defined(FLOAT_BINS)
  cask::Bincount(floats, ints, 1, 1);
#elif defined(CUBS_BIT_RANGE)
  cask::RadixSortPairs(constants, ints, constants, ints, 1, 0, 20, cudaStreamLegacy);
#elif defined(CUBS_TWO_OFFSETS)
  cask::SegmentSum(constants, ints, 1, constants, constants + 1);
#elif defined(CUBS_TWO_OFFSETS_FIRST)
  cask::SegmentSort(constants, ints, 1, constants, constants + 1, 1);
#elif defined(COMPILED_STRUCT)
  cask::RadixSort(opaque, opaque, 1);
#elif defined(COMPILED_OTHER_TYPE)
  cask::Unique(ints, floats, ints, 1);
#elif defined(COMPILED_INTEGERS_TO_FLOAT)
  cask::Sum(ints, floats, 1);
#endif
}
