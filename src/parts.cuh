// How a source defines the entries of its calls. Calls that share kernels share a source, since nvcc gives each object
// its own copy of a kernel; and a program links whole objects, so other calls are better kept apart.
//
// A source with many kernels is compiled in parts, which build side by side: once for each list of types in its
// "// Parts:" lines, which it sees as CASK_PART. It defines `route(call, request)`, which picks the part for a request.
#pragma once

#include "erased.cuh"

namespace cask::detail {
inline namespace CASK_BUILD {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

template <class T>
struct Tag {
  using type = T;
};

template <class Body>
cudaError_t by_width(int bytes, Body body) {
  return bytes == 1   ? body(Tag<u8>{})
         : bytes == 2 ? body(Tag<u16>{})
         : bytes == 4 ? body(Tag<u32>{})
                      : body(Tag<u64>{});
}

/// Integers count as unsigned.
template <class Body>
cudaError_t by_type(ItemType type, Body body) {
  if (!type.is_float()) return by_width(type.bytes, body);
  if (type.kind == ItemType::brain_float) return body(Tag<__nv_bfloat16>{});
  return type.bytes == 2 ? body(Tag<__half>{}) : type.bytes == 4 ? body(Tag<float>{}) : body(Tag<double>{});
}

inline bool has_gaps(const Request& request) {
  const auto* const segments = request.find<AnySegments>();
  return segments != nullptr && (segments->form == AnySegments::ranges || segments->form == AnySegments::strided_rows);
}

/// The handler of `Call` in one part. Only that part's object defines it.
template <class Call, class... Part>
cudaError_t run_part(const Request& request);

template <class... Values, int... Places>
cudaError_t unpack(cudaError_t (*handler)(const Options&, Values...), const Request& request,
                   std::integer_sequence<int, Places...>) {
  return handler(request.options, std::get<std::decay_t<Values>>(request.values[Places])...);
}

/// The form of `Call` that a handler serves.
template <class Call, class First, class... Others>
std::conditional_t<std::is_same_v<First, const AnyMatrix&>, declare::OfMatrix<Call>, Call> served_by(
    cudaError_t (*)(const Options&, First, Others...));

}  // namespace CASK_BUILD
}  // namespace cask::detail

#define CASK_SERVED(Name) decltype(served_by<declare::Name>(handle_##Name))

#define CASK_UNPACK(Name, request) \
  unpack(handle_##Name, request, std::make_integer_sequence<int, declare::Name::schema.size>{})

#define CASK_DEFINE(result, ...)                    \
  template <>                                       \
  cudaError_t __VA_ARGS__(const Request& request) { \
    return result;                                  \
  }

// With parts, the first holds the entries.
#if !defined(CASK_PART)
#define CASK_ENTRY(Name) CASK_DEFINE(CASK_UNPACK(Name, request), run_compiled<CASK_SERVED(Name)>)
#elif CASK_PART_NUMBER != 0
#define CASK_ENTRY(Name) CASK_DEFINE(CASK_UNPACK(Name, request), run_part<CASK_SERVED(Name), CASK_PART>)
#else
#define CASK_ENTRY(Name)                                                          \
  CASK_DEFINE(CASK_UNPACK(Name, request), run_part<CASK_SERVED(Name), CASK_PART>) \
  CASK_DEFINE(route(CASK_SERVED(Name){}, request), run_compiled<CASK_SERVED(Name)>)
#endif

/// Starts the handler of a call, in namespace cask::detail. It gets `options`, and its schema's values in their order.
#define CASK_HANDLER(Name, ...)                                          \
  static cudaError_t handle_##Name(const Options& options, __VA_ARGS__); \
  CASK_ENTRY(Name)                                                       \
  static cudaError_t handle_##Name(const Options& options, __VA_ARGS__)
