// All PTX and every branch on the architecture. Each has a twin in plain CUDA C++, for older GPUs and the simulator.
#pragma once

#include <cuda_runtime.h>
#include <cask/detail/abi/control.hpp>

#include <cask/detail/base/traits.hpp>

#if defined(__CUDA_ARCH__)
#define CASK_ARCH __CUDA_ARCH__
#else
#define CASK_ARCH 0
#endif

namespace cask::detail {

#if defined(__CUDACC__)
extern __shared__ __align__(256) unsigned char shared_memory[];
#endif

inline namespace CASK_BUILD {

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffffU;

CASK_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
CASK_DEVICE int lane_index() { return static_cast<int>(threadIdx.x % warp_size); }
CASK_DEVICE int warp_index() { return static_cast<int>(threadIdx.x / warp_size); }

/// As many of the `wanted` blocks as a multiprocessor has threads for, on any GPU that this code may be assembled for.
CASK_HOST_DEVICE constexpr int resident_blocks(int threads, int wanted) {
  return smaller(wanted, (CASK_ARCH >= 800 ? 1536 : 1024) / threads);
}

/// The threads of a block that runs the caller's code. A function that is linked in may use 255 registers.
constexpr int with_callers_code(int wanted_threads) {
  return CASK_RELOCATABLE ? smaller(wanted_threads, 256) : wanted_threads;
}

CASK_DEVICE void* block_shared_memory() {
#if defined(__CUDACC__)
  return shared_memory;
#else
  return dynamic_shared_memory();  // the simulator's
#endif
}

/// One `T` in each block's shared memory, for code that is given none.
template <class T>
CASK_DEVICE T& static_shared() {
#if defined(__CUDACC__)
  __shared__ __align__(16) unsigned char bytes[sizeof(T) + (alignof(T) > 16 ? alignof(T) : 0)];
  return *reinterpret_cast<T*>(bytes +
                               (alignof(T) > 16 ? (0 - reinterpret_cast<std::uintptr_t>(bytes)) % alignof(T) : 0));
#else
  static const char key = 0;
  return *static_cast<T*>(static_shared_memory(&key, sizeof(T)));
#endif
}

/// Must come before any access to global memory, in a kernel that may start while the one before it drains.
CASK_DEVICE void await_previous_kernel() {
#if CASK_ARCH >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");

#endif
}

CASK_DEVICE Word load_relaxed(Word* address) {
#if CASK_ARCH >= 700
  Word word;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(__cvta_generic_to_global(address)) : "memory");
  return word;
#else
  return atomicOr(address, Word{0});
#endif
}

/// Two neighbours in one request. Each word is read whole, but they need not be of one moment.
CASK_DEVICE void load_relaxed_pair(Word* address, Word* words) {
#if CASK_ARCH >= 700
  asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
               : "=l"(words[0]), "=l"(words[1])
               : "l"(__cvta_generic_to_global(address))
               : "memory");
#else
  words[0] = load_relaxed(address);
  words[1] = load_relaxed(address + 1);
#endif
}

CASK_DEVICE void store_relaxed(Word* address, Word word) {
#if CASK_ARCH >= 700
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(address)), "l"(word) : "memory");
#else
  atomicExch(address, word);
#endif
}

CASK_DEVICE void store_relaxed_pair(Word* address, Word first, Word second) {
#if CASK_ARCH >= 700
  asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(__cvta_generic_to_global(address)), "l"(first),
               "l"(second)
               : "memory");
#else
  store_relaxed(address, first);
  store_relaxed(address + 1, second);
#endif
}

/// Whoever reads this with load_acquire sees all that was written before it.
CASK_DEVICE void store_release(unsigned* address, unsigned value) {
#if CASK_ARCH >= 700
  asm volatile("st.release.gpu.u32 [%0], %1;" ::"l"(address), "r"(value) : "memory");
#else
  __threadfence();
  atomicExch(address, value);
#endif
}

CASK_DEVICE unsigned load_acquire(unsigned* address) {
  unsigned value = 0;
#if CASK_ARCH >= 700
  asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
#else
  value = atomicOr(address, 0U);
  __threadfence();
#endif
  return value;
}

/// Counts one of `expected` arrivals. The last gets true, sees all that the others wrote, and leaves the counter 0.
CASK_DEVICE bool arrive(unsigned* counter, unsigned expected) {
  unsigned earlier = 0;
#if CASK_ARCH >= 700
  asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;" : "=r"(earlier) : "l"(counter), "r"(expected - 1) : "memory");
#else
  __threadfence();
  earlier = atomicInc(counter, expected - 1);
  __threadfence();
#endif
  return earlier == expected - 1;
}

/// Called in each round of a loop that waits for another block.
CASK_DEVICE void back_off() {
#if CASK_ARCH >= 700 || !defined(__CUDACC__)
  __nanosleep(20);
#endif
}

/// Asks for the whole 16-byte pieces of a range to be brought into the L2 cache.
CASK_DEVICE void prefetch([[maybe_unused]] const void* start, [[maybe_unused]] unsigned bytes) {
#if CASK_ARCH >= 900
  const auto first = (reinterpret_cast<std::uintptr_t>(start) + 15) & ~std::uintptr_t{15};
  const int whole = static_cast<int>(bytes - (first - reinterpret_cast<std::uintptr_t>(start))) & ~15;
  if (whole > 0) asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first), "r"(whole));
#endif
}

/// The same for the sector at one address.
CASK_DEVICE void prefetch([[maybe_unused]] const void* address) {
#if CASK_ARCH > 0
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
#endif
}

/// Bytes that are copied as one, and past the L1 cache.
struct alignas(16) Sixteen {
  unsigned words[4];
};

/// Whether copy_to_shared needs no register for a `T`, on the GPUs that can do that.
template <class T>
constexpr bool copies_directly = sizeof(T) == alignof(T) && (sizeof(T) == 4 || sizeof(T) == 8);

/// Starts to copy one item from device memory to shared memory. The thread must then call await_copies().
template <class T>
CASK_DEVICE void copy_to_shared(T* to, const T* from) {
#if CASK_ARCH >= 800
  if constexpr (std::is_same_v<T, Sixteen>) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(static_cast<unsigned>(__cvta_generic_to_shared(to))),
                 "l"(__cvta_generic_to_global(from)));
  } else if constexpr (copies_directly<T>) {
    const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(__cvta_generic_to_global(from)),
                 "n"(sizeof(T)));
  } else {
    *to = *from;
  }
#else
  *to = *from;
#endif
}

CASK_DEVICE void await_copies() {
#if CASK_ARCH >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// A place in the block's shared memory, as a number. Unlike a pointer, the compiler does not take it apart, only to
/// add the parts up again at each use.
CASK_DEVICE unsigned shared_address(const void* pointer) {
#if CASK_ARCH > 0
  auto address = static_cast<unsigned>(__cvta_generic_to_shared(pointer));
  asm volatile("" : "+r"(address));
  return address;
#else
  return static_cast<unsigned>(static_cast<const char*>(pointer) - static_cast<const char*>(block_shared_memory()));
#endif
}

/// Item `index` of the array at a shared_address().
template <class T>
CASK_DEVICE T& in_shared(unsigned address, unsigned index = 0) {
  address += index * unsigned{sizeof(T)};
#if CASK_ARCH > 0
  return *static_cast<T*>(__cvta_shared_to_generic(address));
#else
  return *reinterpret_cast<T*>(static_cast<char*>(block_shared_memory()) + address);
#endif
}

/// The low half of `low`, below half number `half` of `high`.
CASK_DEVICE unsigned join_halves(unsigned low, unsigned high, unsigned half) {
#if CASK_ARCH > 0
  unsigned both;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(both) : "r"(low), "r"(high), "r"(0x5410 + 0x2200 * half));
  return both;
#else
  return (low & 0xffffU) | high >> (16 * half) << 16;
#endif
}

/// Must come between a thread's writes to shared memory and the barrier before store_in_bulk().
CASK_DEVICE void release_to_bulk_stores() {
#if CASK_ARCH >= 900
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

/// The whole block starts to copy from shared memory to device memory. It must then call await_bulk_stores().
template <int Threads>
CASK_DEVICE void store_in_bulk(Sixteen* to, const Sixteen* from, int count) {
#if CASK_ARCH >= 900
  if (thread_index() != 0 || count <= 0) return;
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;" ::"l"(
                   __cvta_generic_to_global(to)),
               "r"(static_cast<unsigned>(__cvta_generic_to_shared(from))), "r"(count * 16)
               : "memory");
#else
  for (int i = thread_index(); i < count; i += Threads) to[i] = from[i];
#endif
}

/// After this and a barrier, the shared memory may be written again.
CASK_DEVICE void await_bulk_stores() {
#if CASK_ARCH >= 900
  if (thread_index() == 0) asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
#endif
}

/// Byte `index` of a word, counted from the lowest.
CASK_DEVICE unsigned byte_of(std::uint32_t word, int index) {
#if CASK_ARCH > 0
  unsigned byte;
  asm("prmt.b32 %0, %1, 0, %2;" : "=r"(byte) : "r"(word), "r"(0x4440 + index));
  return byte;
#else
  return word >> (8 * index) & 0xffU;
#endif
}

CASK_DEVICE unsigned byte_of(std::uint64_t word, int index) {
  return byte_of(static_cast<std::uint32_t>(index < 4 ? word : word >> 32), index & 3);
}

/// Whether memory that a kernel has touched is worth a place in the caches.
enum class Reuse : unsigned char { likely, none };

/// Loads 4, 8 or 16 aligned bytes with one instruction.
template <int Bytes, Reuse Hint>
CASK_DEVICE void load_words(const void* address, unsigned* words) {
#if CASK_ARCH > 0
  using Vector = std::conditional_t<Bytes == 16, uint4, std::conditional_t<Bytes == 8, uint2, unsigned>>;
  if constexpr (Hint == Reuse::likely) {
    const Vector vector = *static_cast<const Vector*>(address);
    ::memcpy(words, &vector, Bytes);
  } else if constexpr (Bytes == 16) {
    asm volatile("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "l"(address));
  } else if constexpr (Bytes == 8) {
    asm volatile("ld.global.cs.v2.u32 {%0, %1}, [%2];" : "=r"(words[0]), "=r"(words[1]) : "l"(address));
  } else {
    asm volatile("ld.global.cs.u32 %0, [%1];" : "=r"(words[0]) : "l"(address));
  }
#else
  struct alignas(Bytes) Vector {  // so that the sanitizer sees a misaligned access
    unsigned char bytes[Bytes];
  };
  ::memcpy(words, static_cast<const Vector*>(address)->bytes, Bytes);
#endif
}

template <int Bytes, Reuse Hint>
CASK_DEVICE void store_words(void* address, const unsigned* words) {
#if CASK_ARCH > 0
  using Vector = std::conditional_t<Bytes == 16, uint4, std::conditional_t<Bytes == 8, uint2, unsigned>>;
  if constexpr (Hint == Reuse::likely) {
    *static_cast<Vector*>(address) = detail::from_bytes<Vector>(words);
  } else if constexpr (Bytes == 16) {
    asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(words[0]), "r"(words[1]),
                 "r"(words[2]), "r"(words[3])
                 : "memory");
  } else if constexpr (Bytes == 8) {
    asm volatile("st.global.cs.v2.u32 [%0], {%1, %2};" ::"l"(address), "r"(words[0]), "r"(words[1]) : "memory");
  } else {
    asm volatile("st.global.cs.u32 [%0], %1;" ::"l"(address), "r"(words[0]) : "memory");
  }
#else
  struct alignas(Bytes) Vector {
    unsigned char bytes[Bytes];
  };
  ::memcpy(static_cast<Vector*>(address)->bytes, words, Bytes);
#endif
}

/// Loads 1, 2, 4 or 8 aligned bytes.
CASK_DEVICE Word load_sized(const void* address, int bytes) {
  Word bits = 0;
#if CASK_ARCH > 0
  asm volatile(
      "{ .reg .pred p1, p2, p4, p8;"
      "setp.eq.s32 p1, %2, 1; setp.eq.s32 p2, %2, 2; setp.eq.s32 p4, %2, 4; setp.eq.s32 p8, %2, 8;"
      "@p1 ld.u8 %0, [%1]; @p2 ld.u16 %0, [%1]; @p4 ld.u32 %0, [%1]; @p8 ld.u64 %0, [%1]; }"
      : "+l"(bits)
      : "l"(address), "r"(bytes));
#else
  ::memcpy(&bits, address, bytes);
#endif
  return bits;
}

/// Hides a value's origin from the compiler, which then cannot keep what it derived from it in registers.
CASK_DEVICE void forget_origin([[maybe_unused]] unsigned& word) {
#if CASK_ARCH > 0
  asm volatile("" : "+r"(word));
#endif
}

CASK_DEVICE void forget_origin([[maybe_unused]] Word& word) {
#if CASK_ARCH > 0
  asm volatile("" : "+l"(word));
#endif
}

/// Tells the compiler that a pointer which it has lost track of is to device memory.
template <class T>
CASK_DEVICE T* in_device_memory(T* pointer) {
#if CASK_ARCH > 0
  if constexpr (!std::is_integral_v<T>) {  // on a pointer to a struct, the faster form below can crash nvcc 13.0
    return static_cast<T*>(__cvta_global_to_generic(__cvta_generic_to_global(pointer)));
  } else {
    const bool is_global = __isGlobal(pointer) != 0;  // named, or clang takes the call for a side effect
    __builtin_assume(is_global);
    return pointer;
  }
#else
  return pointer;
#endif
}

/// A number that nobody can foresee.
CASK_DEVICE unsigned noise() {
#if CASK_ARCH > 0
  return static_cast<unsigned>(clock());
#else
  return blockIdx.x;
#endif
}

/// Rounded by itself, and never fused with an addition.
CASK_DEVICE double rounded_product(double a, double b) {
#if CASK_ARCH > 0
  return __dmul_rn(a, b);
#else
  return a * b;
#endif
}

CASK_DEVICE float rounded_product(float a, float b) {
#if CASK_ARCH > 0
  return __fmul_rn(a, b);
#else
  return a * b;
#endif
}

/// Rounded down, and held to the range of an int. A NaN gives 0 or the lowest int.
template <class Real>
CASK_DEVICE int floor_to_int(Real x) {
#if CASK_ARCH > 0
  if constexpr (std::is_same_v<Real, float>) {
    return __float2int_rd(x);
  } else {
    return __double2int_rd(x);
  }
#else
  if (!(x > -0x1p31 && x < 0x1p31)) return x > 0 ? highest_number<int> : lowest_number<int>;
  return static_cast<int>(x) - (static_cast<Real>(static_cast<int>(x)) > x ? 1 : 0);
#endif
}

/// To within a few units in the last place.
CASK_DEVICE float divide_roughly(float a, float b) {
#if CASK_ARCH > 0
  return __fdividef(a, b);
#else
  return a / b;
#endif
}

/// Likewise. It is 1 at 0, and 0 where the result would be denormal.
CASK_DEVICE float power_of_two(float exponent) {
#if CASK_ARCH > 0
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
  return power;
#else
  return exponent < -126 ? 0 : exp2f(exponent);
#endif
}

/// A word whose top bit tells whether `a * b + c` is below 0. `c` is not -0. A GPU's NaNs have no sign.
CASK_DEVICE unsigned sign_of_multiply_add(float a, float b, float c) {
#if CASK_ARCH > 0
  float sum;
  asm("fma.rn.f32 %0, %1, %2, %3;" : "=f"(sum) : "f"(a), "f"(b), "f"(c));
  return __float_as_uint(sum);
#else
  return a * b + c < 0 ? 1U << 31 : 0;
#endif
}

/// Shifts `bits` up by one, and gives them the top bit of `word` as their lowest.
CASK_DEVICE unsigned shift_in_top_bit(unsigned bits, unsigned word) {
#if CASK_ARCH > 0
  return __funnelshift_l(word, bits, 1);
#else
  return bits << 1 | word >> 31;
#endif
}

CASK_DEVICE std::uint32_t warp_least(std::uint32_t value) {
#if CASK_ARCH >= 800
  return __reduce_min_sync(all_lanes, value);
#else
  for (int distance = 1; distance < warp_size; distance *= 2)
    value = smaller(value, __shfl_xor_sync(all_lanes, value, distance));
  return value;
#endif
}

CASK_DEVICE std::uint64_t warp_least(std::uint64_t value) {
  const auto high = static_cast<std::uint32_t>(value >> 32), least_high = warp_least(high);
  return std::uint64_t{least_high} << 32 | warp_least(high == least_high ? static_cast<std::uint32_t>(value) : ~0U);
}

CASK_DEVICE unsigned warp_add(unsigned value) {
#if CASK_ARCH >= 800
  return __reduce_add_sync(all_lanes, value);
#else
  for (int distance = 1; distance < warp_size; distance *= 2) value += __shfl_xor_sync(all_lanes, value, distance);
  return value;
#endif
}

/// Adds the 32-bit number of the lane `distance` below, if there is one.
template <class T>
CASK_DEVICE T add_from_below(T value, int distance, [[maybe_unused]] int lane) {
  auto bits = from_bytes<unsigned>(&value);
#if CASK_ARCH > 0
  if constexpr (std::is_integral_v<T>) {
    asm volatile("{ .reg .u32 r; .reg .pred p; shfl.sync.up.b32 r|p, %0, %1, 0, -1; @p add.u32 %0, r, %0; }"
                 : "+r"(bits)
                 : "r"(distance));
  } else {
    asm volatile("{ .reg .f32 r; .reg .pred p; shfl.sync.up.b32 r|p, %0, %1, 0, -1; @p add.f32 %0, r, %0; }"
                 : "+r"(bits)
                 : "r"(distance));
  }
  return detail::from_bytes<T>(&bits);
#else
  const unsigned below = __shfl_up_sync(all_lanes, bits, distance);
  if (lane < distance) return value;
  return std::is_integral_v<T> ? static_cast<T>(below + bits) : detail::from_bytes<T>(&below) + value;
#endif
}

// With --use_fast_math or -ftz, C++'s comparisons and conversions take denormal floats for 0. These never do.

CASK_DEVICE bool are_equal(float a, float b) {
#if CASK_ARCH > 0
  unsigned equal;
  asm("{ .reg .pred p; setp.eq.f32 p, %1, %2; selp.u32 %0, 1, 0, p; }" : "=r"(equal) : "f"(a), "f"(b));
  return equal != 0;
#else
  return a == b;
#endif
}

CASK_DEVICE bool is_at_most(double a, double b) { return a <= b; }

CASK_DEVICE bool is_at_most(float a, float b) {
#if CASK_ARCH > 0
  unsigned at_most;
  asm("{ .reg .pred p; setp.le.f32 p, %1, %2; selp.u32 %0, 1, 0, p; }" : "=r"(at_most) : "f"(a), "f"(b));
  return at_most != 0;
#else
  return a <= b;
#endif
}

CASK_DEVICE double resize_float(float narrow) {
#if CASK_ARCH > 0
  double wide;
  asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(narrow));
  return wide;
#else
  return narrow;
#endif
}

CASK_DEVICE float resize_float(double wide) {
#if CASK_ARCH > 0
  float narrow;
  asm("cvt.rn.f32.f64 %0, %1;" : "=f"(narrow) : "d"(wide));
  return narrow;
#else
  return static_cast<float>(wide);
#endif
}

/// The smaller of two floats, and NaN only if both are. Unlike `<`, it keeps denormals apart under -ftz too.
CASK_DEVICE float least_number(float a, float b) {
#if CASK_ARCH > 0
  float result;
  asm("min.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  return result;
#else
  return b < a || a != a ? b : a;
#endif
}

/// The smaller or the larger of two floats, and NaN if either is.
template <bool Larger>
CASK_DEVICE float extreme_or_nan(float a, float b) {
#if CASK_ARCH >= 800
  float result;
  if constexpr (Larger) {
    asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  } else {
    asm("min.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  }
  return result;
#else
  const auto negated = [](float x) {
    const unsigned bits = from_bytes<unsigned>(&x) ^ 0x80000000U;
    return from_bytes<float>(&bits);
  };
  if (a != a || b != b) return a != a ? a : b;
  return Larger ? negated(least_number(negated(a), negated(b))) : least_number(a, b);
#endif
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
