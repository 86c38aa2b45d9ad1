function(add_example name)
  cask_add_program(${name} ${name}.cu)
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_test(NAME example.${name} COMMAND ${name})
endfunction()

foreach(name quick_start fused_dot graph_pipeline expert_routing top_k_sampling)
  add_example(${name})
endforeach()

if(TARGET CUDA::cusparse)
  add_example(sparse_matrix CUDA::cusparse)
endif()
