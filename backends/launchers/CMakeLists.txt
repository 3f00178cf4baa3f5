# A launcher is built where its vendor's header is found. The driver is loaded at run time.
if(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(cache $ENV{XDG_CACHE_HOME})
else()
  set(cache $ENV{HOME}/.cache)
endif()
set(fetched ${cache}/gpurepro/toolchains/cuda-*/targets/*
  ${cache}/gpurepro-tests/gpurepro/toolchains/cuda-*/targets/*)
file(GLOB cuda_folders /usr/local/cuda* /opt/cuda ${fetched})
find_path(GPUREPRO_CUDA_INCLUDE cuda.h
  HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS ${cuda_folders} PATH_SUFFIXES include)
find_path(GPUREPRO_HIP_INCLUDE hip/hip_runtime_api.h
  HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)

# A header that is installed later gets its launcher at the next build.
if(NOT GPUREPRO_CUDA_INCLUDE)
  list(TRANSFORM fetched APPEND /include/cuda.h)
  file(GLOB awaited CONFIGURE_DEPENDS /usr/local/cuda*/include/cuda.h ${fetched})
endif()
if(NOT GPUREPRO_HIP_INCLUDE)
  file(GLOB awaited CONFIGURE_DEPENDS
    /usr/include/hip/hip_runtime_api.h /opt/rocm/include/hip/hip_runtime_api.h)
endif()

add_library(gpurepro_launcher_common OBJECT plan.cpp program/main.cpp)
target_link_libraries(gpurepro_launcher_common PRIVATE gpurepro_options)
foreach(driver cuda hip)
  string(TOUPPER GPUREPRO_${driver}_INCLUDE headers)
  if(${headers})
    gpurepro_helper(gpurepro-launch-${driver} program/${driver}.cpp)
    target_include_directories(gpurepro-launch-${driver} SYSTEM PRIVATE ${${headers}})
    target_link_libraries(gpurepro-launch-${driver} PRIVATE gpurepro_launcher_common ${CMAKE_DL_LIBS})
  else()
    message(STATUS "No ${driver} headers: `gpurepro run` will need --prepare for those GPUs")
  endif()
endforeach()

# `gpurepro run --prepare` hands these on.
file(GLOB shipped CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} plan.* program/*)
foreach(file IN LISTS shipped)
  configure_file(${file} ${CMAKE_BINARY_DIR}/${GPUREPRO_HELPER_DIR}/launchers/${file} COPYONLY)
endforeach()
install(DIRECTORY ${CMAKE_BINARY_DIR}/${GPUREPRO_HELPER_DIR}/launchers DESTINATION ${GPUREPRO_HELPER_DIR})
