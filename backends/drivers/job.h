// Input files and the commands that compile them, tied to no machine.
//
// The commands form a graph: one depends on another when it reads a file that the other writes.
// They are stored in an order in which they can run.
//
//   ptxas k.ptx -o k.cubin  -->  fatbinary --image=profile=sm_80,file=k.cubin
#pragma once

#include "backends/drivers/command.h"
#include "backends/support/files.h"

namespace gpurepro {

/// Its flags are safe to run: they were sanitized where they came in, from a log or a stored case.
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

/// A job of one command, which gets `source` as its input and writes `output`.
Job jobOf(const Command &flags, const std::string &source, std::string text);

/// True when one of `words` is `file`, ends in `=file`, or has it as an item of a list.
bool mentions(const Strings &words, StringRef file);
/// True when a command names the file.
bool mentions(const Job &job, StringRef file);

/// The indices of the commands whose outputs the command at `index` reads, directly or not.
std::vector<size_t> dependenciesOf(const Job &job, size_t index);

/// `job` without those commands, the arguments that name their outputs, and the files that only
/// they read.
Job withoutCommands(const Job &job, const std::vector<size_t> &dropped);

/// `job` without the files that the commands of `before` named and its own do not.
Job withoutLostInputs(const Job &before, Job job);

/// The roles that a toolchain must fill to run the job.
Roles needsOf(const Job &job);

/// The roles whose contents decide the job's outcome: its needs, and those that it uses if it can.
Roles rolesUsedBy(const Job &job);

/// True when gpurepro itself carries out one of the commands.
bool hasBuiltInRole(const Job &job);

/// True when the job runs its code, and does not just compile it.
bool runsCode(const Job &job);

Strings architecturesOf(const Job &job);
/// `job` building only for `archs`, of those that it names.
Job keepArchitectures(Job job, const Strings &archs);
/// Keeps one architecture in the last command. A real one is preferred to a virtual one, since it
/// runs every stage.
Job withFirstArchitecture(Job job);
Job replaceArchitectures(Job job, const Strings &archs);
/// One architecture of each generation that the job does not build for yet.
Strings otherArchitectures(const Job &job);

/// Equal jobs have equal digests.
std::string digestOf(const Job &job);

/// The matches of `\w+|\S` in its files.
size_t countTokens(const Job &job);

} // namespace gpurepro
