# What is installed beside the programs, and the two packages.
add_custom_command(OUTPUT gpurepro.1.gz
  COMMAND gpurepro --manual-page >gpurepro.1
  COMMAND gzip -9nf gpurepro.1
  DEPENDS gpurepro)
add_custom_target(manual-page ALL DEPENDS gpurepro.1.gz)

set(docs share/doc/gpurepro)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpurepro.1.gz DESTINATION share/man/man1)
install(FILES completions/gpurepro.bash DESTINATION share/bash-completion/completions RENAME gpurepro)
install(FILES completions/_gpurepro DESTINATION share/zsh/vendor-completions)
install(FILES completions/gpurepro.fish DESTINATION share/fish/vendor_completions.d)
install(FILES ../../README.md ../../CHANGELOG.md DESTINATION ${docs})
install(FILES ../../LICENSE DESTINATION ${docs} RENAME copyright)
install(DIRECTORY ../../docs ../../examples DESTINATION ${docs} USE_SOURCE_PERMISSIONS)

install(PROGRAMS ../slurm-nightly DESTINATION ${docs}/examples/nightly)

set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "reproduce, bisect and reduce GPU compiler failures")
set(CPACK_STRIP_FILES ON)
if(GPUREPRO_PORTABLE)
  foreach(package llvm-22-dev libmlir-22-dev libclang-22-dev libstdc++-12-dev libarchive-dev
      libre2-dev libsqlite3-dev nettle-dev libacl1-dev liblzma-dev liblz4-dev libbz2-dev zlib1g-dev
      libzstd-dev libboost1.81-dev libcli11-dev libtomlplusplus-dev)
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${docs}/licenses RENAME ${package})
  endforeach()
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME gpurepro-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
else()
  set(CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The gpurepro authors")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Finds the failing hlo_to_kernel, nvcc or hipcc invocation in a build log,
replays it on real toolchains, and writes an issue with a minimal repro.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # g++ is nvcc's host compiler, and a conda client needs the certificates.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "bubblewrap, ca-certificates, g++, libllvm22")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "hipcc, unzip")
endif()
include(CPack)
