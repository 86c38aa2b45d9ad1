// Each operation posts its data when its stream gets there, and then waits for what it needs from the others.
#include <nccl.h>

#include <algorithm>
#include <cstring>

#include "runtime.hpp"

namespace simulator {
namespace {

using Bytes = std::vector<char>;

struct World {
  int ranks = 0;
  bool aborted = false;                                                          // then nothing waits any more
  std::map<std::pair<int, int>, std::deque<std::shared_ptr<const Bytes>>> mail;  // by sender and receiver
};

}  // namespace
}  // namespace simulator

struct ncclComm {
  std::shared_ptr<simulator::World> world;
  int rank;
  simulator::RankState state;
};

namespace simulator {
namespace {

constexpr int everyone = -1;

/// The receives of the open group, which come after all its sends.
thread_local std::vector<std::function<ncclResult_t()>> deferred;

ncclResult_t enqueue(cudaStream_t handle, std::function<void()> action, std::function<bool()> can_start = nullptr) {
  Work work;
  work.action = std::move(action);
  work.can_start = std::move(can_start);
  // NCCL has a CUDA runtime of its own, so a failure that is planned for the caller's waits for the next of those.
  const int planned = std::exchange(host_thread().calls_until_failure, -1);
  const cudaError_t status = stream_call(handle, [&](CUstream_st& stream) { return submit(stream, std::move(work)); });
  host_thread().calls_until_failure = planned;
  return status == cudaSuccess ? ncclSuccess : ncclSystemError;
}

std::vector<int> peers_of(ncclComm_t comm, int peer) {
  std::vector<int> peers;
  for (int rank = 0; rank < comm->world->ranks; ++rank) {
    if (peer == everyone || peer == rank) peers.push_back(rank);
  }
  return peers;
}

ncclResult_t post(ncclComm_t comm, int peer, const void* from, std::size_t bytes, cudaStream_t stream) {
  return enqueue(stream, [=, world = comm->world, own = comm->rank, peers = peers_of(comm, peer)] {
    const auto data =
        std::make_shared<const Bytes>(static_cast<const char*>(from), static_cast<const char*>(from) + bytes);
    for (const int receiver : peers) world->mail[{own, receiver}].push_back(data);
  });
}

ncclResult_t collect(ncclComm_t comm, int peer, std::size_t bytes, cudaStream_t stream,
                     const std::function<void(int, const char*)>& take) {
  const auto world = comm->world;
  const std::vector<int> peers = peers_of(comm, peer);
  const int own = comm->rank;
  const auto take_all = [=] {
    if (world->aborted) return;
    for (const int sender : peers) {
      auto& box = world->mail[{sender, own}];
      if (box.front()->size() != bytes) stop("the ranks disagree about the size of a message");
      take(sender, box.front()->data());
      box.pop_front();
    }
  };
  return enqueue(stream, take_all, [=] {
    return world->aborted ||
           std::none_of(peers.begin(), peers.end(), [&](int sender) { return world->mail[{sender, own}].empty(); });
  });
}

ncclResult_t collective(ncclComm_t comm, const void* from, std::size_t bytes, cudaStream_t stream,
                        const std::function<void(int, const char*)>& take) {
  ++comm->state.collectives;
  if (comm->state.collectives_until_failure-- == 0) return ncclSystemError;
  ncclResult_t result = post(comm, everyone, from, bytes, stream);
  if (result == ncclSuccess) result = collect(comm, everyone, bytes, stream, take);
  return result == ncclSuccess && !comm->state.blocks ? ncclInProgress : result;
}

}  // namespace

RankState& state_of(ncclComm_t comm) { return comm->state; }

}  // namespace simulator

using namespace simulator;

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  const Lock lock;
  id->number = static_cast<int>(runtime().next_id++);
  return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t* comm, int ranks, ncclUniqueId id, int rank) {
  const Lock lock;
  static std::map<int, std::shared_ptr<World>> worlds;
  std::shared_ptr<World>& world = worlds[id.number];
  if (!world) world = std::make_shared<World>(World{ranks, false, {}});
  *comm = new ncclComm{world, rank, {}};
  return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  delete comm;
  return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  const Lock lock;
  comm->world->aborted = true;
  return ncclCommDestroy(comm);
}

ncclResult_t ncclCommCount(ncclComm_t comm, int* ranks) {
  *ranks = comm->world->ranks;
  return ncclSuccess;
}

ncclResult_t ncclCommUserRank(ncclComm_t comm, int* rank) {
  *rank = comm->rank;
  return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* error) {
  const Lock lock;
  *error = comm->world->aborted ? ncclRemoteError : ncclSuccess;
  if (comm->state.polls_until_abort-- == 0) comm->world->aborted = true;
  return ncclSuccess;
}

const char* ncclGetErrorString(ncclResult_t result) {
  return result == ncclRemoteError ? "a rank is lost" : "a system error";
}
const char* ncclGetLastError(ncclComm_t) { return "The test asked for it."; }

ncclResult_t ncclAllGather(const void* from, void* to, std::size_t count, ncclDataType_t type, ncclComm_t comm,
                           cudaStream_t stream) {
  const std::size_t bytes = count * type;
  return collective(comm, from, bytes, stream, [=](int rank, const char* data) {
    std::memcpy(static_cast<char*>(to) + rank * bytes, data, bytes);
  });
}

ncclResult_t ncclAllReduce(const void* from, void* to, std::size_t count, ncclDataType_t type, ncclRedOp_t,
                           ncclComm_t comm, cudaStream_t stream) {
  return collective(comm, from, count * type, stream, [=](int rank, const char* data) {
    for (std::size_t at = 0; at < count * type; at += type) {
      std::uint64_t sum = 0, addend = 0;
      if (rank != 0) std::memcpy(&sum, static_cast<char*>(to) + at, type);
      std::memcpy(&addend, data + at, type);
      sum += addend;
      std::memcpy(static_cast<char*>(to) + at, &sum, type);
    }
  });
}

ncclResult_t ncclGroupStart() { return ncclSuccess; }

ncclResult_t ncclSend(const void* from, std::size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  if (peer != comm->rank) comm->state.bytes_to_peers += count * type;
  return post(comm, peer, from, count * type, stream);
}

ncclResult_t ncclRecv(void* to, std::size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  const std::size_t bytes = count * type;
  deferred.emplace_back(
      [=] { return collect(comm, peer, bytes, stream, [=](int, const char* data) { std::memcpy(to, data, bytes); }); });
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  ncclResult_t result = ncclSuccess;
  for (const auto& receive : std::exchange(deferred, {})) result = std::max(result, receive());
  return result;
}
