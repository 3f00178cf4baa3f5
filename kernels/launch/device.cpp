#include "kernels/launch/device.h"

#include "backends/support/regex.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro {

Expected<DeviceChoice> DeviceChoice::parse(StringRef text) {
  static const LazyRE2 form = {R"(cpu|(gpu|cuda|rocm|hip)(?::\d{1,4})?|\d{1,4})"};
  std::string kind;
  if (!matches(text, *form, &kind))
    return badInput("'" + abbreviate(printable(text), 60) + "' is not a device",
                    "write cpu, gpu, cuda, rocm, or one with its number, such as cuda:1");
  DeviceChoice choice = {parseEnum<Vendor>(kind == "hip" ? "rocm" : kind), text == "cpu"};
  text.drop_until(llvm::isDigit).getAsInteger(10, choice.ordinal);
  return choice;
}

Expected<Gpu> findGpu(const DeviceChoice &choice, Vendor preferred) {
  std::vector<Vendor> vendors = {Vendor::Cuda, Vendor::Rocm};
  if (choice.vendor.value_or(preferred) == Vendor::Rocm)
    std::ranges::reverse(vendors);
  vendors.resize(choice.vendor ? 1 : 2);
  Strings reasons;
  for (Vendor vendor : vendors) {
    Expected<Gpu> gpu = findGpu(vendor, choice.ordinal);
    if (gpu)
      return gpu;
    reasons.push_back(TRY(takeUnavailable(gpu.takeError())));
  }
  return unavailable(llvm::join(reasons, "; "));
}

} // namespace gpurepro
