// Starts some ranks on this machine, as mpirun or torchrun would.
#pragma once

#include <cuda_runtime.h>
#include <nccl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <thread>
#include <vector>

/// Runs `body(comm, rank)` on each rank, and returns the first result that is not 0. Call it before any CUDA call.
/// Ranks share GPUs if there are too few, which NCCL allows once each claims to be on a host of its own.
inline int run_ranks(int ranks, const std::function<int(ncclComm_t, int)>& body) {
  struct Meeting {
    ncclUniqueId id;
    std::atomic<bool> is_set;
  };
  auto* const meeting =
      static_cast<Meeting*>(mmap(nullptr, sizeof(Meeting), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  const auto run_rank = [&](int rank) {
    if (rank == 0 && ncclGetUniqueId(&meeting->id) != ncclSuccess) return 1;
    if (rank == 0) meeting->is_set = true;
    while (!meeting->is_set) std::this_thread::yield();
    ncclComm_t comm = nullptr;
    if (ncclCommInitRank(&comm, ranks, meeting->id, rank) != ncclSuccess) return 1;
    const int result = body(comm, rank);
    if (result == 0) ncclCommDestroy(comm);
    return result;
  };
  std::atomic<int> failure{0};

#if defined(CASK_SIMULATOR)
  std::vector<std::thread> threads;
  threads.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) threads.emplace_back([&, rank] { failure |= run_rank(rank); });
  for (std::thread& thread : threads) thread.join();
#else
  std::vector<pid_t> children;
  for (int rank = 0; rank < ranks; ++rank) {
    children.push_back(fork());
    if (children.back() < 0) std::abort();
    if (children.back() != 0) continue;
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || cudaSetDevice(rank % devices) != cudaSuccess) std::exit(77);
    if (devices < ranks) setenv("NCCL_HOSTID", ("rank" + std::to_string(rank)).c_str(), 1);
    setenv("NCCL_SOCKET_IFNAME", "lo", 1);
    setenv("NCCL_IB_DISABLE", "1", 1);
    setenv("NCCL_RAS_ENABLE", "0", 1);
    setenv("NCCL_NET_PLUGIN", "none", 1);
    std::exit(run_rank(rank));
  }
  while (!children.empty()) {
    int status = 0;
    children.erase(std::remove(children.begin(), children.end(), wait(&status)), children.end());
    if (status == 0 || failure != 0) continue;
    failure = WIFEXITED(status) ? WEXITSTATUS(status) : 1;
    for (const pid_t child : children) kill(child, SIGKILL);  // they would wait for the one that failed
  }
#endif
  munmap(meeting, sizeof(Meeting));
  return failure;
}
