// Finds the part of the library that serves a request: one for its very types if there is one, else one for erased
// arrays.
#include "parts.cuh"

namespace cask::detail {
inline namespace CASK_BUILD {
namespace {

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

cudaError_t route_sum(const Request& r) {
  const ItemType in = r.in.type, out = r.out.type, keys = r.second.type;
  const bool by_key = r.operation == Operation::inclusive_sum_by_key || r.operation == Operation::exclusive_sum_by_key;
  const bool plain = r.segments.form != AnySegments::ranges && (!by_key || (keys.bytes == 4 && !keys.is_float())) &&
                     (in.is_float() ? in == out : in.bytes == out.bytes);
  return by_type(in, [&](auto tag) {
    using T = typename decltype(tag)::type;
    if constexpr (!std::is_integral_v<T> || sizeof(T) >= 4) {
      if (plain) return run_sum<T*>(r);
    }
    if (in.is_float()) return in.bytes == 8 || out.bytes == 8 ? run_sum<Erased<double>>(r) : run_sum<Erased<float>>(r);
    return out.bytes == 8 ? run_sum<Erased<u64>>(r) : run_sum<Erased<u32>>(r);
  });
}

cudaError_t route_extreme(const Request& r) {
  const ItemType type = r.in.type;
  if (r.segments.form != AnySegments::ranges) {
    if (type == ItemType{ItemType::signed_integer, 4}) return run_extreme<int*>(r);
    if (type == ItemType{ItemType::ieee_float, 4}) return run_extreme<float*>(r);
    if (type == ItemType{ItemType::ieee_float, 2}) return run_extreme<__half*>(r);
    if (type.kind == ItemType::brain_float) return run_extreme<__nv_bfloat16*>(r);
  }
  if (type.is_float()) return run_extreme<Erased<double>>(r);
  return type.kind == ItemType::signed_integer ? run_extreme<Erased<Index>>(r) : run_extreme<Erased<u64>>(r);
}

cudaError_t route_select(const Request& r) {
  const auto run = [&](auto tag) { return run_select<typename decltype(tag)::type>(r); };
  if (r.operation == Operation::nonzero) return by_width(larger<int>(r.second_out.type.bytes, 4), run);
  return r.operation == Operation::flagged_select ? by_width(r.in.type.bytes, run) : by_type(r.in.type, run);
}

cudaError_t route_sort(const Request& r) {
  if (r.operation == Operation::counting_sort)
    return r.out.type.bytes == 8 ? run_sort<u32, u64>(r) : run_sort<u32, u32>(r);
  return by_type(r.in.type, [&](auto tag) {
    using Key = std::conditional_t<is_short_float<typename decltype(tag)::type>, __half, typename decltype(tag)::type>;
    if (r.operation == Operation::sort) return run_sort<Key, None>(r);
    return r.second_out.type.bytes == 8 ? run_sort<Key, u64>(r) : run_sort<Key, u32>(r);
  });
}

cudaError_t route(const Request& request) {
  if (request.operation < Operation::min) return route_sum(request);
  if (request.operation < Operation::flagged_select) return route_extreme(request);
  if (request.operation < Operation::sort) return route_select(request);
  return request.operation < Operation::bincount ? route_sort(request) : run_histogram(request);
}

}  // namespace
}  // namespace CASK_BUILD

cudaError_t v1::run_compiled(const Request& request) { return route(request); }

}  // namespace cask::detail
