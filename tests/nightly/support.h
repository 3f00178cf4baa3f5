// Made-up results, for the tests of what happens after the compilers have run.
#pragma once

#include "reproducer/nightly/compare.h"
#include "tests/support/harness.h"

namespace gpurepro::nightly {

/// A cell that passes, or with a `message`, fails in ptxas.
inline Cell cellOn(const std::string &toolchain, const std::string &message = "",
                   const std::string &name = "less_f32_i1") {
  Cell cell = {.id = {name, "sm_80", toolchain},
               .label = toolchain,
               .release = toolchain,
               .location = toolchain,
               .key = toolchain + name + message,
               .result = message.empty() ? Result::Pass : Result::Fail,
               .reusable = true};
  if (!message.empty())
    cell.evidence = Evidence{{.code = 255}, Stage::Ptxas, "ptxas fatal   : " + message + "\n"};
  return cell;
}

} // namespace gpurepro::nightly
