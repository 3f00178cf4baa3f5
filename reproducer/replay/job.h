#pragma once

#include "backends/command.h"
#include "backends/support/files.h"

namespace gpurepro {

/// Inputs and the commands that compile them, tied to no machine. Its flags are safe to run: they
/// were sanitized where they came in, from a log or from a stored case.
struct Job {
  std::vector<Command> commands; ///< Run in order, until one fails.
  std::string source;            ///< The main input, among `files`.
  Files files;

  bool operator==(const Job &) const = default;
  /// A case keeps `files` beside its JSON, as files.
  static void fields(auto &self, auto field) {
    field("commands", self.commands);
    field("source", self.source);
  }
};

/// The roles that a toolchain must fill to run the job.
Roles needsOf(const Job &job);

/// The roles whose contents decide the job's outcome: its needs, and those that it uses if it can.
Roles rolesUsedBy(const Job &job);

/// The same for equal jobs.
std::string digestOf(const Job &job);

/// True when the job runs its code, and does not just compile it.
bool runsCode(const Job &job);

/// The matches of `\w+|\S` in its files.
size_t countTokens(const Job &job);

} // namespace gpurepro
