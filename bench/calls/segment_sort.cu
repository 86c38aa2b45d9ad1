#include <cask/segment.cuh>

#include "calls.hpp"

namespace bench {

void add_cask_segment_sorts(Table& table) {
  BENCH_CALL("SegmentSort", SegmentSort, p.items.in<u32>(), p.first_out.out<u32>(), p.n, p.offsets.in<int>(),
             p.segments);
  BENCH_CALL("SegmentSortPairs", SegmentSortPairs, p.items.in<u32>(), p.first_out.out<u32>(), p.second.in<u32>(),
             p.second_out.out<u32>(), p.n, p.offsets.in<int>(), p.segments);
}

}  // namespace bench
