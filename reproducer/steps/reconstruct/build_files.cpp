#include "reproducer/steps/reconstruct/build_files.h"

#include "backends/support/json.h"
#include "backends/support/memo.h"
#include "backends/support/regex.h"
#include "reproducer/log/command_line.h"
#include "reproducer/log/user_text.h"
#include "reproducer/steps/reconstruct/logged_command.h"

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
  argv.erase(argv.begin(), llvm::find_if(argv, [](StringRef word) {
               return roleOfProgram(word) || isHostCompiler(word);
             }));
  return argv;
}

/// A compiler's command, with the files that tell whether it is a failure's.
struct Compile {
  RecordedCommand command;
  std::string source, output;
};

std::optional<Compile> compileOf(const Strings &words, std::string folder, std::string source) {
  Strings argv = fromCompiler(words);
  if (!isDriverCommand(argv) && (argv.empty() || !isHostCompiler(argv[0])))
    return std::nullopt;
  std::string output = findOption(commandOf(argv), FlagKind::Output).value_or(Option()).value;
  return Compile{{argv, std::move(folder), "compile_commands.json"}, std::move(source), output};
}

bool writesTarget(const Compile &compile, const Failure &failure) {
  return endsInPath(failure.target, compile.output) || endsInPath(compile.output, failure.target);
}

Expected<std::vector<Compile>> readDatabase(const Path &file) {
  Expected<std::vector<DatabaseEntry>> entries =
      parseJson<std::vector<DatabaseEntry>>(TRY(readUserText(file)));
  if (!entries)
    return badInput(file.string() + " is not a valid compilation database: " +
                        toProblem(entries.takeError()).cause,
                    "the log lacks the command, so generate the file again, or remove it");
  std::vector<Compile> compiles;
  for (const DatabaseEntry &entry : *entries)
    if (std::optional<Compile> compile =
            compileOf(entry.arguments.empty() ? splitCommand(entry.command) : entry.arguments,
                      entry.directory, entry.file))
      compiles.push_back(std::move(*compile));
  return compiles;
}

/// The command that writes the failed object, or else the first that compiles the same source.
Expected<std::optional<RecordedCommand>> fromDatabase(const Path &file, const Failure &failure) {
  static std::mutex mutex;
  static std::map<std::string, std::vector<Compile>> parsed;
  std::lock_guard guard(mutex);
  std::string stamp = fileStamp(realPath(file));
  if (!parsed.contains(stamp))
    parsed.emplace(stamp, TRY(readDatabase(file)));
  const std::vector<Compile> &all = parsed[stamp];
  auto found = llvm::find_if(all, [&](auto &one) { return writesTarget(one, failure); });
  if (found == all.end())
    found = llvm::find_if(all, [&](auto &one) { return endsInPath(one.source, failure.source); });
  return found == all.end() ? std::nullopt : std::optional(found->command);
}

std::string targetFolderOf(const Failure &failure) {
  static const LazyRE2 targetFolder = {R"(^(.*CMakeFiles/[^/]+\.dir)/)"};
  return firstGroup(failure.target, *targetFolder);
}

/// A target's `build.make` has the recipe, and its `flags.make` the variables in it.
std::optional<RecordedCommand> fromMakefiles(const SourceTree &tree, const Path &root,
                                             const Failure &failure) {
  Path folder = root / targetFolderOf(failure);
  if (!tree.allows(folder / "build.make") || !tree.allows(folder / "flags.make"))
    return std::nullopt;
  std::string recipes = readFileIfAny(folder / "build.make").value_or("");
  std::string variables = readFileIfAny(folder / "flags.make").value_or("");
  for (StringRef line : splitLines(variables))
    if (auto [name, value] = line.split(" ="); !name.starts_with("#") && !name.empty())
      recipes = llvm::join(llvm::split(recipes, "$(" + name.str() + ")"), value);
  for (StringRef line : splitLines(recipes)) {
    Strings words = line.starts_with("\t") ? splitCommand(line) : Strings();
    if (std::optional<Compile> compile = compileOf(words, "", "");
        compile && writesTarget(*compile, failure))
      return RecordedCommand{compile->command.argv,
                             words[0] == "cd"         ? words[1]
                             : failure.folder.empty() ? root.string()
                                                      : failure.folder,
                             "CMake's makefiles"};
  }
  return std::nullopt;
}

/// FindCUDA runs nvcc from a script beside the object, whose variables hold the flags.
std::optional<RecordedCommand> fromFindCuda(const SourceTree &tree, const Path &root,
                                            const Failure &failure) {
  for (StringRef type : {"", ".Release", ".RelWithDebInfo", ".Debug", ".MinSizeRel"}) {
    Path file = root / (failure.target + type.str() + ".cmake");
    if (!isFile(file) || !tree.allows(file))
      continue;
    std::string script = readFileIfAny(file).value_or("");
    Strings argv = {"nvcc"};
    auto add = [&](const std::string &variable, const std::string &prefix) {
      std::string list = firstGroup(
          script, RE2("(?m)^set\\(" + variable + R"( (?:\[==\[)?(.*?)(?:\]==\])?\)(?: #.*)?$)"));
      std::ranges::replace(list, ';', ' ');
      for (const std::string &item : splitCommand(list))
        argv.push_back(prefix + item);
    };
    std::string suffix = "_" + type.substr(1).upper();
    for (const std::string &variable :
         Strings{"format_flag", "cuda_language_flag", "source_file", "nvcc_flags",
                 "CUDA_NVCC_FLAGS", "CUDA_NVCC_FLAGS" + suffix})
      add(variable, "");
    add("CMAKE_HOST_FLAGS", "-Xcompiler=");
    add("CMAKE_HOST_FLAGS" + suffix, "-Xcompiler=");
    add("CUDA_NVCC_COMPILE_DEFINITIONS", "-D");
    add("CUDA_NVCC_INCLUDE_DIRS", "-I");
    return RecordedCommand{argv, file.parent_path().string(), "FindCUDA's script"};
  }
  return std::nullopt;
}

Expected<std::optional<RecordedCommand>> fromBuildFolder(const SourceTree &tree, const Path &root,
                                                         const Failure &failure) {
  std::optional<RecordedCommand> found;
  if (Path database = root / "compile_commands.json"; isFile(database) && tree.allows(database))
    found = TRY(fromDatabase(database, failure));
  if (!found)
    found = fromMakefiles(tree, root, failure);
  if (!found && StringRef(failure.target).contains("_generated_"))
    found = fromFindCuda(tree, root, failure);
  return found && (isDriverCommand(found->argv) || failure.tool == Tool::HostCompiler)
             ? found
             : std::nullopt;
}

} // namespace

Expected<std::optional<RecordedCommand>> findRecordedCommand(SourceTree tree,
                                                             const Failure &failure) {
  for (const Path &folder : llvm::reverse(tree.folders()))
    for (const Path &root : {folder, folder / "build"})
      if (std::optional<RecordedCommand> found = TRY(fromBuildFolder(tree, root, failure)))
        return found;
  // CMake's build folder may be anywhere in the tree.
  if (std::string target = targetFolderOf(failure); !target.empty())
    for (const std::string &ending : {target + "/build.make", std::string("compile_commands.json")})
      if (std::optional<Path> file = tree.search(ending))
        return fromBuildFolder(tree, StringRef(file->string()).drop_back(ending.size()).str(),
                               failure);
  return std::nullopt;
}

} // namespace gpurepro
