// Enqueues the bucket sort.
#pragma once

#include <cask/detail/kernels/sort/bucket/finish.cuh>
#include <cask/detail/kernels/sort/bucket/partition.cuh>
#include <cask/detail/kernels/sort/bucket/sample.cuh>
#include <cask/detail/steps/sort_job.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Takes a sorted result from scratch to outputs that the kernels do not write. `Moved` is a value, or its position.
template <class Columns, class Moved>
struct DeliverSorted {
  Columns columns;
  KeysAndValues<typename Columns::Key, Moved> sorted;
  bool delivers_keys;

  CASK_DEVICE void operator()(Index i) const {
    if (delivers_keys) detail::write(columns.out_keys, i, sorted.keys[i]);
    if constexpr (!std::is_same_v<Moved, typename Columns::Value>) {
      detail::write(columns.out_values, i, columns.values[sorted.values[i]]);
    } else if constexpr (Columns::has_values) {
      detail::write(columns.out_values, i, sorted.values[i]);
    }
  }
};

template <class JobColumns>
class BucketSort {
  using Order = typename JobColumns::Order;
  using Key = typename Order::Key;
  using Entry = typename Order::Entry;
  using Tuning = BucketTuning;
  /// Larger values fill sectors by themselves, so they move once, after their positions are sorted.
  static constexpr bool moves_values = sizeof(typename JobColumns::Value) <= 8;
  using Value = std::conditional_t<moves_values, typename JobColumns::Value, unsigned>;
  using Items = KeysAndValues<Key, Value>;
  using Plain = Columns<Order, Value>;
  using SortSample = SortSampleKernel<Order, Value>;
  using Pick = PickSplittersKernel<Order>;
  using First = PartitionKernel<Order, Value, false>;
  using Second = PartitionKernel<Order, Value, true>;
  using Finish = FinishBucketsKernel<Order, Value>;

 public:
  static BucketShape shape(const Steps& steps, int levels) {
    int capacity = Finish::most_items, wave = 1;
    while (Finish::shared_bytes(capacity) > static_cast<std::size_t>(steps.device().shared_bytes_per_block))
      capacity -= Finish::Sort::Window::batch * Finish::threads;
    while (wave <= steps.device().multiprocessors) wave *= 2;
    return {levels,
            capacity,
            capacity * Tuning::mean_percent / 100,
            {First::capacity, Second::capacity},
            wave,
            First::blocks_per_multiprocessor * steps.device().multiprocessors};
  }

  /// `wanted`, or as many items as that many levels can split; 0 on a device that has too little shared memory.
  static Index reach(const Steps& steps, int levels, Index wanted) {
    const Index buckets = levels == 1 ? Tuning::most_buckets : Tuning::most_buckets * Tuning::most_second_buckets / 2;
    return steps.fit<SortSample, First, Second>() ? smaller(wanted, buckets * shape(steps, levels).mean_items) : 0;
  }

  /// The job's count must not change.
  static void enqueue(Steps& steps, const SortJob<JobColumns>& job, const BucketShape& shape) {
    JobColumns columns = job.columns;
    const Index n = job.items.capacity;
    Items spare{}, result{};
    const Value* values = nullptr;
    if constexpr (moves_values) {
      spare = job.spare_buffers(steps);
      result = job.final_buffers(steps);
      values = columns.values;
    } else {
      spare = {steps.take<Key>(n), steps.take<Value>(n)};
      result = {job.final_keys(steps), steps.take<Value>(n)};
      if (job.overwrites_values) columns.values = detail::scratch_copy(steps, columns.values, job.items);
    }
    Plain plain{columns.order, columns.keys, values, result.keys, result.values};
    plain.wants_keys = columns.wants_keys;
    BucketSort(steps, shape, job.items).run(plain, spare, job.in_place());

    const bool delivers_keys =
        columns.wants_keys && !(std::is_same_v<decltype(columns.out_keys), Key*> && columns.k == 0);
    if (delivers_keys || !moves_values || !std::is_same_v<decltype(columns.out_values), Value*> || columns.k != 0) {
      Extent wanted = job.items;
      if (columns.k != 0) wanted.capacity = smaller(n, columns.k);
      detail::for_each(steps, wanted, DeliverSorted<JobColumns, Value>{columns, result, delivers_keys});
    }
  }

 private:
  BucketSort(Steps& steps, const BucketShape& shape, const Extent& count)
      : steps_(steps),
        shape_(shape),
        count_(count),
        n_(static_cast<int>(count.capacity)),
        plan_(steps.take<BucketPlan>(1)) {}

  /// With two levels the first writes the result's arrays, so that one spare copy is enough.
  void run(const Plain& columns, const Items& spare, bool in_place) {
    const Items result{columns.out_keys, columns.out_values}, first_target = shape_.levels == 1 ? spare : result;
    const Division first = shape_.division(0, n_);
    const int first_tiles = shape_.most_first_tiles(n_);
    BucketLevel<Entry> level = take_level(1, first.buckets, first.lists * first.list_items, first_tiles);
    level.groups = plan_ == nullptr ? nullptr : &plan_->whole;
    find_splitters(0, level, columns.keys, nullptr,
                   in_place ? CopyIfSorted<Order, Value>{columns} : plan_copy(columns));
    steps_.launch_in_shifts(
        First{{columns.order, columns.keys, columns.values, first_target.keys, first_target.values},
              plan_,
              level,
              nullptr,
              nullptr},
        {shape_.whole(n_).tiles, First::capacity * in_block_bytes<Plain>, count_.device_bytes == 0});

    if (shape_.levels == 2) {
      // Fewer items may give a group more buckets, but never more than this.
      const int groups = first.buckets, most_buckets = smaller(2 * groups, Tuning::most_second_buckets),
                tiles = shape_.first_second_tile(groups, n_);
      const BucketLevel<Entry> first_level = level;
      level =
          take_level(groups, most_buckets,
                     (shape_.final_buckets(n_) + groups) * Tuning::samples_each + groups * Tuning::most_lists, tiles);
      level.groups = steps_.take<Group>(groups);
      auto* const gathered = steps_.take<GatheredTile>(tiles);
      auto* const runs = steps_.take<Run>(Index{groups} * (first_tiles + 1));
      steps_.launch(CutGroupsKernel<Entry>{shape_, plan_, first_level, level.groups, gathered, runs}, groups);
      find_splitters(1, level, result.keys, runs, {columns});
      const Waves waves = waves_for<Second>(tiles);
      steps_.launch(Second{{columns.order, result.keys, result.values, spare.keys, spare.values},
                           plan_,
                           level,
                           gathered,
                           runs,
                           waves},
                    waves.grid(tiles));
    }

    const Division last = shape_.division(shape_.levels - 1, n_);
    // Fewer items may round up to more buckets.
    const int buckets = count_.device_bytes == 0 ? last.groups * last.buckets : shape_.final_buckets(n_) + last.groups;
    const Waves waves = waves_for<Finish>(buckets);
    steps_.launch(Finish{columns.order, spare, result, columns.wants_keys, plan_, level, shape_.levels - 1,
                         shape_.capacity, shape_.many_buckets, waves},
                  waves.grid(buckets), Finish::shared_bytes(shape_.capacity));
  }

  BucketLevel<Entry> take_level(int groups, int buckets, int samples, int tiles) {
    return {nullptr, steps_.take<Entry>(samples), steps_.take<Entry>(Index{groups} * buckets),
            steps_.take<unsigned short>(Index{buckets / 16 + 1} * 16 * tiles), tiles};
  }

  CopyIfSorted<Order, Value> plan_copy(const Plain& columns) const {
    // Short enough that a block soon makes way for other kernels; if possible, few enough to start beside the lists.
    const int blocks = clamped(n_ >> 17, larger(shape_.wave - Tuning::most_lists, 1),
                               (count_.device_bytes == 0 ? 8 : 2) * shape_.wave);
    const int stretch = divide_up(divide_up(n_, blocks), 8 * SortSample::threads) * 8 * SortSample::threads;
    return {columns, stretch, divide_up(n_, stretch)};
  }

  void find_splitters(int number, const BucketLevel<Entry>& level, const Key* keys, const Run* runs,
                      CopyIfSorted<Order, Value> copy) {
    const Division division = shape_.division(number, n_);
    const BucketSample<Order> sample{copy.columns.order, shape_, count_, number, level};
    const int list_blocks = smaller(division.groups * division.lists, larger(2 * shape_.wave, Tuning::most_lists));
    copy.is_sorted = steps_.take<int>(8 * shape_.wave);
    const bool has_one_list = division.lists == 1 && count_.device_bytes == 0;
    steps_.launch(SortSample{sample, keys, plan_, runs, list_blocks, has_one_list, copy}, list_blocks + copy.stretches);
    if (has_one_list) return;
    steps_.launch(Pick{sample, plan_, copy.is_sorted, copy.stretches},
                  smaller(division.groups * Pick::blocks_each(division), 3 * shape_.wave / 2) + (number == 0 ? 1 : 0));
  }

  /// A block for each unit, unless only the device knows how many there are: idle blocks take time too.
  template <class Kernel>
  [[nodiscard]] Waves waves_for(int units) const {
    const int blocks = Kernel::blocks_per_multiprocessor * steps_.device().multiprocessors;
    return {blocks, count_.device_bytes == 0 ? 1 : smaller(divide_up(units, blocks), Tuning::most_turns)};
  }

  Steps& steps_;
  BucketShape shape_;
  Extent count_;
  int n_;
  BucketPlan* plan_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
