#include <cask/reduce.cuh>

#include "../timing.hpp"
#include "calls.hpp"

namespace bench {

void add_cask_reductions(Table& table) {
  BENCH_CALL("Sum f32", Sum, p.items.in<float>(), p.first_out.out<float>(), p.n);
  BENCH_CALL("Sum u32", Sum, p.items.in<u32>(), p.first_out.out<u32>(), p.n);
  BENCH_CALL("Sum f64", Sum, p.items.in<double>(), p.first_out.out<double>(), p.n);
  BENCH_CALL("Max f32", Max, p.items.in<float>(), p.first_out.out<float>(), p.n);
  BENCH_CALL("Max f64", Max, p.items.in<double>(), p.first_out.out<double>(), p.n);
}

double cask_overhead_ns(const Problem& p) {
  const Work all_but_the_launch = [&] {
    cask::detail::Invocation call("Sum", p.stream);
    call.reads("in", p.items.in<float>(), call.count("n", p.n).capacity);
    call.single("out", p.first_out.out<float>());
    call.begin({sizeof(cask::detail::Control), 1024});
    must(call.finish());
  };
  return 1000 * burst_us({all_but_the_launch}, p.stream)[0];
}

}  // namespace bench
