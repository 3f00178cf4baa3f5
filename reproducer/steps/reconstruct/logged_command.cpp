#include "reproducer/steps/reconstruct/logged_command.h"

#include "reproducer/diagnostics/wording.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {

std::optional<Role> roleOfProgram(StringRef program) {
  std::optional<Tool> tool = toolNamed(program);
  std::optional<Role> role = tool ? roleOf(*tool) : std::nullopt;
  return role && driverOf(*role).facts.isTyped ? role : std::nullopt;
}

Role sourceRoleOf(const Failure &failure) {
  if (failure.command && isDriverCommand(*failure.command))
    if (Role role = *roleOfProgram(failure.command->front()); sourceDriverOf(role))
      return role;
  // In a HIP log, clang's messages nearly always come through hipcc. So only CUDA logs choose clang
  // here.
  for (Tool tool : {failure.tool, failure.driver.value_or(failure.tool)})
    if (std::optional<Role> role = roleOf(tool);
        failure.vendor == Vendor::Cuda && role && sourceDriverOf(*role) && !vendorOf(tool))
      return *role;
  return driverFor(sourceLanguageOf(failure.vendor)).facts.role;
}

bool isDriverCommand(const Strings &argv) {
  return !argv.empty() && roleOfProgram(argv[0]) && !llvm::is_contained(argv, "-cc1");
}

Command commandOf(const Failure &failure, const Strings &argv) {
  Strings args(argv.begin() + !argv.empty(), argv.end());
  if (isDriverCommand(argv))
    return {*roleOfProgram(argv[0]), args};
  if (failure.tool == Tool::HostCompiler) {
    // A replay runs the C++ driver, which would take a `.c` file for C++.
    if (!argv.empty() && !StringRef(argv[0]).contains("++") &&
        llvm::any_of(args, [](StringRef word) { return word.ends_with(".c"); }))
      args.insert(args.begin(), {"-x", "c"});
    return {*roleOf(failure.tool), args};
  }
  Command translated = sourceDriverOf(sourceRoleOf(failure))->translate(args, failure.vendor);
  return withFlags(replaceArchitectures(translated, architecturesNamed(failure)),
                   {"-c", failure.source});
}

Command flagsOnly(const Failure &failure, Role role) {
  Command logged = commandOf(failure, failure.command.value_or(Strings()));
  Command command = withFlags(logged.role == role ? logged : Command{role},
                              role == sourceRoleOf(failure) ? failure.flags : Strings());
  command = without(command, {FlagKind::Input, FlagKind::Output, FlagKind::IncludeFolder,
                              FlagKind::IncludeFile, FlagKind::ResponseFile, FlagKind::Language,
                              FlagKind::ToolchainPath});
  if (architecturesOf(command).empty())
    command = replaceArchitectures(command, architecturesNamed(failure));
  return command;
}

Strings architecturesNamed(const Failure &failure) {
  if (!failure.archs.empty())
    return failure.archs;
  std::string arch = architectureBlamed(failure.signature.message, failure.output);
  if (arch.empty() && failure.vendor == Vendor::Rocm)
    arch = "gfx90a";
  return arch.empty() ? Strings() : Strings{arch};
}

} // namespace gpurepro
