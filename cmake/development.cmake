# How the tests, examples and benchmark are built: the same sources for a GPU or for the simulator.

set(CMAKE_CXX_STANDARD 17 CACHE STRING "")
set(CMAKE_CUDA_STANDARD ${CMAKE_CXX_STANDARD})
set(CMAKE_CXX_EXTENSIONS OFF)
set(CASK_SANITIZERS "" CACHE STRING "For the simulator: address,undefined or thread")
find_package(Threads REQUIRED)

add_library(cask_development INTERFACE)
target_link_libraries(cask_development INTERFACE cask::cask Threads::Threads)
target_compile_options(cask_development INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Werror>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;-Werror=all-warnings;-Xcompiler=-Wall,-Wextra,-Werror>")

if(CASK_SIMULATOR)
  add_subdirectory(tests/simulator)
  target_link_libraries(cask_development INTERFACE cask_simulator)
else()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES native)
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(cask_development INTERFACE CUDA::cudart_static)
endif()

function(cask_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE cask_development)
  if(CASK_SIMULATOR)
    list(FILTER ARGN INCLUDE REGEX "\\.cu$")
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  endif()
endfunction()
