#include "backends/toolchain/architecture.h"

#include "backends/support/text.h"

#include "llvm/ADT/StringExtras.h"

#include <re2/re2.h>

namespace gpurepro {

Expected<Architecture> Architecture::parse(StringRef name) {
  static const RE2 cuda(R"((?:sm|compute)_([1-9]\d{1,2}[af]?))");
  static const RE2 rocm(R"((gfx[0-9a-f]{3,4})((?::(?:xnack|sramecc)[+-]){0,2}))");
  std::string text = name.str();
  std::string processor;
  std::string settings;
  if (RE2::FullMatch(text, cuda, &processor))
    return Architecture{Vendor::Cuda, text, "sm_" + processor};
  if (!RE2::FullMatch(text, rocm, &processor, &settings))
    return badInput("'" + abbreviate(printable(name), 60) + "' is not an architecture",
                    "write one such as sm_80, compute_90 or gfx90a");
  Strings features;
  for (StringRef setting : llvm::split(settings, ':'))
    if (!setting.empty())
      features.push_back(setting.back() + setting.drop_back().str());
  return Architecture{Vendor::Rocm, text, processor, llvm::join(features, ",")};
}

} // namespace gpurepro
