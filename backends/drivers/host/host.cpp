// The host's C++ compiler: as a stage of nvcc, or on a file that includes the toolkit's headers.
#include "backends/drivers/host/host.h"

#include "backends/drivers/driver.h"

namespace gpurepro {
namespace {

class HostCompiler : public SourceDriver {
public:
  using SourceDriver::SourceDriver;

  Roles needs(const Command &, const Job &) const override {
    return {Role::HostCompiler, Role::CudaHeaders};
  }

  Plans plan(const Command &command) const override {
    Plan plan = {.argv = {{"${host_compiler}"}}};
    plan.addLiteral(command.args);
    plan.add({"-isystem", "${cuda_headers}", "-isystem", "${cuda_headers}/cccl"});
    plan.add({"-isystem", "${library_headers}"}, "library_headers");
    plan.add({"-idirafter", "/usr/include"}, "paired");
    return {plan};
  }

  void read(const Command &, StringRef output, Outcome &outcome) const override {
    outcome.output += output;
    outcome.stage = Stage::HostCompile;
  }

  // The compiler is its own only stage.
  Command listing(const Command &command) const override {
    return withFlags(command, {"-fsyntax-only"});
  }
  std::vector<Command> readListing(const Outcome &listed) const override { return listed.ran; }

  std::optional<Command> preprocessor(const Command &command, const std::vector<Command> &,
                                      std::optional<Stage>) const override {
    return withFlags(without(command, {FlagKind::Action, FlagKind::Output}),
                     {"-E", "-dD", "-dI", "-o", preprocessedFile});
  }

  std::optional<Job> stageJob(const std::vector<Command> &stages,
                              std::optional<Stage>) const override {
    using enum FlagKind;
    if (stages.empty())
      return std::nullopt;
    return Job{{withFlags(without(stages[0], {Input, Output, Action, IncludeFile, Language}),
                          {"-fsyntax-only", preprocessedFile})}};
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
