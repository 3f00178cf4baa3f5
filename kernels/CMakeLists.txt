gpurepro_sources(sources worker/ drivers/ launch/)
add_library(gpurepro_kernels STATIC ${sources})
target_link_libraries(gpurepro_kernels PUBLIC gpurepro_backends)

file(GLOB_RECURSE worker_sources CONFIGURE_DEPENDS worker/*.cpp)
gpurepro_helper(gpurepro-worker ${worker_sources})
target_include_directories(gpurepro-worker SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS})
target_link_libraries(gpurepro-worker PRIVATE gpurepro_kernels gpurepro::mlir)
