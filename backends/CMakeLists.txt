gpurepro_sources(sources process/warden/ launchers/program/ drivers/.*/)
# LLVM's Support library is left to the program: gpurepro links it alone, and the workers get it
# from libLLVM.
add_library(gpurepro_backends STATIC ${sources})
target_link_libraries(gpurepro_backends
  PUBLIC gpurepro_options gpurepro::re2 Threads::Threads
  PRIVATE Boost::headers Boost::filesystem)

# Drivers register themselves, so nothing refers to them. As objects, they are linked all the same.
file(GLOB driver_sources CONFIGURE_DEPENDS drivers/*/*.cpp ../kernels/drivers/*.cpp ../kernels/launch/*.cpp)
add_library(gpurepro_drivers OBJECT ${driver_sources})
target_link_libraries(gpurepro_drivers PRIVATE gpurepro_backends)

# A compiler that is a library has a small program that drives it. Bundles get the program's source.
file(GLOB driver_programs CONFIGURE_DEPENDS drivers/*/program/*.cpp)
foreach(source IN LISTS driver_programs)
  get_filename_component(name ${source} NAME_WE)
  gpurepro_helper(gpurepro-${name} ${source})
  target_link_libraries(gpurepro-${name} PRIVATE ${CMAKE_DL_LIBS})
  configure_file(${source} ${CMAKE_BINARY_DIR}/${GPUREPRO_HELPER_DIR}/gpurepro-${name}.cpp COPYONLY)
  install(FILES ${source} DESTINATION ${GPUREPRO_HELPER_DIR} RENAME gpurepro-${name}.cpp)
endforeach()

file(GLOB warden_sources CONFIGURE_DEPENDS process/warden/*.cpp)
gpurepro_helper(gpurepro-warden ${warden_sources})
# It starts once for every compiler run, and loading libstdc++ would triple its cost.
target_link_options(gpurepro-warden PRIVATE -static-libstdc++ -static-libgcc)

add_subdirectory(launchers)
