#include "backends/drivers/workspace.h"

#include "backends/drivers/driver.h"
#include "backends/toolchain/libraries.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

// GCC's and Clang's preprocessors list here the files that they read, as `-M` does. Unlike `-M`,
// this works inside any driver, and also when the compile fails.
constexpr const char *gccHeaderList = ".gcc-headers", *clangHeaderList = ".clang-headers";

Path helperOf(const Driver &driver) {
  return driver.facts.helper ? helperProgram(driver.facts.helper) : Path();
}

} // namespace

Expected<Invocation> invocationOf(const Command &command, const Toolchain &toolchain) {
  const Driver &driver = driverOf(command.role);
  for (Role role : driver.needs(command, {}))
    TRY(toolchain.part(role));
  return instantiate(driver.plan(command), toolchain, helperOf(driver));
}

Error Workspace::run(const Command &command) {
  const Driver &driver = driverOf(command.role);
  Toolchain completed = withLibraryHeaders(toolchain);
  Invocation invocation = TRY(invocationOf(command, completed));
  // GCC ends the file's name at a space, so that name is relative.
  llvm::append_values(invocation.environment, std::string("SUNPRO_DEPENDENCIES=") + gccHeaderList,
                      "CC_PRINT_HEADERS=1",
                      "CC_PRINT_HEADERS_FILE=" + (folder / clangHeaderList).string());
  Sandbox sandbox = {isolation, completed.folders()};
  if (driver.facts.helper)
    sandbox.readable.push_back(helperOf(driver));
  Finished finished = TRY(runProcess({.argv = invocation.argv,
                                      .folder = folder,
                                      .environment = invocation.environment,
                                      .limits = limits,
                                      .sandbox = sandbox,
                                      .stop = stop}));
  // The scratch folder's name differs from run to run, and means nothing to the reader.
  driver.read(command, llvm::join(llvm::split(finished.output, folder.string() + "/"), ""),
              outcome);
  outcome.status = finished.status;
  if (finished.status.ok())
    outcome.stage.reset();
  outcome.seconds += finished.seconds;
  outcome.peakBytes = std::max(outcome.peakBytes, finished.peakBytes);
  outcome.ran.push_back(command);
  return Error::success();
}

Strings Workspace::headersRead() const {
  auto isSystems = [&](const std::string &header) {
    return header.starts_with("/usr/") && llvm::none_of(toolchain.roots, [&](const Path &root) {
             return root != "/usr" && header.starts_with(root.string() + "/");
           });
  };
  std::set<std::string> headers;
  for (const auto &[name, text] :
       llvm::expectedToStdOptional(readFiles(folder, ".{gcc,clang}-headers")).value_or(Files()))
    for (StringRef line : splitLines(text))
      // GCC prints a rule for Make, and Clang prints a path on each line.
      for (const std::string &word :
           name == gccHeaderList ? splitCommand(line) : Strings{line.ltrim(". ").str()})
        if (word.starts_with('/'))
          if (std::string header = Path(word).lexically_normal(); isSystems(header))
            headers.insert(header);
  return {headers.begin(), headers.end()};
}

} // namespace gpurepro
