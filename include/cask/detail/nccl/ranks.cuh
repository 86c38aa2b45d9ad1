// A call across ranks: the steps of one GPU, and NCCL's collectives between them.
//
// A rank that refuses its call would leave the others waiting. So it then takes part as absent: it launches nothing,
// and sends zeros. In every message, zeros mean a part with no items.
#pragma once

#include <nccl.h>
#include <cask/detail/base/segments.hpp>
#include <cask/detail/calls/invoke.cuh>
#include <cask/detail/steps/each.cuh>
#include <vector>

namespace cask::detail {
inline namespace CASK_BUILD {

class RankCall : public Invocation {
 public:
  RankCall(const char* name, ncclComm_t communicator, const Options& options, bool absent)
      : Invocation(name, options), comm(communicator) {
    ignores_pointers_ = absent;
    if (comm == nullptr) refuse("comm is null; pass a live communicator");
    if (comm != nullptr && passes(ncclCommCount(comm, &ranks))) passes(ncclCommUserRank(comm, &rank));
    if (invariant()) refuse("options are invariant(), which a call across ranks cannot be");
  }

  [[nodiscard]] bool is_absent() const { return ignores_pointers_; }

  /// Records the result of an NCCL call. That of a communicator that does not block comes later.
  bool passes(ncclResult_t result) {
    while (result == ncclInProgress && ncclCommGetAsyncError(comm, &result) == ncclSuccess) std::this_thread::yield();
    if (result == ncclSuccess) return true;
    nccl_failed = true;
    const bool is_misuse = result == ncclInvalidArgument || result == ncclInvalidUsage;
    status_ = report(is_misuse ? cudaErrorInvalidValue : cudaErrorUnknown, call_, "NCCL: %s. %s",
                     ncclGetErrorString(result), ncclGetLastError(comm));
    return false;
  }

  ncclComm_t comm;
  int rank = 0, ranks = 1;
  bool has_begun = false, nccl_failed = false;
};

/// `pointer + items`, also while the steps only size their scratch and have none.
template <class T>
T* advanced(T* pointer, Index items) {
  return pointer == nullptr ? nullptr : pointer + items;
}

class RankSteps : public Steps {
 public:
  explicit RankSteps(RankCall& call) : Steps(call), call_(call) { launches_ = !call.is_absent(); }

  void go_live(const Scratch& scratch) {
    Steps::go_live(scratch);
    call_.has_begun = true;
    if (call_.is_absent() && needed().data != 0)
      call_.check(claim(cudaMemsetAsync(scratch.data, 0, needed().data, call_.stream())));
  }

  [[nodiscard]] int rank() const { return call_.rank; }
  [[nodiscard]] int ranks() const { return call_.ranks; }
  [[nodiscard]] RankCall& call() const { return call_; }

  /// It does even after a launch has failed, since the other ranks wait.
  [[nodiscard]] bool communicates() const { return is_live() && !call_.nccl_failed; }

  /// `all` has `each` items for each rank, of which this one has written its own.
  template <class T>
  void all_gather(T* all, Index each) {
    if (communicates() && each > 0)
      call_.passes(::ncclAllGather(all + rank() * each, all, each * sizeof(T), ncclUint8, call_.comm, call_.stream()));
  }

  template <class Counter>
  void add_up(const Counter* own, Counter* totals, Index count) {
    constexpr ncclDataType_t type = sizeof(Counter) == 4 ? ncclUint32 : ncclUint64;
    if (communicates()) call_.passes(::ncclAllReduce(own, totals, count, type, ncclSum, call_.comm, call_.stream()));
  }

  /// Sends rank r the items from `cuts[r]` to `cuts[r + 1]`, and puts those from rank r at `starts[r]`.
  template <class T>
  void exchange(const T* from, const std::vector<Index>& cuts, T* to, const std::vector<Index>& starts) {
    if (!communicates() || !call_.passes(ncclGroupStart())) return;
    ncclResult_t result = ncclSuccess;
    for (int peer = 0; peer < ranks() && result == ncclSuccess; ++peer) {
      const std::size_t sent = (cuts[peer + 1] - cuts[peer]) * sizeof(T);
      const std::size_t received = (starts[peer + 1] - starts[peer]) * sizeof(T);
      if (sent != 0) result = ::ncclSend(from + cuts[peer], sent, ncclUint8, peer, call_.comm, call_.stream());
      if (received != 0 && result == ncclSuccess)
        result = ::ncclRecv(to + starts[peer], received, ncclUint8, peer, call_.comm, call_.stream());
    }
    const ncclResult_t ended = ncclGroupEnd();
    call_.passes(result != ncclSuccess ? result : ended);
  }

  /// Waits for the stream, or for NCCL to report that a rank is lost. The result is empty if that fails.
  template <class T>
  std::vector<T> fetch(const T* items, Index count) {
    const RelaxedCapture relaxed;
    cudaError_t status = cudaErrorNotReady;
    while (communicates() && status == cudaErrorNotReady) {
      std::this_thread::yield();
      status = claim(cudaStreamQuery(call_.stream()));
      call_.passes(ncclInProgress);  // asks for its state, last: an abort ends a collective without its data
    }
    if (!communicates()) return {};
    std::vector<T> fetched(count);
    if (status == cudaSuccess)
      status = claim(cudaMemcpyAsync(fetched.data(), items, count * sizeof(T), cudaMemcpyDeviceToHost, call_.stream()));
    if (status == cudaSuccess) status = claim(cudaStreamSynchronize(call_.stream()));
    call_.check(status);
    return status == cudaSuccess ? fetched : std::vector<T>{};
  }

 private:
  RankCall& call_;
};

/// For the engines that wait for the GPU.
struct Waits : WithOwnCheck {
  template <class... Arguments>
  static void check(Invocation& call, const Arguments&...) {
    if (call.capturing()) call.refuse("it waits for the GPU, so its stream must not be captured");
  }
};

// An argument as an absent rank has it.
template <class T>
T emptied(const T& argument) {
  return argument;
}
inline Extent emptied(const Extent&) { return {}; }
inline Segments<Rows> emptied(const Segments<Rows>& rows) { return {Rows(0), Extent{rows.count.capacity}}; }
inline Segments<StridedRows> emptied(const Segments<StridedRows>& rows) {
  return {{0, 0}, Extent{rows.count.capacity}};
}

template <class Call, class Engine, class... Arguments>
cudaError_t invoke_across([[maybe_unused]] ncclComm_t comm, [[maybe_unused]] const Options& options,
                          [[maybe_unused]] const Arguments&... arguments) {
  if constexpr (fits_schema<Call, Arguments...>) {
    constexpr auto places = std::make_integer_sequence<int, sizeof...(Arguments)>{};
    char name[48];
    std::snprintf(name, sizeof name, "nccl::%s", Call::schema.name);
    RankCall call(name, comm, options, false);
    const cudaError_t status = detail::check_and_run<Call, Engine, RankSteps>(call, places, arguments...);
    if (status == cudaSuccess || call.has_begun || call.measuring()) return status;

    // This is refused too, on every rank, if the fault is in an argument that all must share.
    const auto first_error = error_text();
    RankCall absent(name, comm, options.stream(), true);
    detail::check_and_run<Call, Engine, RankSteps>(absent, places, detail::emptied(arguments)...);
    error_text() = first_error;
    return status;
  } else {
    return cudaErrorInvalidValue;
  }
}

inline cudaError_t agree(ncclComm_t comm, cudaError_t own, cudaStream_t stream) {
  const auto own_text = error_text();
  RankCall call("nccl::Agree", comm, stream, false);
  Waits::check(call);
  std::vector<cudaError_t> all;
  const cudaError_t status = detail::run_steps<RankSteps>(call, [&](RankSteps& steps) {
    auto* const errors = steps.take<cudaError_t>(steps.ranks());
    if (!steps.communicates()) return;
    call.check(claim(cudaMemcpyAsync(errors + steps.rank(), &own, sizeof own, cudaMemcpyHostToDevice, call.stream())));
    steps.all_gather(errors, 1);
    all = steps.fetch(errors, steps.ranks());
  });
  if (own != cudaSuccess) {
    error_text() = own_text;
    return own;
  }
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    if (all[rank] != cudaSuccess)
      return report(all[rank], "nccl::Agree", "rank %zu has %s", rank, cudaGetErrorName(all[rank]));
  }
  return status;
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
