#pragma once

#include <cask/detail/kernels/sort/sample/kernels.cuh>
#include <cask/detail/steps/sort_job.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Enough buckets that each has room for `slack` times their average size, and more if multiprocessors would idle.
inline Sampling plan_sampling(const Steps& steps, Index n, int samples, int bucket_capacity, double slack) {
  int buckets = 2;
  while (buckets * bucket_capacity < slack * static_cast<double>(n)) buckets *= 2;
  while (2 * buckets <= smaller(steps.device().multiprocessors, 128)) buckets *= 2;
  return {samples, smaller(buckets, 256), next_sample_seed()};
}

template <class Job>
void sort_reading_all(Steps& steps, const Job& job) {
  using Kernel = ReadAllKernel<typename Job::Columns>;
  const Sampling sampling =
      plan_sampling(steps, job.items.capacity, Kernel::threads, Kernel::Gather::capacity, read_all_slack);
  steps.launch(Kernel{job.detached(steps).columns, job.items, sampling}, sampling.buckets);
}

/// The two launches of a larger sample sort.
template <class Columns, class Tuning>
struct SplitSort {
  using Tiles = SplitTiles<typename Columns::Entry>;
  using Split = SplitKernel<typename Columns::Order, Tuning::sample_rows, Tuning::tile_rows>;
  using Bucket = BucketKernel<Columns, Tiles::threads, Tuning::bucket_rows>;

  /// `wanted`, or 0 on a device that has too little shared memory.
  static Index reach(const Steps& steps, Index wanted) { return steps.fit<Split, Bucket>() ? wanted : 0; }

  static void enqueue(Steps& steps, const SortJob<Columns>& job, const Tuning& tuning) {
    const Columns columns = job.detached(steps).columns;
    const Index n = job.items.capacity, rows = divide_up<Index>(n, Tiles::most_tiles * Tiles::threads);
    Sampling sampling = plan_sampling(steps, n, tuning.samples, Bucket::Sort::capacity, tuning.slack);
    sampling.replay_seed = steps.replay_seed();
    const Tiles tiles{steps.take<typename Columns::Entry>(n),
                      steps.take<unsigned>((Tiles::most_buckets + 1) * Index{Tiles::most_tiles}),
                      static_cast<int>(rows) * Tiles::threads};
    steps.launch(Split{columns.order, columns.keys, job.items, sampling, tiles}, divide_up<Index>(n, tiles.tile_items));
    steps.launch(Bucket{columns, job.items, tiles, sampling.replay_seed}, sampling.buckets);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
