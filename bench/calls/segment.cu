#include <cask/segment.cuh>

#include "calls.hpp"

namespace bench {

void add_cask_segments(Table& table) {
  BENCH_CALL("SegmentSum", SegmentSum, p.items.in<float>(), p.first_out.out<float>(), p.offsets.in<int>(), p.segments);
  BENCH_CALL("SegmentSum, Rows", SegmentSum, p.items.in<float>(), p.first_out.out<float>(), cask::Rows(p.parameter),
             p.segments);
  BENCH_CALL("SegmentInclusiveSum", SegmentInclusiveSum, p.items.in<float>(), p.first_out.out<float>(),
             p.offsets.in<int>(), p.segments);
  BENCH_CALL("SegmentInclusiveSum, Rows", SegmentInclusiveSum, p.items.in<float>(), p.first_out.out<float>(),
             cask::Rows(p.parameter), p.segments);
}

}  // namespace bench
