cask_add_program(nccl_tests main.cpp calls_test.cu contract_jobs.cu ../calls/contract_test.cpp ../calls/soak_test.cu
                 ../support/job.cpp)
target_include_directories(nccl_tests PRIVATE ..)
target_link_libraries(nccl_tests PRIVATE cask::nccl GTest::gtest)

function(add_ranks_test name ranks filter)
  add_test(NAME nccl_tests.${name} COMMAND nccl_tests --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(nccl_tests.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT CASK_RANKS=${ranks})
endfunction()

# The sorts wait for the GPU, so they make no promise about captures or about not waiting. The sweep of capacities denies
# a call its scratch, and the rank then still sends a message for each of up to 2^34 rows.
set(unfit "*Capture*/RadixSort*:*DoesNotWait*/RadixSort*:*SmallerEngine/Segment*")
set(too_slow "*FailureOfEach*/RadixSort*")  # over a minute on the simulator
add_ranks_test(contract 1 "*Contract.*-${unfit}:${too_slow}")
add_ranks_test(2 2 "-*Contract.*:Soak.*")

# A communicator serves one thread at a time.
add_ranks_test(soak 1 "Soak.*")
set_property(TEST nccl_tests.soak APPEND PROPERTY ENVIRONMENT CASK_SOAK_THREADS=1)
set_tests_properties(nccl_tests.soak PROPERTIES RUN_SERIAL ON)

if(CASK_SIMULATOR)  # there each test chooses its ranks; and these two share their kernels
  set_target_properties(nccl_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(calls_test.cu contract_jobs.cu PROPERTIES UNITY_GROUP calls)
else()
  target_link_libraries(nccl_tests PRIVATE older_code)
  add_ranks_test(4 4 "-*Contract.*:Soak.*")
endif()
