// The CUDA driver API.
#include "backends/launchers/program/driver.h"

#include <cuda.h>

namespace gpurepro::launcher {
namespace {

void *driver = nullptr;
CUmodule loaded = nullptr;

#define CUDA(name) DRIVER_FUNCTION(driver, name)

} // namespace

std::string errorName(int result) {
  const char *name = nullptr;
  CUDA(cuGetErrorName)(static_cast<CUresult>(result), &name);
  return name ? name : "error " + std::to_string(result);
}

DeviceFacts openDevice(int ordinal) {
  driver = loadDriver({"libcuda.so.1"});
  need("cuInit", CUDA(cuInit)(0));
  CUdevice device = 0;
  need("cuDeviceGet", CUDA(cuDeviceGet)(&device, ordinal));
  auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    need("cuDeviceGetAttribute", CUDA(cuDeviceGetAttribute)(&value, which, device));
    return std::to_string(value);
  };
  char name[256] = {};
  need("cuDeviceGetName", CUDA(cuDeviceGetName)(name, sizeof name - 1, device));
  CUcontext context = nullptr;
  need("cuDevicePrimaryCtxRetain", CUDA(cuDevicePrimaryCtxRetain)(&context, device));
  need("cuCtxSetCurrent", CUDA(cuCtxSetCurrent)(context));
  return {"sm_" + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
              attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          name};
}

void loadModule(const std::string &image) {
  // PTX must end in a null, as c_str does.
  check("cuModuleLoadData", CUDA(cuModuleLoadData)(&loaded, image.c_str()));
}

uint64_t upload(const std::string &bytes) {
  CUdeviceptr address = 0;
  need("cuMemAlloc", CUDA(cuMemAlloc)(&address, bytes.size()));
  need("cuMemcpyHtoD", CUDA(cuMemcpyHtoD)(address, bytes.data(), bytes.size()));
  return address;
}

void download(uint64_t address, std::string &bytes) {
  check("cuMemcpyDtoH", CUDA(cuMemcpyDtoH)(bytes.data(), address, bytes.size()));
}

void launchAndWait(const KernelLaunch &launch) {
  CUfunction function = nullptr;
  check("cuModuleGetFunction", CUDA(cuModuleGetFunction)(&function, loaded, launch.symbol.c_str()),
        launch.symbol);
  // The driver reads as many bytes as each parameter has, and the hosts are little-endian.
  std::vector<Argument> arguments = launch.arguments;
  std::vector<void *> parameters;
  parameters.reserve(arguments.size());
  for (Argument &argument : arguments)
    parameters.push_back(&argument.value);
  check("cuLaunchKernel",
        CUDA(cuLaunchKernel)(function, launch.grid, 1, 1, launch.block, 1, 1, /*sharedMemBytes=*/0,
                             /*hStream=*/nullptr, parameters.data(), /*extra=*/nullptr),
        launch.symbol);
  check("cuCtxSynchronize", CUDA(cuCtxSynchronize)(), launch.symbol);
}

} // namespace gpurepro::launcher
