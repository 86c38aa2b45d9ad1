include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/cask)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS cask EXPORT cask-targets)
install(EXPORT cask-targets NAMESPACE cask:: DESTINATION ${package_directory})

if(TARGET cask_compiled AND NOT CASK_SIMULATOR)
  install(TARGETS cask_compiled EXPORT cask-compiled-targets)
  install(EXPORT cask-compiled-targets NAMESPACE cask:: DESTINATION ${package_directory})
endif()

# A program keeps working with every later release.
write_basic_package_version_file(cask-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/cask-config.cmake cmake/nccl.cmake ${PROJECT_BINARY_DIR}/cask-config-version.cmake
        DESTINATION ${package_directory})
