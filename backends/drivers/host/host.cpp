// The system's C++ compiler, which nvcc runs on host code.
#include "backends/drivers/host/host.h"

#include "backends/drivers/driver.h"

namespace gpurepro {
namespace {

class HostCompiler : public Driver {
public:
  using Driver::Driver;

  void read(const Command &, StringRef output, Outcome &outcome) const override {
    outcome.output += output;
    outcome.stage = Stage::HostCompile;
  }
};

const RegisterDriver<HostCompiler> hostCompiler({.role = Role::HostCompiler,
                                                 .flags = flagsOfRole<Role::Clang>,
                                                 .shellDefault = "${CUDAHOSTCXX:-/usr/bin/g++}"});

} // namespace

Expected<std::string> hostCompilerOf(const Job &job, const Toolchain &toolchain) {
  if (!needsOf(job).contains(Role::HostCompiler))
    return "";
  Finished banner =
      TRY(runProcess({.argv = {TRY(toolchain.part(Role::HostCompiler)), "--version"}}));
  return StringRef(banner.output).split('\n').first.str();
}

} // namespace gpurepro
