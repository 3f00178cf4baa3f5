// A launcher: runs a plan on a GPU, and is all that a hung or crashed kernel takes down.
//   launcher ORDINAL          prints the device's architecture and name
//   launcher ORDINAL MODULE   runs plan.txt on inputs.bin, writes outputs.bin, and compares that
//                             with expected.bin, all in the working folder
#include "backends/launchers/program/driver.h"

#include <cstdlib>
#include <dlfcn.h>
#include <fstream>
#include <iostream>
#include <sstream>

namespace gpurepro::launcher {
namespace {

constexpr int badUsage = 2;

[[noreturn]] void stop(int status, const std::string &message) {
  std::cout.flush();
  std::cerr << message << '\n';
  // A driver in trouble may hang in its exit handlers.
  std::_Exit(status);
}

std::string failureOf(const char *call, int result) {
  return call + (" failed: " + errorName(result));
}

std::string readWhole(const std::string &name) {
  std::ifstream file(name, std::ios::binary);
  if (!file)
    stop(badUsage, "cannot read " + name);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

std::string runPlan(const Plan &plan, const std::string &module) {
  loadModule(readWhole(module));
  std::string outputs(plan.outputBytes, guardByte);
  uint64_t inputAddress = upload(readWhole("inputs.bin"));
  uint64_t outputAddress = upload(outputs);
  for (KernelLaunch launch : plan.launches) {
    for (Argument &argument : launch.arguments)
      argument.value += argument.kind == Argument::Input    ? inputAddress
                        : argument.kind == Argument::Output ? outputAddress
                                                            : 0;
    launchAndWait(launch);
  }
  download(outputAddress, outputs);
  return outputs;
}

int run(const std::vector<std::string> &args) {
  int ordinal = 0;
  if (args.empty() || args.size() > 2 || !(std::istringstream(args[0]) >> ordinal))
    stop(badUsage, "usage: launcher ORDINAL [MODULE]");
  DeviceFacts device = openDevice(ordinal);
  if (args.size() == 1) {
    std::cout << device.architecture << ' ' << device.name << '\n';
    return 0;
  }
  std::optional<Plan> plan = Plan::parse(readWhole("plan.txt"));
  std::string expected = readWhole("expected.bin");
  if (!plan || expected.size() != plan->outputBytes)
    stop(badUsage, "plan.txt or expected.bin is damaged, or from another version of gpurepro");
  std::string outputs = runPlan(*plan, args[1]);
  if (!(std::ofstream("outputs.bin", std::ios::binary) << outputs << std::flush))
    stop(badUsage, "cannot write outputs.bin");
  std::optional<Mismatch> mismatch = firstMismatch(*plan, expected, outputs);
  if (mismatch)
    std::cerr << mismatch->describe(*plan);
  return mismatch ? 1 : 0;
}

} // namespace

void need(const char *call, int result) {
  if (result != 0)
    stop(noDeviceStatus, failureOf(call, result));
}

void check(const char *call, int result, const std::string &symbol) {
  if (result != 0)
    stop(1, errorPrefix + failureOf(call, result) + (symbol.empty() ? "" : "\n  in " + symbol));
}

void *loadDriver(const std::vector<std::string> &names) {
  std::string firstComplaint;
  for (const std::string &name : names) {
    if (void *driver = ::dlopen(name.c_str(), RTLD_NOW))
      return driver;
    if (firstComplaint.empty())
      firstComplaint = ::dlerror();
  }
  stop(noDeviceStatus, "no driver is installed (" + firstComplaint + ")");
}

void *findInDriver(void *driver, const char *name) {
  void *function = ::dlsym(driver, name);
  if (!function)
    stop(noDeviceStatus, std::string("the driver has no ") + name);
  return function;
}

} // namespace gpurepro::launcher

int main(int argc, char **argv) { return gpurepro::launcher::run({argv + 1, argv + argc}); }
