#include "reproducer/run/device.h"

#include "backends/support/regex.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro {

using kernels::Platform;

Expected<DeviceChoice> DeviceChoice::parse(StringRef text) {
  static const LazyRE2 form = {R"(cpu|(gpu|cuda|rocm|hip)(?::\d{1,4})?|\d{1,4})"};
  std::string kind;
  if (!matches(text, *form, &kind))
    return badInput("'" + abbreviate(printable(text), 60) + "' is not a device",
                    "write cpu, gpu, cuda, rocm, or one with its number, such as cuda:1");
  DeviceChoice choice = {parseEnum<Platform>(text == "cpu"   ? "cpu"
                                             : kind == "hip" ? "rocm"
                                                             : kind)};
  text.drop_until(llvm::isDigit).getAsInteger(10, choice.ordinal);
  return choice;
}

Expected<Gpu> findGpu(const DeviceChoice &choice, Platform preferred) {
  std::vector<Family> families = {Family::Cuda, Family::Rocm};
  if (choice.platform.value_or(preferred) == Platform::Rocm)
    std::ranges::reverse(families);
  families.resize(choice.platform ? 1 : 2);
  Strings reasons;
  for (Family family : families) {
    Expected<Gpu> gpu = findGpu(family, choice.ordinal);
    if (gpu)
      return gpu;
    Problem problem = toProblem(gpu.takeError());
    if (problem.kind != ProblemKind::Unavailable)
      return raise(problem);
    reasons.push_back(problem.text());
  }
  return unavailable(llvm::join(reasons, "; "));
}

} // namespace gpurepro
