// A stand-in for libamdhip64.so.
#include "tests/programs/driver/device.h"

#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

#include <cstring>
#include <elf.h>

namespace {

stand_in::Gpu gpu;

hipError_t unless(bool fine, hipError_t error) { return fine ? hipSuccess : error; }

} // namespace

const char *hipGetErrorName(hipError_t error) {
  return error == hipErrorIllegalAddress  ? "hipErrorIllegalAddress"
         : error == hipErrorInvalidDevice ? "hipErrorInvalidDevice"
                                          : "hipErrorUnknown";
}

hipError_t hipGetDeviceCount(int *count) {
  *count = stand_in::DeviceCount;
  return hipSuccess;
}

hipError_t hipSetDevice(int ordinal) {
  gpu.device = ordinal;
  return unless(ordinal < stand_in::DeviceCount, hipErrorInvalidDevice);
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int) {
  std::strcpy(properties->name, "Stand-in GPU");
  std::strcpy(properties->gcnArchName, "gfx90a:sramecc+:xnack-");
  return hipSuccess;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  *module = reinterpret_cast<hipModule_t>(&gpu.image);
  return unless(gpu.load(image, EM_AMDGPU), hipErrorInvalidImage);
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  *function = reinterpret_cast<hipFunction_t>(gpu.function(name));
  return unless(module && *function, hipErrorNotFound);
}

hipError_t hipMalloc(void **address, size_t bytes) {
  *address = gpu.allocate(bytes);
  return hipSuccess;
}

hipError_t hipMemcpy(void *to, const void *from, size_t bytes, hipMemcpyKind kind) {
  if (!gpu.owns(kind == hipMemcpyHostToDevice ? to : from, bytes))
    return hipErrorInvalidValue;
  std::memcpy(to, from, bytes);
  return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX, unsigned, unsigned,
                                 unsigned blockX, unsigned, unsigned, unsigned, hipStream_t,
                                 void **parameters, void **extra) {
  if (parameters || !extra || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER ||
      extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE || extra[4] != HIP_LAUNCH_PARAM_END)
    return hipErrorInvalidValue;
  const std::string &name = *reinterpret_cast<std::string *>(function);
  std::string kinds = stand_in::Gpu::parameters(name);
  // A catalog kernel's indices have 64 bits on AMD, and those of a retargeted dump 32.
  size_t size = *static_cast<size_t *>(extra[3]);
  size_t indexBytes = size == 8 * kinds.size() ? 8 : 4;
  std::vector<uint64_t> arguments;
  size_t offset = 0;
  for (char kind : kinds) {
    size_t bytes = kind == 'p' ? 8 : indexBytes;
    offset += offset % bytes;
    std::memcpy(&arguments.emplace_back(), static_cast<char *>(extra[1]) + offset, bytes);
    offset += bytes;
  }
  return unless(offset == size && gpu.launch(name, uint64_t{gridX} * blockX, arguments),
                hipErrorInvalidValue);
}

hipError_t hipDeviceSynchronize() { return unless(!gpu.faulted, hipErrorIllegalAddress); }
