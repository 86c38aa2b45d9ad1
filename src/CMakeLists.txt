add_library(cask_compiled STATIC)
add_library(cask::compiled ALIAS cask_compiled)
set_target_properties(cask_compiled PROPERTIES EXPORT_NAME compiled POSITION_INDEPENDENT_CODE ON)
target_include_directories(cask_compiled PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
                                         PRIVATE .)
target_compile_features(cask_compiled PUBLIC cxx_std_17)
target_compile_options(cask_compiled PRIVATE ${cask_warnings} $<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
target_link_libraries(cask_compiled PUBLIC ${cask_runtime} ${CMAKE_DL_LIBS})

# Compiles `source` once for each of the other arguments, which it sees as CASK_PART.
function(add_parts source)
  foreach(part IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "${source}_${part}" name)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
    file(CONFIGURE OUTPUT ${file} CONTENT "#define CASK_PART ${part}\n#include \"${source}.cu\"\n")
    cask_add_sources(cask_compiled ${file})
  endforeach()
endfunction()

foreach(key u64 double u32 float u16 __half u8)  # the slowest to compile first
  add_parts(sorts "${key}, u64" "${key}, u32" "${key}, None")
endforeach()
add_parts(sums Erased<u32> Erased<u64> Erased<float> Erased<double> u32* u64* float* double* __half* __nv_bfloat16*)
add_parts(extremes Erased<Index> Erased<u64> Erased<double> int* float* __half* __nv_bfloat16*)
add_parts(selects u8 u16 u32 u64 float double __half __nv_bfloat16)
cask_add_sources(cask_compiled histograms.cu route.cu)
