if(CUDAToolkit_VERSION VERSION_LESS 12.9)
  message(FATAL_ERROR "The benchmark's baselines need the CUB of CUDA 12.9 or later.")
endif()

set(CASK_NEWEST_CCCL "" CACHE PATH "The include directory of a CCCL newer than the toolkit's, as a second baseline")

file(GLOB calls CONFIGURE_DEPENDS calls/*.cu)
cask_add_program(cask_bench main.cpp crossover.cpp measure.cpp rows.cpp data.cu ${calls})

# Two releases of CCCL cannot share a binary, so each gets a shared library that hides all but one function.
function(add_peers release)
  file(GLOB sources CONFIGURE_DEPENDS peers/*.cu)
  add_library(peers_${release} SHARED ${sources})
  set_target_properties(peers_${release} PROPERTIES CUDA_VISIBILITY_PRESET hidden)
  target_compile_definitions(peers_${release} PRIVATE BENCH_ENTRY=add_${release}_peers CCCL_DISABLE_NVTX)
  target_include_directories(peers_${release} PRIVATE ${ARGN})
  target_link_libraries(cask_bench PRIVATE peers_${release})
endfunction()

add_peers(toolkit)
if(CASK_NEWEST_CCCL)
  add_peers(newest ${CASK_NEWEST_CCCL})
  target_compile_definitions(cask_bench PRIVATE BENCH_HAS_NEWEST_CUB)
endif()
