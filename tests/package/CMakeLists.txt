# A user's project, which gets cask in the way that FROM names.
cmake_minimum_required(VERSION 3.24)
project(user LANGUAGES CXX CUDA)

if(FROM STREQUAL "install")
  find_package(cask 0.1 REQUIRED)
elseif(FROM STREQUAL "subdirectory")
  add_subdirectory(${SOURCE} cask)
else()
  include(FetchContent)
  FetchContent_Declare(cask GIT_REPOSITORY file://${SOURCE} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(cask)
endif()

add_executable(user user.cu)
target_link_libraries(user PRIVATE cask::cask)

add_executable(from_a_kernel EXCLUDE_FROM_ALL from_a_kernel.cu)
target_link_libraries(from_a_kernel PRIVATE cask::cask)
set_target_properties(from_a_kernel PROPERTIES CUDA_SEPARABLE_COMPILATION "${CASK_DEVICE_CALLS}")
