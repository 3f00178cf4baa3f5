# Stand-ins for the GPU drivers, which tests put on LD_LIBRARY_PATH.
function(stand_in_driver driver library version)
  string(TOUPPER GPUREPRO_${driver}_INCLUDE headers)
  if(${headers})
    add_library(stand_in_${driver} SHARED ${driver}.cpp device.cpp)
    target_include_directories(stand_in_${driver} SYSTEM PRIVATE ${${headers}})
    target_link_libraries(stand_in_${driver} PRIVATE gpurepro_options)
    set_target_properties(stand_in_${driver} PROPERTIES OUTPUT_NAME ${library} SOVERSION ${version}
      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/stand-in-drivers)
    # The launchers that `run --prepare` builds have no sanitizer runtime to offer.
    target_compile_options(stand_in_${driver} PRIVATE -fno-sanitize=all)
    target_link_options(stand_in_${driver} PRIVATE -fno-sanitize=all)
    add_dependencies(gpurepro-tests stand_in_${driver})
  endif()
endfunction()

stand_in_driver(cuda cuda 1)
if(GPUREPRO_HIP_INCLUDE)
  file(STRINGS ${GPUREPRO_HIP_INCLUDE}/hip/hip_version.h hip_major REGEX "define HIP_VERSION_MAJOR")
  string(REGEX MATCH "[0-9]+" hip_major "${hip_major}")
  stand_in_driver(hip amdhip64 ${hip_major})
endif()
