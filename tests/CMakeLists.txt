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

# For a build with the `fuzz` preset. It names its sources, so that only those are instrumented.
file(GLOB_RECURSE fuzzed CONFIGURE_DEPENDS
  ../reproducer/log/*.cpp ../reproducer/diagnostics/*.cpp ../backends/support/*.cpp
  ../backends/flags/*.cpp ../backends/*/flags.cpp ../backends/process/exit_status.cpp
  ../backends/toolchain/role.cpp ../backends/toolchain/toolchain.cpp)
list(REMOVE_DUPLICATES fuzzed)
add_executable(scan-fuzzer EXCLUDE_FROM_ALL programs/scan_fuzzer.cpp ${fuzzed})
# Or clang-tidy would go through each of those sources twice.
set_target_properties(scan-fuzzer PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(scan-fuzzer PRIVATE
  gpurepro_options gpurepro::re2 gpurepro::archive gpurepro::support -fsanitize=fuzzer)
