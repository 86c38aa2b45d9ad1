# cask::nccl exists only where NCCL is found. NCCL_ROOT may name its folder.
set(_cask_nccl_hints ${NCCL_ROOT} ENV NCCL_ROOT ${CUDAToolkit_LIBRARY_ROOT} /usr/local/cuda)
find_path(CASK_NCCL_INCLUDE nccl.h HINTS ${_cask_nccl_hints} PATH_SUFFIXES include)
find_library(CASK_NCCL_LIBRARY NAMES nccl libnccl.so.2 HINTS ${_cask_nccl_hints} PATH_SUFFIXES lib lib64)
if(CASK_NCCL_INCLUDE AND CASK_NCCL_LIBRARY AND NOT TARGET cask::nccl)
  add_library(cask::nccl INTERFACE IMPORTED ${_cask_nccl_scope})
  target_include_directories(cask::nccl INTERFACE ${CASK_NCCL_INCLUDE})
  target_link_libraries(cask::nccl INTERFACE cask::cask ${CASK_NCCL_LIBRARY})
endif()
