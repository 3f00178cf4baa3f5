#include "backends/toolchain/libraries.h"

#include "backends/support/regex.h"
#include "backends/support/text.h"

#include "llvm/ADT/STLExtras.h"

#include <re2/set.h>

namespace gpurepro {
namespace {

constexpr ToolkitLibrary libraries[] = {
    {"cuBLAS", "libcublas-dev", R"((?:cublas|nvblas)\w*\.h)", "cublas_v2.h"},
    {"cuRAND", "libcurand-dev", R"(curand\w*\.h)", "curand.h"},
    {"cuSPARSE", "libcusparse-dev", R"(cusparse(?:_v2)?\.h)", "cusparse.h"},
    {"cuSOLVER", "libcusolver-dev", R"(cusolver(?:Dn|Sp|Rf|Mg|_common)\w*\.h)", "cusolverDn.h"},
    {"cuFFT", "libcufft-dev", R"((?:cufft(?:Xt|w)?|cudalibxt)\.h)", "cufft.h"},
    {"cuDNN", "libcudnn-dev", R"(cudnn(?:_version|_backend|_v\d)?\.h)", "cudnn.h"},
    {"cuFile", "libcufile-dev", R"(cufile\.h)", "cufile.h"},
    {"NPP", "libnpp-dev", R"(npp\w*\.h)", "npp.h"},
    {"nvJPEG", "libnvjpeg-dev", R"(nvjpeg\.h)", "nvjpeg.h"},
    {"nvJitLink", "libnvjitlink-dev", R"(nvJitLink\.h)", "nvJitLink.h"},
    {"nvFatbin", "libnvfatbin-dev", R"(nvFatbin\.h)", "nvFatbin.h"},
    {"NVTX", "cuda-nvtx-dev", R"(nvtx3/.*|nvToolsExt\w*\.h)", "nvtx3/nvToolsExt.h"},
    {"NVML", "cuda-nvml-dev", R"(nvml\.h)", "nvml.h"},
    {"CUPTI", "cuda-cupti-dev", R"((?:cupti|nvperf)\w*\.h)", "cupti.h"},
    {"NVRTC", "cuda-nvrtc-dev", R"(nvrtc\.h)", "nvrtc.h"},
    {"the profiler API", "cuda-profiler-api", R"(cuda_profiler_api\.h|cudaProfiler\.h)",
     "cuda_profiler_api.h"},
};

} // namespace

const ToolkitLibrary *libraryOfHeader(StringRef header) {
  static const RE2::Set patterns = [] {
    RE2::Set set({}, RE2::ANCHOR_BOTH);
    for (const ToolkitLibrary &library : libraries)
      set.Add(library.headers, nullptr);
    set.Compile();
    return set;
  }();
  std::vector<int> rows;
  return patterns.Match(header.str(), &rows) ? &libraries[rows[0]] : nullptr;
}

static std::vector<const ToolkitLibrary *> librariesNamedIn(const Files &files, const RE2 &naming) {
  std::vector<const ToolkitLibrary *> found;
  for (const auto &[name, text] : files)
    for (const std::string &header : allGroups(text, naming))
      if (const ToolkitLibrary *library = libraryOfHeader(header))
        addOnce(found, library);
  return found;
}

std::vector<const ToolkitLibrary *> librariesIncludedBy(const Files &files) {
  static const LazyRE2 include = {R"(#\s*include\s*[<"]([^>"\n]+))"};
  return librariesNamedIn(files, *include);
}

std::vector<const ToolkitLibrary *> librariesProbedBy(const Files &files) {
  static const LazyRE2 probe = {R"((?:has_include|HAS_INCLUDE) *\( *[<"]([^>"\n]+))"};
  return librariesNamedIn(files, *probe);
}

Path libraryFolderOf(const Toolchain &toolchain) {
  static const Path fetched = realPath(cacheFolder() / "toolchains");
  for (auto [release, root] : llvm::zip(toolchain.releases, toolchain.roots))
    if (release.family == Family::Cuda)
      return (isInside(root, fetched)
                  ? root
                  : fetched / ("cuda-" + release.version.getAsString() + "-headers")) /
             "library-headers";
  return {};
}

Path libraryMarker(const Path &folder, const ToolkitLibrary &library) {
  return folder / (std::string(".") + library.package);
}

Toolchain withLibraryHeaders(Toolchain toolchain) {
  if (toolchain.has(Role::CudaHeaders))
    if (Path folder = libraryFolderOf(toolchain); isFolder(folder))
      toolchain.parts[Role::LibraryHeaders] = folder;
  return toolchain;
}

} // namespace gpurepro
