// Macros that every other header relies on.
#pragma once

// Types that cross library borders, and the state that all of a process shares, live in `inline namespace v1`.
// Code lives in `inline namespace CASK_BUILD`. Its name spells the architectures and the default-stream mode, and it is
// hidden, so that no linker hands one library the kernels, or the CUDA runtime, of another.
#define CASK_PASTE_16(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) \
  a##b##c##d##e##f##g##h##i##j##k##l##m##n##o##p
#define CASK_PASTE(...) CASK_PASTE_16(__VA_ARGS__, , , , , , , , , , , , , , , , )

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define CASK_STREAM_MODE v1_per_thread_
#else
#define CASK_STREAM_MODE v1_legacy_
#endif

#if defined(__CUDA_ARCH_LIST__)
#define CASK_ARCHITECTURES __CUDA_ARCH_LIST__
#else
#define CASK_ARCHITECTURES host
#endif

#if defined(__GNUC__)
#define CASK_VISIBILITY(kind) __attribute__((visibility(kind)))
#else
#define CASK_VISIBILITY(kind)
#endif

#define CASK_BUILD CASK_PASTE(CASK_STREAM_MODE, CASK_ARCHITECTURES) CASK_VISIBILITY("hidden")
#define CASK_ONE_PER_PROCESS CASK_VISIBILITY("default")

#if defined(__CUDACC__)
#define CASK_DEVICE __device__ __forceinline__
#define CASK_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define CASK_DEVICE inline
#define CASK_HOST_DEVICE inline
#endif

// Goes before a CASK_HOST_DEVICE template that, for some arguments, only the host can run.
#if defined(__NVCC__) && defined(__CUDACC__)
#define CASK_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define CASK_EITHER_SIDE
#endif

#if defined(__CUDA_ARCH__)
#define CASK_UNROLL _Pragma("unroll")
#define CASK_PRAGMA(text) _Pragma(#text)
#define CASK_UNROLL_BY(factor) CASK_PRAGMA(unroll factor)
#define CASK_NO_UNROLL _Pragma("unroll 1")
#else
#define CASK_UNROLL
#define CASK_UNROLL_BY(factor)
#define CASK_NO_UNROLL
#endif
