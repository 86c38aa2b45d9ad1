#pragma once
namespace bench {
__device__ inline bool is_sampled(long long, long long) { return false; }
}
