// A stand-in for the few calls of NCCL that cask and its tests make. Each rank is a thread.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

using ncclComm_t = struct ncclComm*;

struct ncclUniqueId {
  int number;
};

enum ncclResult_t : std::uint8_t {
  ncclSuccess,
  ncclSystemError,
  ncclInvalidArgument,
  ncclInvalidUsage,
  ncclRemoteError,
  ncclInProgress
};
enum ncclDataType_t : std::uint8_t { ncclUint8 = 1, ncclUint32 = 4, ncclUint64 = 8 };  // each is its size
enum ncclRedOp_t : std::uint8_t { ncclSum };

ncclResult_t ncclGetUniqueId(ncclUniqueId* id);
ncclResult_t ncclCommInitRank(ncclComm_t* comm, int ranks, ncclUniqueId id, int rank);
ncclResult_t ncclCommDestroy(ncclComm_t comm);
ncclResult_t ncclCommAbort(ncclComm_t comm);
ncclResult_t ncclCommCount(ncclComm_t comm, int* ranks);
ncclResult_t ncclCommUserRank(ncclComm_t comm, int* rank);
ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* error);
const char* ncclGetErrorString(ncclResult_t result);
const char* ncclGetLastError(ncclComm_t comm);

ncclResult_t ncclAllGather(const void* from, void* to, std::size_t count, ncclDataType_t type, ncclComm_t comm,
                           cudaStream_t stream);
ncclResult_t ncclAllReduce(const void* from, void* to, std::size_t count, ncclDataType_t type, ncclRedOp_t op,
                           ncclComm_t comm, cudaStream_t stream);
ncclResult_t ncclGroupStart();
ncclResult_t ncclSend(const void* from, std::size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream);
ncclResult_t ncclRecv(void* to, std::size_t count, ncclDataType_t type, int peer, ncclComm_t comm, cudaStream_t stream);
ncclResult_t ncclGroupEnd();

namespace simulator {

/// What a test may read and set, of one rank.
struct RankState {
  int collectives = 0;
  std::size_t bytes_to_peers = 0;  // by ncclSend
  int collectives_until_failure = -1;
  std::int64_t polls_until_abort = -1;  // another rank aborts just after that call of ncclCommGetAsyncError
  bool blocks = true;                   // else each call says that it is in progress
};
RankState& state_of(ncclComm_t comm);

}  // namespace simulator
