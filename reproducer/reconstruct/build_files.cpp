#include "reproducer/reconstruct/build_files.h"

#include "backends/support/json.h"
#include "backends/support/regex.h"
#include "reproducer/reconstruct/logged_command.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

struct DatabaseEntry {
  std::string directory, command, file;
  Strings arguments;

  static void fields(auto &self, auto field) {
    field("directory", self.directory);
    field("command", self.command);
    field("file", self.file);
    field("arguments", self.arguments);
  }
};

bool endsInPath(StringRef path, StringRef ending) {
  return !ending.empty() && (path == ending || path.ends_with("/" + ending.str()));
}

/// From the compiler on: without `cd`, ccache or another launcher.
Strings fromCompiler(Strings argv) {
  argv.erase(argv.begin(), llvm::find_if(argv, [](StringRef word) { return roleOfProgram(word); }));
  return argv;
}

/// 2 for the command that writes the failed object, 1 for one that compiles the same source.
int likeness(const Strings &argv, StringRef file, const Failure &failure) {
  if (!isDriverCommand(argv))
    return 0;
  std::optional<Option> output = findOption(commandOf(failure, argv), FlagKind::Output);
  if (output &&
      (endsInPath(failure.target, output->value) || endsInPath(output->value, failure.target)))
    return 2;
  return endsInPath(file, failure.source);
}

std::optional<RecordedCommand> fromDatabase(const Path &file, const Failure &failure) {
  std::string text = readFileIfAny(file).value_or("[]");
  StringRef json = text;
  json.consume_front("\xef\xbb\xbf");
  std::optional<RecordedCommand> best;
  int bestLikeness = 0;
  for (DatabaseEntry &entry :
       llvm::expectedToStdOptional(parseJson<std::vector<DatabaseEntry>>(json))
           .value_or(std::vector<DatabaseEntry>())) {
    Strings argv =
        fromCompiler(entry.arguments.empty() ? splitCommand(entry.command) : entry.arguments);
    if (int alike = likeness(argv, entry.file, failure); alike > bestLikeness) {
      bestLikeness = alike;
      best = {argv, entry.directory, "compile_commands.json"};
    }
  }
  return best;
}

/// A target's `build.make` has the recipe, and its `flags.make` the variables in it.
std::optional<RecordedCommand> fromMakefiles(const SourceTree &tree, const Path &root,
                                             const Failure &failure) {
  static const LazyRE2 targetFolder = {R"(^(.*CMakeFiles/[^/]+\.dir)/)"};
  Path folder = root / firstGroup(failure.target, *targetFolder);
  if (!tree.allows(folder / "build.make") || !tree.allows(folder / "flags.make"))
    return std::nullopt;
  std::string recipes = readFileIfAny(folder / "build.make").value_or("");
  std::string variables = readFileIfAny(folder / "flags.make").value_or("");
  for (StringRef line : splitLines(variables))
    if (auto [name, value] = line.split(" ="); !name.starts_with("#") && !name.empty())
      recipes = llvm::join(llvm::split(recipes, "$(" + name.str() + ")"), value);
  for (StringRef line : splitLines(recipes)) {
    Strings words = line.starts_with("\t") ? splitCommand(line) : Strings();
    Strings argv = fromCompiler(words);
    if (likeness(argv, "", failure) == 2)
      return RecordedCommand{argv, words[0] == "cd" ? words[1] : failure.folder,
                             "CMake's makefiles"};
  }
  return std::nullopt;
}

} // namespace

std::optional<RecordedCommand> findRecordedCommand(const SourceTree &tree, const Failure &failure) {
  for (const Path &folder : llvm::reverse(tree.folders())) {
    for (const Path &root : {folder, folder / "build"}) {
      std::optional<RecordedCommand> found;
      if (Path database = root / "compile_commands.json"; tree.allows(database))
        found = fromDatabase(database, failure);
      if (!found)
        found = fromMakefiles(tree, root, failure);
      if (found)
        return found;
    }
  }
  return std::nullopt;
}

} // namespace gpurepro
