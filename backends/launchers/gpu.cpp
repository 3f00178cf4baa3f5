#include "backends/launchers/gpu.h"

#include "llvm/ADT/STLExtras.h"

#include <mutex>

namespace gpurepro {
namespace {

std::string makerOf(Vendor vendor) { return vendor == Vendor::Rocm ? "AMD" : "NVIDIA"; }

/// No kernel runs here, so there is no sandbox, and NVIDIA's driver can make its device files.
Expected<Gpu> askDriver(Vendor vendor, unsigned ordinal) {
  Finished answer = TRY(runProcess({.argv = {TRY(launcherProgram(vendor)), std::to_string(ordinal)},
                                    .limits = {.seconds = 60},
                                    .streams = Streams::Separate}));
  StringRef reason = StringRef(answer.errors).trim();
  if (!answer.status.ok())
    return unavailable("no " + makerOf(vendor) + " GPU " + std::to_string(ordinal) + ": " +
                       (reason.empty() ? answer.status.text() : abbreviate(reason, 400)));
  auto [arch, name] = StringRef(answer.output).trim().split(' ');
  return Gpu{vendor, ordinal, arch.str(), name.str()};
}

} // namespace

Expected<Gpu> findGpu(Vendor vendor, unsigned ordinal) {
  static std::mutex mutex;
  static std::map<std::pair<Vendor, unsigned>, Gpu> found;
  std::lock_guard guard(mutex);
  if (!found.contains({vendor, ordinal})) {
    Gpu gpu = TRY(askDriver(vendor, ordinal));
    found[{vendor, ordinal}] = gpu;
  }
  return found[{vendor, ordinal}];
}

Expected<Path> launcherProgram(Vendor vendor) {
  bool amd = vendor == Vendor::Rocm;
  Path program = helperProgram(amd ? "gpurepro-launch-hip" : "gpurepro-launch-cuda");
  if (isFile(program))
    return program;
  return unavailable(
      "gpurepro was built without " + makerOf(vendor) + "'s headers",
      std::string(amd ? "install HIP" : "run `gpurepro toolchains install cuda@latest`") +
          ", then build gpurepro again");
}

Launch withGpuAccess(Launch launch) {
  Sandbox &sandbox = *launch.sandbox;
  for (const char *pattern : {"/dev/nvidia*", "/dev/kfd", "/dev/dri", "/dev/dxg"})
    llvm::append_range(sandbox.devices, globPaths(pattern));
  for (const char *pattern : {"/opt/rocm*", "/opt/amdgpu", "/usr/local/nvidia",
                              "/usr/local/cuda*/compat", "/run/opengl-driver"})
    llvm::append_range(sandbox.readable, globPaths(pattern));
  for (Path folder : splitList(environmentValue("LD_LIBRARY_PATH"), ':'))
    if (folder.is_absolute())
      sandbox.readable.push_back(folder);
  for (std::string name :
       {"LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "HIP_VISIBLE_DEVICES",
        "ROCR_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION"})
    if (std::string value = environmentValue(name.c_str()); !value.empty())
      launch.environment.insert(launch.environment.begin(), name + "=" + value);
  return launch;
}

Expected<Files> launcherSources() {
  Files sources;
  for (auto &[name, text] : TRY(readFiles(helperProgram("launchers"))))
    sources[name.ends_with("run.sh") ? "run.sh" : "backends/launchers/" + name] = std::move(text);
  if (!sources.contains("run.sh"))
    return failed("the launchers' sources are missing from " + helperProgram("launchers").string(),
                  "install gpurepro again");
  return sources;
}

} // namespace gpurepro
