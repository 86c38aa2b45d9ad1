// No public call stops short of its launch, so this one figure needs cask's insides.
#include <cask/reduce.cuh>

#include "machine.hpp"

namespace bench {

double cask_overhead_ns(const float* in, float* out, Index n, cudaStream_t stream) {
  const Work all_but_the_launch = [&] {
    cask::detail::Invocation call("Sum", stream);
    call.reads("in", in, call.count("n", {n}).capacity);
    call.writes("out", out, 1);
    call.begin({sizeof(cask::detail::Control), 1024});
    must(call.finish());
  };
  return 1000 * time_in_turns({all_but_the_launch}, 21, 300, stream)[0];
}

}  // namespace bench
