// The variables that the snippets in the docs use.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdio>

extern float *d_in, *d_out, *d_kept, *d_sorted, *d_weights;
extern int *d_offsets, *d_count, *d_indices;
extern unsigned long long* d_seeds;
extern int n, num_segments, blocks;
extern void* d_workspace;
extern cudaStream_t stream;
