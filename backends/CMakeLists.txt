gpurepro_sources(sources process/warden/ launchers/program/)
# LLVM's Support library is left to the program: gpurepro links it alone, and the workers get it
# from libLLVM.
add_library(gpurepro_backends STATIC ${sources})
target_link_libraries(gpurepro_backends
  PUBLIC gpurepro_options gpurepro::re2 Threads::Threads
  PRIVATE Boost::headers Boost::filesystem)

file(GLOB warden_sources CONFIGURE_DEPENDS process/warden/*.cpp)
gpurepro_helper(gpurepro-warden ${warden_sources})
# It starts once for every compiler run, and loading libstdc++ would triple its cost.
target_link_options(gpurepro-warden PRIVATE -static-libstdc++ -static-libgcc)

add_subdirectory(launchers)
