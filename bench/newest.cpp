// The entry of the library in which rows/ is built again with the newest CUB.
#include "grid.hpp"

void add_newest_peers(bench::Grid* grid) {
  for (const auto& [key, peers] : bench::registered_grid().peers) {
    for (bench::Peer peer : peers) {
      // This library has a CUDA runtime of its own, in which an error that stayed pending would fail every later peer.
      peer.function = [run = peer.function](void* temp, std::size_t& bytes, const bench::Problem& problem) {
        const cudaError_t status = run(temp, bytes, problem);
        if (status != cudaSuccess) cudaGetLastError();
        return status;
      };
      grid->peers[key].push_back(peer);
    }
  }
}
