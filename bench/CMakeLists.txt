if(CUDAToolkit_VERSION VERSION_LESS 12.9)
  message(FATAL_ERROR "The benchmark's baselines need the CUB of CUDA 12.9 or later.")
endif()

set(CASK_NEWEST_CCCL "" CACHE PATH "The include directory of a CCCL newer than the toolkit's, as a second baseline")

file(GLOB rows CONFIGURE_DEPENDS rows/*.cu)
set(grid ${rows} grid.cpp row.cpp)
cask_add_program(cask_bench ${grid} arrays.cpp crossover.cpp main.cpp measure.cpp random_rows.cpp results.cpp run.cpp
                 fill.cu machine.cu overhead.cu same_bytes.cu segments.cu timing.cu)
target_compile_definitions(cask_bench PRIVATE CCCL_DISABLE_NVTX)

cask_add_program(cask_tune tune.cu timing.cu)

if(TARGET cask::nccl)
  add_library(rank_rows OBJECT ranks/rows.cu)
  target_include_directories(rank_rows PUBLIC ${CASK_NCCL_INCLUDE})
  target_link_libraries(rank_rows PRIVATE cask_development)
  cask_add_program(cask_bench_ranks ranks/real.cpp)
  target_link_libraries(cask_bench_ranks PRIVATE rank_rows cask::nccl)
  cask_add_program(cask_bench_one_rank ranks/mirror.cu)
  target_link_libraries(cask_bench_one_rank PRIVATE rank_rows)
endif()

# Two releases of CCCL cannot share a binary, so the rows are built again, without cask's calls, into a shared library
# that hides all but one function.
if(CASK_NEWEST_CCCL)
  add_library(newest_peers SHARED ${grid} newest.cpp)
  set_target_properties(newest_peers PROPERTIES CUDA_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  target_compile_definitions(newest_peers PRIVATE BENCH_PEERS_ONLY CCCL_DISABLE_NVTX)
  # What only cask's calls use is unused here, which is warning 177.
  target_compile_options(newest_peers PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;-diag-suppress=177>")
  target_include_directories(newest_peers PRIVATE ${CASK_NEWEST_CCCL})
  target_link_libraries(newest_peers PRIVATE cask::cask CUDA::cudart_static)
  target_link_libraries(cask_bench PRIVATE newest_peers)
  target_compile_definitions(cask_bench PRIVATE BENCH_HAS_NEWEST_CUB)
endif()
