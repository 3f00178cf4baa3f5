// Clang as a CUDA and HIP compiler. hipcc builds on it.
#pragma once

#include "backends/drivers/driver.h"

namespace gpurepro {

const FlagTable &clangFlags();

/// The facts that clang and hipcc share.
DriverFacts clangFacts(Role role);

class ClangDriver : public SourceDriver {
public:
  using SourceDriver::SourceDriver;

  Roles needs(const Command &command, const Job &job) const override;
  std::optional<Vendor> vendor(const Command &command) const override;
  Strings architectureFlags(const Strings &archs) const override;
  std::vector<Job> jobsFor(const Command &flags, const Input &input) const override;
  Plans plan(const Command &command) const override;
  Command translate(const Strings &args, Vendor vendor) const override;

  // These are in stages.cpp.
  Expected<std::optional<Job>> isolate(const Job &job, std::optional<Stage> failing,
                                       const Experiments &experiments) const override;
  std::vector<std::pair<Stage, Command>> stops(const Command &command) const override;
  Command withLlvmOption(const Command &command, const std::string &option) const override;
  std::string stageCheck(Stage stage) const override;
  Command listing(const Command &command) const override;
  std::vector<Command> readListing(const Outcome &listed) const override;
  std::optional<Command> preprocessor(const Command &command, const std::vector<Command> &stages,
                                      std::optional<Stage> failing) const override;
  std::optional<Job> stageJob(const std::vector<Command> &stages,
                              std::optional<Stage> failing) const override;

protected:
  /// Clang, with the flags that make any build of it use the system's C++ library and the
  /// toolchain's GPU headers and libraries. Two releases then differ in nothing but themselves.
  Plan setUp(const Command &command) const;
};

} // namespace gpurepro
