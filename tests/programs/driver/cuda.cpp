// A stand-in for libcuda.so.1.
#include "tests/programs/driver/device.h"

#include <cuda.h>

#include <cstring>
#include <elf.h>

namespace {

stand_in::Gpu gpu;
bool initialized = false;
bool current = false;

CUresult unless(bool fine, CUresult error) { return fine ? CUDA_SUCCESS : error; }

void *host(CUdeviceptr address) {
  return reinterpret_cast<void *>(address); // NOLINT(performance-no-int-to-ptr)
}

CUresult copy(void *to, const void *from, size_t bytes, CUdeviceptr onDevice) {
  if (!gpu.owns(host(onDevice), bytes))
    return CUDA_ERROR_INVALID_VALUE;
  std::memcpy(to, from, bytes);
  return CUDA_SUCCESS;
}

} // namespace

CUresult cuGetErrorName(CUresult error, const char **name) {
  *name = error == CUDA_ERROR_ILLEGAL_ADDRESS  ? "CUDA_ERROR_ILLEGAL_ADDRESS"
          : error == CUDA_ERROR_INVALID_DEVICE ? "CUDA_ERROR_INVALID_DEVICE"
                                               : nullptr;
  return unless(*name, CUDA_ERROR_INVALID_VALUE);
}

CUresult cuInit(unsigned flags) {
  initialized = flags == 0;
  return unless(initialized, CUDA_ERROR_INVALID_VALUE);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  *device = ordinal;
  return initialized ? unless(ordinal < stand_in::DeviceCount, CUDA_ERROR_INVALID_DEVICE)
                     : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice) {
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 8 : 6;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice) {
  std::strncpy(name, "Stand-in GPU", length);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  gpu.device = device;
  *context = reinterpret_cast<CUcontext>(&gpu);
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current = context == reinterpret_cast<CUcontext>(&gpu);
  return unless(current, CUDA_ERROR_INVALID_CONTEXT);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  *module = reinterpret_cast<CUmodule>(&gpu.image);
  return current ? unless(gpu.load(image, EM_CUDA), CUDA_ERROR_INVALID_IMAGE)
                 : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  *function = reinterpret_cast<CUfunction>(gpu.function(name));
  return unless(module && *function, CUDA_ERROR_NOT_FOUND);
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  *address = reinterpret_cast<CUdeviceptr>(gpu.allocate(bytes));
  return unless(current && bytes > 0, CUDA_ERROR_INVALID_VALUE);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) {
  return copy(host(to), from, bytes, to);
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) {
  return copy(to, host(from), bytes, from);
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ,
                        unsigned blockX, unsigned blockY, unsigned blockZ, unsigned, CUstream,
                        void **parameters, void **extra) {
  if (!parameters || extra || gridX == 0 || blockX > 1024 || gridY * gridZ * blockY * blockZ != 1)
    return CUDA_ERROR_INVALID_VALUE;
  const std::string &name = *reinterpret_cast<std::string *>(function);
  std::vector<uint64_t> arguments;
  for (char kind : stand_in::Gpu::parameters(name))
    std::memcpy(&arguments.emplace_back(), *parameters++, kind == 'p' ? 8 : 4);
  return unless(gpu.launch(name, uint64_t{gridX} * blockX, arguments), CUDA_ERROR_INVALID_VALUE);
}

CUresult cuCtxSynchronize() { return unless(!gpu.faulted, CUDA_ERROR_ILLEGAL_ADDRESS); }
