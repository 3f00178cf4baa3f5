find_package(GTest REQUIRED)
include(GoogleTest)

gpurepro_sources(sources programs/)
add_executable(gpurepro-tests ${sources})
target_link_libraries(gpurepro-tests PRIVATE gpurepro_reproducer GTest::gmock)
set_source_files_properties(support/harness.cpp PROPERTIES
  COMPILE_DEFINITIONS GPUREPRO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(gpurepro-tests gpurepro)
gtest_discover_tests(gpurepro-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 1200)

add_subdirectory(programs/driver)

# For a build with the `fuzz` preset.
add_executable(scan-fuzzer EXCLUDE_FROM_ALL programs/scan_fuzzer.cpp)
target_link_libraries(scan-fuzzer PRIVATE gpurepro_reproducer -fsanitize=fuzzer)
