# Programs that use every public name of a release, as it was. Once released they are never edited: if one stops
# compiling or passing, the library has broken its promise. A later release adds a directory of its own.

function(cask_add_frozen name source)
  cask_add_program(${name} ${source})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

cask_add_frozen(frozen_headers v0_1/headers.cu)

if(TARGET cask_compiled)
  cask_add_frozen(frozen_compiled v0_1/compiled.cpp)
  target_link_libraries(frozen_compiled PRIVATE cask::compiled)
endif()

# The simulator's kernels cannot launch others.
if(NOT CASK_SIMULATOR)
  cask_add_frozen(frozen_device_calls v0_1/device_calls.cu)
  cask_use_device_calls(frozen_device_calls)
endif()
