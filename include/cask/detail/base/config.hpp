// Macros that every other header relies on.
#pragma once

#include <cask/version.hpp>

// Types that cross library borders, and the state that all of a process shares, live in `inline namespace CASK_LAYOUT`.
// Its number goes up whenever one of them changes, so that copies of cask which differ there keep apart.
#define CASK_LAYOUT layout2
#define CASK_LAYOUT_CHANGED "cask: a layout that copies of cask share has changed; raise the number in CASK_LAYOUT"

// Code lives in `inline namespace CASK_BUILD`. Its name spells the release and the options that the code depends on,
// and it is hidden, so that no linker hands one library the kernels, or the CUDA runtime, of another.
#define CASK_PASTE_24(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, ...) \
  a##b##c##d##e##f##g##h##i##j##k##l##m##n##o##p##q##r##s##t##u##v##w##x
#define CASK_PASTE(...) CASK_PASTE_24(__VA_ARGS__, , , , , , , , , , , , , , , , , , , , , , , , )

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define CASK_STREAM_MODE _per_thread_
#else
#define CASK_STREAM_MODE _legacy_
#endif

// With relocatable device code a kernel may call functions that were compiled apart, for any number of registers.
#if defined(__CUDACC_RDC__) || defined(__CLANG_RDC__)
#define CASK_RELOCATABLE 1
#define CASK_LINK_MODE rdc_
#else
#define CASK_RELOCATABLE 0
#define CASK_LINK_MODE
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

#define CASK_RELEASE CASK_PASTE(v, CASK_VERSION_MAJOR, _, CASK_VERSION_MINOR, _, CASK_VERSION_PATCH)
#define CASK_BUILD \
  CASK_PASTE(CASK_RELEASE, CASK_STREAM_MODE, CASK_LINK_MODE, CASK_ARCHITECTURES) CASK_VISIBILITY("hidden")
#define CASK_ONE_PER_PROCESS CASK_VISIBILITY("default")

#if defined(__CUDACC__)
#define CASK_DEVICE __device__ __forceinline__
#define CASK_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define CASK_DEVICE inline
#define CASK_HOST_DEVICE inline
#endif

// A constant that both sides may pass by reference.
#if defined(__CUDA_ARCH__)
#define CASK_CONSTANT static __device__ constexpr
#else
#define CASK_CONSTANT inline constexpr
#endif

// Goes after the parameters of a long lambda in a kernel of many threads. With -G and -rdc it would else be compiled
// apart, for more registers than such a kernel has.
#if defined(__CUDA_ARCH__)
#define CASK_INLINE __attribute__((always_inline))
#else
#define CASK_INLINE
#endif

// Goes before a CASK_HOST_DEVICE template that, for some arguments, only the host can run.
#if defined(__NVCC__) && defined(__CUDACC__)
#define CASK_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define CASK_EITHER_SIDE
#endif

#if defined(__CUDA_ARCH__)
#define CASK_UNROLL _Pragma("unroll")
#define CASK_NO_UNROLL _Pragma("unroll 1")
#else
#define CASK_UNROLL
#define CASK_NO_UNROLL
#endif

// Clang cannot unroll a loop of unknown length around shuffles or PTX, and warns if it is asked to.
#if defined(__CUDA_ARCH__) && defined(__NVCC__)
#define CASK_PRAGMA(text) _Pragma(#text)
#define CASK_UNROLL_BY(factor) CASK_PRAGMA(unroll factor)
#else
#define CASK_UNROLL_BY(factor)
#endif
