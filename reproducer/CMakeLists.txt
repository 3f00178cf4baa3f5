gpurepro_sources(sources cli/ steps/reduce/worker/)
add_library(gpurepro_reproducer STATIC ${sources})
target_link_libraries(gpurepro_reproducer
  PUBLIC gpurepro_kernels gpurepro::support
  PRIVATE gpurepro::archive gpurepro::sqlite)
target_sources(gpurepro_reproducer INTERFACE $<TARGET_OBJECTS:gpurepro_drivers>)
target_include_directories(gpurepro_reproducer SYSTEM PRIVATE ${GPUREPRO_TOML_INCLUDE})

# The nightly job's templates are compiled in, so that an installed program needs no data files.
file(GLOB template_files CONFIGURE_DEPENDS nightly/outputs/*.mustache)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${template_files})
foreach(path IN LISTS template_files)
  get_filename_component(name ${path} NAME_WLE)
  file(READ ${path} text)
  string(APPEND templates "{\"${name}\", R\"mustache(${text})mustache\"},\n")
endforeach()
file(CONFIGURE OUTPUT nightly_templates.inc CONTENT "@templates@" @ONLY)
set_source_files_properties(nightly/outputs/outputs.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(gpurepro ${cli_sources})
target_link_libraries(gpurepro PRIVATE gpurepro_reproducer CLI11::CLI11)
set_source_files_properties(cli/main.cpp PROPERTIES
  COMPILE_DEFINITIONS GPUREPRO_VERSION="${PROJECT_VERSION}")
add_dependencies(gpurepro gpurepro_helpers)
install(TARGETS gpurepro)

file(GLOB clang_worker_sources CONFIGURE_DEPENDS steps/reduce/worker/*.cpp)
gpurepro_helper(gpurepro-clang-worker ${clang_worker_sources}
  steps/reduce/source/use_graph.cpp steps/reduce/text/lists.cpp
  steps/reduce/text/patch.cpp steps/reduce/text/statements.cpp steps/reduce/text/tokens.cpp)
target_link_libraries(gpurepro-clang-worker PRIVATE gpurepro_backends gpurepro::clang)
