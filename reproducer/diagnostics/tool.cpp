#include "reproducer/diagnostics/tool.h"

#include "backends/support/regex.h"

namespace gpurepro {

using llvm::StringRef;

namespace {

constexpr std::pair<const char *, Tool> otherNames[] = {
    {"clang++", Tool::Clang},
    {"clang-cl", Tool::Clang},
    {"amdclang", Tool::Clang},
    {"amdclang++", Tool::Clang},
    {"ld.lld", Tool::Lld},
    {"amdlld", Tool::Lld},
    {"nvcc_wrapper", Tool::Nvcc},
    {"cudafe", Tool::Cudafe},
    {"ptxas-blackwell", Tool::Ptxas},
    {"clang_offload_bundler", Tool::Bundler},
    {"tf_to_gpu_binary", Tool::TfToKernel},
};

} // namespace

StringRef baseName(StringRef path) { return path.substr(path.find_last_of("/\\") + 1); }

std::optional<Tool> toolNamed(StringRef program) {
  StringRef name = baseName(program);
  for (StringRef extension : {".exe", ".bat", ".bin", ".pl", ".real"})
    name.consume_back_insensitive(extension);
  if (auto [stem, version] = name.rsplit('-');
      !version.empty() && version.ltrim("0123456789.").empty())
    name = stem;
  // A cross compiler carries its triple: x86_64-conda-linux-gnu-clang++.
  if (name.ends_with("-clang") || name.ends_with("-clang++"))
    return Tool::Clang;
  for (auto [otherName, tool] : otherNames)
    if (name == otherName)
      return tool;
  std::optional<Tool> tool = parseEnum<Tool>(name);
  // The rest are libraries, and a program of that name is something else.
  return tool && *tool < Tool::Triton ? tool : std::nullopt;
}

bool isHostCompiler(StringRef program) {
  static const LazyRE2 name = {R"((?:\w+-)*(?:[gc]\+\+|g?cc)(?:-\d+)?)"};
  return matches(baseName(program), *name);
}

std::optional<Role> roleOf(Tool tool) {
  return tool == Tool::Bundler      ? Role::Bundler
         : tool == Tool::TfToKernel ? Role::KernelGenerator
                                    : parseEnum<Role>(spell(tool));
}

std::optional<Vendor> vendorOf(Tool tool) {
  switch (tool) {
  case Tool::Nvcc:
  case Tool::Cudafe:
  case Tool::Cicc:
  case Tool::Ptxas:
  case Tool::Fatbinary:
  case Tool::Nvlink:
  case Tool::Nvrtc:
  case Tool::CudaRuntime:
    return Vendor::Cuda;
  case Tool::Hipcc:
  case Tool::Bundler:
  case Tool::Hiprtc:
  case Tool::HipRuntime:
    return Vendor::Rocm;
  default:
    return std::nullopt;
  }
}

} // namespace gpurepro
