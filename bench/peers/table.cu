#include "peers.cuh"

void BENCH_ENTRY(bench::Table* table) {
  bench::add_reduce_peers(*table);
  bench::add_scan_peers(*table);
  bench::add_select_peers(*table);
  bench::add_sort_peers(*table);
  bench::add_segment_peers(*table);
  bench::add_block_peers(*table);
  bench::add_other_peers(*table);
}
