// What a launcher needs of a vendor's driver: cuda.cpp and hip.cpp each define it. A call that
// fails ends the program.
#pragma once

#include "backends/launchers/plan.h"

namespace gpurepro::launcher {

struct DeviceFacts {
  std::string architecture;
  std::string name;
};

DeviceFacts openDevice(int ordinal);
void loadModule(const std::string &image);
/// Returns the copy's address on the device.
uint64_t upload(const std::string &bytes);
void download(uint64_t address, std::string &bytes);
/// Waits for the kernel to end. Pointers among the arguments are addresses by now.
void launchAndWait(const KernelLaunch &launch);
std::string errorName(int result);

// In main.cpp, for both. Either vendor's `result` is 0 for success.

/// Until a module is loaded, nothing that fails is the kernel's or its compiler's fault.
void need(const char *call, int result);
void check(const char *call, int result, const std::string &symbol = "");

/// The first of these libraries that loads.
void *loadDriver(const std::vector<std::string> &names);
void *findInDriver(void *driver, const char *name);

} // namespace gpurepro::launcher

/// The driver's function as the vendor's header declares it. The header may rename it to the
/// version that it describes, so the name is expanded before it is quoted.
#define DRIVER_FUNCTION(driver, name)                                                              \
  reinterpret_cast<decltype(&(name))>(::gpurepro::launcher::findInDriver(driver, QUOTED(name)))
#define QUOTED(name) #name
