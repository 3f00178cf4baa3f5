# The libraries, as targets that are shared ones by default and static ones in the tarball.
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(MLIR REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/mlir)
find_package(Clang REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/clang)
find_package(Boost 1.81 REQUIRED COMPONENTS filesystem)
find_package(CLI11 REQUIRED)
find_package(LibArchive REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
# Used as a header alone, so that no command pays to load it.
find_path(GPUREPRO_TOML_INCLUDE toml++/toml.h REQUIRED)

function(gpurepro_library name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SHARED;STATIC")
  add_library(gpurepro::${name} INTERFACE IMPORTED)
  if(GPUREPRO_PORTABLE)
    target_link_libraries(gpurepro::${name} INTERFACE ${given_STATIC})
  else()
    target_link_libraries(gpurepro::${name} INTERFACE ${given_SHARED})
  endif()
endfunction()

# Their CMake targets lead to the shared libLLVM, so the files are named. lld takes any order.
foreach(project LLVM MLIR clang)
  file(GLOB ${project}_archives ${LLVM_LIBRARY_DIR}/lib${project}*.a)
endforeach()
set(compressors -l:libz.a -l:libzstd.a)
gpurepro_library(support SHARED LLVMSupport LLVMDemangle STATIC ${LLVM_archives} ${compressors})
gpurepro_library(mlir SHARED MLIR LLVM STATIC ${MLIR_archives} gpurepro::support)
gpurepro_library(clang SHARED clang-cpp LLVM STATIC ${clang_archives} gpurepro::support)
gpurepro_library(re2 SHARED PkgConfig::RE2 STATIC -l:libre2.a)
# With the same flags either way, the second build comes from ccache.
target_compile_options(gpurepro::re2 INTERFACE ${RE2_CFLAGS_OTHER})
gpurepro_library(sqlite SHARED SQLite::SQLite3 STATIC -l:libsqlite3.a)
gpurepro_library(archive SHARED LibArchive::LibArchive
  STATIC -l:libarchive.a -l:libnettle.a -l:libacl.a -l:liblzma.a -l:liblz4.a -l:libbz2.a ${compressors})

# Built either way, so that the linter sees it.
add_library(gpurepro_glibc_floor STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/glibc_floor.cpp)
if(GPUREPRO_PORTABLE)
  add_link_options(-static-libstdc++ -static-libgcc -Wl,--gc-sections
    -Wl,--wrap=arc4random,--wrap=arc4random_buf,--wrap=_dl_find_object,--wrap=hypot,--wrap=hypotf)
  link_libraries(gpurepro_glibc_floor)
endif()
