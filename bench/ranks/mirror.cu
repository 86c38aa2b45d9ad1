// One rank's local time and traffic, for 2 to 64 ranks, on one GPU. In the place of NCCL every other rank is a copy of
// this one. The kernels and copies that stand for the transport count as local time.
#include <cstdint>

#include "rows.hpp"

struct ncclComm {
  int ranks, collectives = 0;
  std::size_t bytes = 0;
  const void* own_share = nullptr;  // in an exchange, what each copy sends to this rank
};

namespace {

__global__ void repeat_first(char* all, std::size_t bytes, int ranks) {
  for (std::size_t i = bytes + blockIdx.x * blockDim.x + threadIdx.x; i < bytes * ranks; i += gridDim.x * blockDim.x)
    all[i] = all[i % bytes];
}

template <class T>
__global__ void multiply(const void* from, void* to, std::size_t count, int ranks) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    static_cast<T*>(to)[i] = static_cast<const T*>(from)[i] * ranks;
}

ncclResult_t counted(ncclComm_t comm, std::size_t bytes) {
  ++comm->collectives;
  comm->bytes += bytes;
  return ncclSuccess;
}

}  // namespace

ncclResult_t ncclCommCount(ncclComm_t comm, int* count) {
  *count = comm->ranks;
  return ncclSuccess;
}

ncclResult_t ncclCommUserRank(ncclComm_t, int* rank) {
  *rank = 0;
  return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t, ncclResult_t* error) { return *error = ncclSuccess; }
const char* ncclGetErrorString(ncclResult_t) { return ""; }
const char* ncclGetLastError(ncclComm_t) { return ""; }
ncclResult_t ncclGroupStart() { return ncclSuccess; }
ncclResult_t ncclGroupEnd() { return ncclSuccess; }

ncclResult_t ncclAllGather(const void*, void* all, std::size_t bytes, ncclDataType_t, ncclComm_t comm,
                           cudaStream_t stream) {
  repeat_first<<<256, 256, 0, stream>>>(static_cast<char*>(all), bytes, comm->ranks);
  return counted(comm, bytes);
}

ncclResult_t ncclAllReduce(const void* from, void* to, std::size_t count, ncclDataType_t type, ncclRedOp_t,
                           ncclComm_t comm, cudaStream_t stream) {
  const auto kernel = type == ncclUint32 ? multiply<std::uint32_t> : multiply<std::uint64_t>;
  kernel<<<64, 256, 0, stream>>>(from, to, count, comm->ranks);
  return counted(comm, count * (type == ncclUint32 ? 4 : 8));
}

ncclResult_t ncclSend(const void* from, std::size_t bytes, ncclDataType_t, int peer, ncclComm_t comm, cudaStream_t) {
  if (peer != 0) {
    comm->bytes += bytes;
    return ncclSuccess;
  }
  comm->own_share = from;
  return counted(comm, 0);
}

ncclResult_t ncclRecv(void* to, std::size_t bytes, ncclDataType_t, int, ncclComm_t comm, cudaStream_t stream) {
  const cudaError_t status = cudaMemcpyAsync(to, comm->own_share, bytes, cudaMemcpyDeviceToDevice, stream);
  return status == cudaSuccess ? ncclSuccess : ncclUnhandledCudaError;
}

int main() {
  for (int ranks = 2; ranks <= 64; ranks *= 2) {
    ncclComm comm{ranks};
    bench::time_across_ranks(&comm, [&] {
      std::string text = std::to_string(comm.collectives) + " collectives, " + std::to_string(comm.bytes) + " bytes";
      comm = {ranks};
      return text;
    });
  }
}
