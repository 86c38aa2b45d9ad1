// Searches, merges and set operations.
// Parts: u32 | u64 | u16 | u8
#include <cask/merge.cuh>
#include <cask/search.cuh>

#include "sort_keys.cuh"

namespace cask::detail {

template <class Call>
static cudaError_t route(Call, const Request& request) {
  return by_width(request.array(0).type.bytes,
                  [&](auto tag) { return run_part<Call, typename decltype(tag)::type>(request); });
}

/// Calls `body(first, second, out)` with pointers to the keys' own type.
template <class Body>
static cudaError_t with_two(const AnyArray& first, const AnyArray& second, const AnyArray& out, Body body) {
  return by_key_part(first.type, [&](auto tag) {
    using Key = typename decltype(tag)::type;
    if constexpr (sizeof(Key) == sizeof(CASK_PART)) {
      return with_keys<Key>(first, out, [&](auto from, auto to) { return body(from, as<decltype(from)>(second), to); });
    } else {
      return cudaErrorInvalidValue;  // another part's
    }
  });
}

#define CASK_SEARCH(Name)                                                                                        \
  CASK_HANDLER(Name, AnyArray sorted, Count n, AnyArray needles, AnyArray out, Count num_needles, Order order) { \
    return with_two(sorted, needles, {}, [&](auto table, auto wanted, auto) {                                    \
      return Name(table, n, wanted, as<Erased<Index>>(out), num_needles, order, options);                        \
    });                                                                                                          \
  }

CASK_SEARCH(LowerBound)
CASK_SEARCH(UpperBound)
CASK_SEARCH(Contains)

CASK_HANDLER(Merge, AnyArray a, Count n_a, AnyArray b, Count n_b, AnyArray out, Order order) {
  return with_two(a, b, out,
                  [&](auto first, auto second, auto to) { return Merge(first, n_a, second, n_b, to, order, options); });
}

CASK_HANDLER(MergePairs, AnyArray keys_a, AnyArray values_a, Count n_a, AnyArray keys_b, AnyArray values_b, Count n_b,
             AnyArray out_keys, AnyArray out_values, Order order) {
  using Values = Erased<Word>;
  return with_two(keys_a, keys_b, out_keys, [&](auto first, auto second, auto to) {
    return MergePairs(first, as<Values>(values_a), n_a, second, as<Values>(values_b), n_b, to, as<Values>(out_values),
                      order, options);
  });
}

#define CASK_SET_OPERATION(Name)                                                                                    \
  CASK_HANDLER(Name, AnyArray a, Count n_a, AnyArray b, Count n_b, AnyArray out, AnyArray out_count, Order order) { \
    return with_two(a, b, out, [&](auto first, auto second, auto to) {                                              \
      return Name(first, n_a, second, n_b, to, as<Erased<Index>>(out_count), order, options);                       \
    });                                                                                                             \
  }

CASK_SET_OPERATION(SetUnion)
CASK_SET_OPERATION(SetIntersection)
CASK_SET_OPERATION(SetDifference)

}  // namespace cask::detail
