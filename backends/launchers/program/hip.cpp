// HIP's module API.
#include "backends/launchers/program/driver.h"

#define __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <hip/hip_runtime_api.h>

namespace gpurepro::launcher {
namespace {

void *driver = nullptr;
hipModule_t loaded = nullptr;

#define HIP(name) DRIVER_FUNCTION(driver, name)

hipDeviceptr_t pointerTo(uint64_t address) {
  return reinterpret_cast<hipDeviceptr_t>(address); // NOLINT(performance-no-int-to-ptr)
}

} // namespace

std::string errorName(int result) { return HIP(hipGetErrorName)(static_cast<hipError_t>(result)); }

DeviceFacts openDevice(int ordinal) {
  // The release that these headers describe comes first.
  driver = loadDriver({"libamdhip64.so." + std::to_string(HIP_VERSION_MAJOR), "libamdhip64.so",
                       "/opt/rocm/lib/libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6"});
  int count = 0;
  need("hipGetDeviceCount", HIP(hipGetDeviceCount)(&count));
  need("hipSetDevice", HIP(hipSetDevice)(ordinal));
  // Later releases have added fields at the end, which the driver fills.
  hipDeviceProp_t properties[4] = {};
  need("hipGetDeviceProperties", HIP(hipGetDeviceProperties)(properties, ordinal));
  return {properties->gcnArchName, properties->name};
}

void loadModule(const std::string &image) {
  // The runtime may go on reading the image after it has loaded it.
  static const std::string kept = image;
  check("hipModuleLoadData", HIP(hipModuleLoadData)(&loaded, kept.data()));
}

uint64_t upload(const std::string &bytes) {
  void *address = nullptr;
  need("hipMalloc", HIP(hipMalloc)(&address, bytes.size()));
  need("hipMemcpy", HIP(hipMemcpy)(address, bytes.data(), bytes.size(), hipMemcpyHostToDevice));
  return reinterpret_cast<uint64_t>(address);
}

void download(uint64_t address, std::string &bytes) {
  check("hipMemcpy",
        HIP(hipMemcpy)(bytes.data(), pointerTo(address), bytes.size(), hipMemcpyDeviceToHost));
}

void launchAndWait(const KernelLaunch &launch) {
  hipFunction_t function = nullptr;
  check("hipModuleGetFunction", HIP(hipModuleGetFunction)(&function, loaded, launch.symbol.c_str()),
        launch.symbol);
  // HIP documents `kernelParams` as not implemented, so the arguments are packed, each aligned.
  std::string packed;
  for (const Argument &argument : launch.arguments) {
    size_t bytes = argument.kind == Argument::Int32 ? 4 : 8;
    packed.resize((packed.size() + bytes - 1) / bytes * bytes);
    packed.append(reinterpret_cast<const char *>(&argument.value), bytes);
  }
  size_t size = packed.size();
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, packed.data(), HIP_LAUNCH_PARAM_BUFFER_SIZE,
                   &size, HIP_LAUNCH_PARAM_END};
  check("hipModuleLaunchKernel",
        HIP(hipModuleLaunchKernel)(function, launch.grid, 1, 1, launch.block, 1, 1,
                                   /*sharedMemBytes=*/0, /*stream=*/nullptr,
                                   /*kernelParams=*/nullptr, extra),
        launch.symbol);
  check("hipDeviceSynchronize", HIP(hipDeviceSynchronize)(), launch.symbol);
}

} // namespace gpurepro::launcher
