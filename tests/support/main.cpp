// The tests see their own cache and Debian's toolchains, and none of the user's, so that a CUDA in
// a conda environment cannot move a boundary that a test expects.
#include "backends/support/files.h"

#include <gmock/gmock.h>

int main(int argc, char **argv) {
  using gpurepro::environmentValue;
  std::string cache = environmentValue("XDG_CACHE_HOME");
  cache = (cache.empty() ? environmentValue("HOME") + "/.cache" : cache) + "/gpurepro-tests";
  ::setenv("XDG_CACHE_HOME", cache.c_str(), /*replace=*/1);
  ::setenv("GPUREPRO_TOOLCHAIN_PATH", "/usr:/usr/lib/llvm-{15,19,22}", /*replace=*/1);
  for (const char *name :
       {"CUDAHOSTCXX", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "HIP_CLANG_PATH",
        "HIP_PATH", "ROCM_PATH", "CPATH", "CPLUS_INCLUDE_PATH"})
    ::unsetenv(name);
  ::testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
