cmake_minimum_required(VERSION 3.25)
project(gpurepro VERSION 0.3.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
# gpurepro finds its helper programs at this place relative to itself, built or installed.
set(GPUREPRO_HELPER_DIR libexec/gpurepro)

option(GPUREPRO_TESTS "Build the tests and benchmarks" ON)
option(GPUREPRO_PORTABLE "Link every library but glibc statically, for the tarball" OFF)

include(scripts/packaging/libraries.cmake)
# Debian keeps libMLIR outside the loader's path.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_library(gpurepro_options INTERFACE)
target_include_directories(gpurepro_options INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(gpurepro_options SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
# Designated initializers leave out the fields whose defaults are right, and libstdc++ 12's
# std::stable_sort calls a function that it deprecates itself.
target_compile_options(gpurepro_options INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers -Wno-deprecated-declarations)

# The sources under the current folder, less those of its separate programs.
function(gpurepro_sources result)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  foreach(excluded IN LISTS ARGN)
    list(FILTER sources EXCLUDE REGEX "^${excluded}")
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# A program that gpurepro starts and users do not.
function(gpurepro_helper name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE gpurepro_options)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${GPUREPRO_HELPER_DIR})
  add_dependencies(gpurepro_helpers ${name})
  install(TARGETS ${name} DESTINATION ${GPUREPRO_HELPER_DIR})
endfunction()
add_custom_target(gpurepro_helpers)

add_subdirectory(backends)
add_subdirectory(kernels)
add_subdirectory(reproducer)
add_subdirectory(scripts/packaging)
if(GPUREPRO_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
