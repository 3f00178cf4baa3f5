#include "reproducer/reconstruct/logged_command.h"

#include "backends/flags/table.h"
#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

/// Of flags in the style of GCC and Clang, those that every driver spells alike.
Command portableFlags(const Failure &failure, const Strings &args, Role role) {
  Command command = {role};
  for (const Option &option : parseOptions(clangFlags(), args)) {
    if (option.kind == FlagKind::IncludeFolder)
      llvm::append_values(command.args, option.name == "-isystem" ? "-isystem" : "-I",
                          option.value);
    else if (option.kind == FlagKind::Define || option.kind == FlagKind::Optimization)
      command.args.push_back(option.name + option.value);
    else if (option.kind == FlagKind::Standard)
      command.args.push_back("-std=c++" + StringRef(option.value).split("++").second.str());
    else if (option.words[0].starts_with("-nvcc_options=") && role == Role::Nvcc)
      command.args.push_back("--" + option.value);
  }
  command = replaceArchitectures(command, architecturesNamed(failure));
  return withFlags(command, {"-x",
                             role == Role::Nvcc                 ? "cu"
                             : failure.backend == Backend::Cuda ? "cuda"
                                                                : "hip",
                             "-c"});
}

} // namespace

std::optional<Role> roleOfProgram(StringRef program) {
  constexpr std::array<std::pair<Tool, Role>, 9> roles = {{{Tool::Nvcc, Role::Nvcc},
                                                           {Tool::Ptxas, Role::Ptxas},
                                                           {Tool::Fatbinary, Role::Fatbinary},
                                                           {Tool::Nvlink, Role::Nvlink},
                                                           {Tool::Hipcc, Role::Hipcc},
                                                           {Tool::Clang, Role::Clang},
                                                           {Tool::Opt, Role::Opt},
                                                           {Tool::Llc, Role::Llc},
                                                           {Tool::MlirOpt, Role::MlirOpt}}};
  std::optional<Tool> tool = toolNamed(program);
  for (auto [named, role] : roles)
    if (named == tool)
      return role;
  return std::nullopt;
}

Role sourceDriverOf(const Failure &failure) {
  if (failure.command && isDriverCommand(*failure.command))
    if (Role role = *roleOfProgram(failure.command->front());
        role == Role::Nvcc || role == Role::Hipcc || role == Role::Clang)
      return role;
  if (failure.backend == Backend::Rocm)
    return Role::Hipcc;
  return failure.tool == Tool::Clang || failure.driver == Tool::Clang ? Role::Clang : Role::Nvcc;
}

bool isDriverCommand(const Strings &argv) {
  return !argv.empty() && roleOfProgram(argv[0]) && !llvm::is_contained(argv, "-cc1");
}

Command commandOf(const Failure &failure, const Strings &argv) {
  Strings args(argv.begin() + !argv.empty(), argv.end());
  if (isDriverCommand(argv))
    return {*roleOfProgram(argv[0]), args};
  return withFlags(portableFlags(failure, args, sourceDriverOf(failure)), {failure.source});
}

Command flagsOnly(const Failure &failure, Role role) {
  Command logged = commandOf(failure, failure.command.value_or(Strings()));
  Command command = withFlags(logged.role == role ? logged : Command{role},
                              role == sourceDriverOf(failure) ? failure.flags : Strings());
  command = without(command, {FlagKind::Input, FlagKind::Output, FlagKind::IncludeFolder,
                              FlagKind::IncludeFile, FlagKind::ResponseFile, FlagKind::Language,
                              FlagKind::ToolchainPath});
  if (architecturesOf(command).empty())
    command = replaceArchitectures(command, architecturesNamed(failure));
  return command;
}

Strings architecturesNamed(const Failure &failure) {
  static const LazyRE2 named = {
      R"((?:rchitecture|Value|for|target ID|\.target) '((?:sm|compute)_\d+[af]?|gfx\w+)')"};
  static const LazyRE2 compiledFor = {
      R"(when compiling for (sm_\w+|gfx\w+)|\.(compute_\d+[af]?)\.ptx)"};
  if (!failure.archs.empty())
    return failure.archs;
  std::string arch = firstGroup(failure.signature.message, *named), fromFile;
  if (arch.empty() && occurs(failure.output, *compiledFor, &arch, &fromFile) && arch.empty())
    arch = "sm_" + fromFile.substr(fromFile.find('_') + 1);
  if (arch.empty() && failure.backend == Backend::Rocm)
    arch = "gfx90a";
  return arch.empty() ? Strings() : Strings{arch};
}

Job jobOf(const Command &flags, const std::string &source, std::string text) {
  return {{withFlags(flags, {source, "-o", "output"})}, source, {{source, std::move(text)}}};
}

} // namespace gpurepro
