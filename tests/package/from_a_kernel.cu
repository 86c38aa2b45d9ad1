// It builds only with the option CASK_DEVICE_CALLS.
#include <cask/reduce.cuh>

__global__ void sum(const int* in, int* out, int n, cask::Options options) { cask::Sum(in, out, n, options); }

int main() {}
