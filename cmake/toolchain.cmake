# What cask's own sources are built with: nvcc and the CUDA runtime, or the host's compiler and the simulator.

set(CMAKE_CXX_STANDARD 17 CACHE STRING "")
set(CMAKE_CUDA_STANDARD ${CMAKE_CXX_STANDARD})
set(CMAKE_CXX_EXTENSIONS OFF)
set(CASK_SANITIZERS "" CACHE STRING "For the simulator: address,undefined or thread")
find_package(Threads REQUIRED)

# A user's newer compiler may warn of new things, so warnings are errors only beside the tests.
set(cask_warnings)
if(CASK_BUILD_TESTS OR CASK_BUILD_EXAMPLES OR CASK_BUILD_BENCHMARK)
  set(cask_warnings "$<$<COMPILE_LANGUAGE:CXX>:-Wall$<SEMICOLON>-Wextra$<SEMICOLON>-Werror>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings$<SEMICOLON>-Xcompiler=-Wall,-Wextra,-Werror>")
endif()

if(CASK_SIMULATOR)
  add_subdirectory(tests/simulator)
  set(cask_runtime cask_simulator)
else()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    execute_process(COMMAND nvidia-smi -L OUTPUT_VARIABLE gpus ERROR_QUIET)
    if(gpus MATCHES "^GPU")
      set(CMAKE_CUDA_ARCHITECTURES native)
    else()
      set(CMAKE_CUDA_ARCHITECTURES 80)  # with its PTX, which newer GPUs run too
    endif()
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  set(cask_runtime CUDA::cudart_static)
endif()

function(cask_add_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(CASK_SIMULATOR)
    list(FILTER ARGN INCLUDE REGEX "\\.cu$")
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  endif()
endfunction()

add_library(cask_development INTERFACE)
target_link_libraries(cask_development INTERFACE cask::cask ${cask_runtime} Threads::Threads)
target_compile_options(cask_development INTERFACE ${cask_warnings} $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)

function(cask_add_program name)
  add_executable(${name})
  cask_add_sources(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE cask_development)
endfunction()

# Turns calls from kernels on for one program.
function(cask_use_device_calls name)
  target_compile_definitions(${name} PRIVATE CASK_DEVICE_CALLS)
  set_target_properties(${name} PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
endfunction()
