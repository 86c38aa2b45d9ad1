// Stands in for a profiler, and checks that a call shows as one range with its name. It needs no GPU.
#include <nvtx3/nvToolsExt.h>

#include <cask/call.hpp>
#include <string>

namespace {

std::string seen;

int push(nvtxDomainHandle_t, const nvtxEventAttributes_t* attributes) {
  seen += std::string(attributes->message.ascii) + "(";
  return 0;
}

int pop(nvtxDomainHandle_t) {
  seen += ')';
  return 0;
}

int attach(NvtxGetExportTableFunc_t get_table) {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS))
      ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size);
  *table[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push);
  *table[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return 1;
}

}  // namespace

int main() {
  InitializeInjectionNvtx2_fnptr = attach;
  std::size_t bytes = 0;
  const auto function = [](void*, std::size_t&) {
    seen += "work";
    return cudaSuccess;
  };
  return cask::Call(function, cask::Options().measure(&bytes)) == cudaSuccess && seen == "Call(work)" ? 0 : 1;
}
