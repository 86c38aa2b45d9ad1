#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>

#include "peers.cuh"

namespace bench {
namespace {

template <class T>
BENCH_PEER(Sum, cub::DeviceReduce::Sum(temp, bytes, p.items.in<T>(), p.first_out.out<T>(), n, p.stream));
template <class T>
BENCH_PEER(Max, cub::DeviceReduce::Max(temp, bytes, p.items.in<T>(), p.first_out.out<T>(), n, p.stream));
BENCH_PEER(Bincount, cub::DeviceHistogram::HistogramEven(temp, bytes, p.items.in<int>(), p.first_out.out<int>(),
                                                         p.parameter + 1, 0, p.parameter, n, p.stream));

}  // namespace

void add_reduce_peers(Table& table) {
  add_cub<Sum<float>>(table, "Sum f32");
  add_cub<Sum<double>>(table, "Sum f64");
  add_cub<Max<float>>(table, "Max f32");
  add_cub<Max<double>>(table, "Max f64");
  add_cub<Bincount>(table, "Bincount");
}

}  // namespace bench
