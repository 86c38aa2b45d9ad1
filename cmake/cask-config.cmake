include("${CMAKE_CURRENT_LIST_DIR}/cask-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/nccl.cmake")

if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/cask-compiled-targets.cmake")
  include(CMakeFindDependencyMacro)
  find_dependency(CUDAToolkit)
  include("${CMAKE_CURRENT_LIST_DIR}/cask-compiled-targets.cmake")
  # The library is ordinary object code, so a project need not enable CUDA to link it.
  get_target_property(_cask_configurations cask::compiled IMPORTED_CONFIGURATIONS)
  foreach(_cask_configuration IN LISTS _cask_configurations)
    set_property(TARGET cask::compiled PROPERTY IMPORTED_LINK_INTERFACE_LANGUAGES_${_cask_configuration} CXX)
  endforeach()
endif()
