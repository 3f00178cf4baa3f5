#include "reproducer/steps/reconstruct/link.h"

#include "backends/drivers/driver.h"
#include "backends/support/regex.h"
#include "reproducer/diagnostics/wording.h"
#include "reproducer/log/command_line.h"
#include "reproducer/steps/reconstruct/build_files.h"
#include "reproducer/steps/reconstruct/logged_command.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

/// A link of more objects than this keeps only those that may bear on the failure.
constexpr size_t mostRebuiltWhole = 8;

Expected<std::optional<LoggedCommand>> producerOf(const std::string &object, const SourceTree &tree,
                                                  const Failure &failure) {
  auto logged = std::ranges::find(failure.producers, object, &LoggedCommand::output);
  if (logged != failure.producers.end())
    return *logged;
  std::optional<RecordedCommand> recorded = TRY(findRecordedCommand(
      tree, {.tool = Tool::HostCompiler, .target = object, .folder = failure.folder}));
  if (!recorded)
    return std::nullopt;
  return LoggedCommand{.argv = recorded->argv, .folder = recorded->folder, .output = object};
}

/// True when the linker names the object, or the object's source has the symbol's name in it.
bool bearsOnFailure(const BuildCommand &compile, StringRef object, SourceTree tree,
                    const Failure &failure) {
  static const LazyRE2 function = {R"((\w+)(?:[<(]|$))"};
  tree.enter(compile.folder);
  std::optional<Path> source =
      tree.findFile(findOption(compile.command, FlagKind::Input).value_or(Option()).value);
  return StringRef(failure.output).contains(baseName(object)) ||
         (source && StringRef(readFileIfAny(*source).value_or(""))
                        .contains(firstGroup(linkedSymbol(failure.signature.message), *function)));
}

} // namespace

bool linksCudaRuntime(const Strings &argv) {
  return llvm::any_of(argv, [](StringRef word) {
    return word.starts_with("-lcudart") || baseName(word).starts_with("libcudart");
  });
}

std::optional<Job> withStandInSymbols(Job job, StringRef wanted, StringRef output) {
  static const LazyRE2 missing = {R"(undefined reference to [`'‘](\w+)['’])"};
  Strings names;
  for (const std::string &name : allGroups(output, *missing))
    if (name != wanted)
      addOnce(names, name);
  if (names.empty())
    return std::nullopt;
  std::string &text = job.files["rest_of_link.cpp"];
  text = "// These stand in for the libraries and objects that this link leaves out.\n";
  for (const std::string &name : names)
    text += "__attribute__((weak)) char stand_in_" + name + " __asm__(\"" + name + "\");\n";
  job.commands.back().args.emplace_back("rest_of_link.o");
  job.commands.insert(job.commands.end() - 1, {*roleOf(Tool::HostCompiler),
                                               {"-c", "rest_of_link.cpp", "-o", "rest_of_link.o"}});
  return job;
}

Expected<std::vector<BuildCommand>> commandsOfLink(const Settings &settings, const Failure &failure,
                                                   Assumptions &assumptions) {
  SourceTree tree(settings.sourceFolders, settings.buildFolder, failure.folder);
  Strings objects = linkedObjects(*failure.command, failure.output), made;
  std::vector<BuildCommand> commands;
  std::optional<Command> gpuCompile;
  for (const std::string &object : objects) {
    std::optional<LoggedCommand> producer = TRY(producerOf(object, tree, failure));
    // The output of a device link is made again by the final link.
    if (!producer || !objectsOf(producer->argv).empty())
      continue;
    BuildCommand compile = {commandOf({.tool = Tool::HostCompiler}, producer->argv),
                            producer->folder};
    if (objects.size() > mostRebuiltWhole && !bearsOnFailure(compile, object, tree, failure))
      continue;
    std::string name = baseName(object).str();
    compile.output = made.emplace_back(
        llvm::is_contained(made, name) ? std::to_string(made.size()) + name : name);
    commands.push_back(compile);
    if (isDriverCommand(producer->argv) && driverOf(compile.command.role).vendor(compile.command))
      gpuCompile = compile.command;
  }
  if (!gpuCompile && !commands.empty() && linksCudaRuntime(*failure.command))
    gpuCompile = Command{driverFor(Language::Cuda).facts.role};
  if (!gpuCompile)
    return failed(
        "the log does not show the commands that made the link's objects",
        "build with `make VERBOSE=1` or `ninja -v`, or have CMake write compile_commands.json");
  if (made.size() < objects.size())
    assumptions.emplace_back("Of the link's " + counted(objects.size(), "object") + ", " +
                             std::to_string(made.size()) +
                             " are rebuilt, and the rest are left out.");
  // The GPU compiler links its own runtime library, which a host linker would have to be given.
  Command link =
      isDriverCommand(*failure.command)
          ? commandOf(failure, *failure.command)
          : replaceArchitectures(Command{gpuCompile->role}, architecturesOf(*gpuCompile));
  if (!isDriverCommand(*failure.command) && llvm::is_contained(*failure.command, "-shared"))
    link.args.emplace_back("-shared");
  commands.push_back({without(link, {FlagKind::Input}), failure.folder, "output", made});
  return commands;
}

} // namespace gpurepro
