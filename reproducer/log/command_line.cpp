#include "reproducer/log/command_line.h"

#include "backends/drivers/language.h"
#include "backends/drivers/options.h"
#include "backends/support/regex.h"
#include "reproducer/diagnostics/pattern.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

namespace gpurepro {

const char *const programCues =
    "nvcc |nvcc.|nvcc'|nvcc\"|nvcc_|hipcc|clang|ptxas|cicc |cicc\"|cudafe|fatbinary|nvlink|llc -|"
    "llc-1|llc-2|llc',|/llc | llc |opt -|/opt |opt-1|opt-2|mlir-opt|lld -|d.lld|_to_kernel|"
    "tf_to_gpu|crosstool_wrapper";

namespace {

bool isCrosstool(StringRef program) { return baseName(program).starts_with("crosstool_wrapper"); }

bool looksLikeArgument(StringRef word) {
  // A comma ends an item of a Python list, or the place in `ptxas a.ptx, line 1; error`.
  if (word.starts_with("'") || word.starts_with("\""))
    word = word.trim("\"',]");
  if (word.consume_front("-"))
    return !word.ltrim('-').empty() && (llvm::isAlnum(word.ltrim('-').front()));
  return word.starts_with("@") || isSourceFile(word) || word.ends_with(".o") ||
         word.ends_with(".cubin");
}

/// Where the program's path starts, if the word at `start` is a GPU tool followed by arguments.
std::optional<size_t> programAt(StringRef text, size_t start, size_t end) {
  StringRef word = text.slice(start, end);
  StringRef name = word.rtrim("\"',").ltrim("\"'[(`");
  if (name.starts_with("-") || name.contains('=') || !(toolNamed(name) || isCrosstool(name)))
    return std::nullopt;
  StringRef before = text.take_front(start).rtrim();
  StringRef after = text.substr(end).ltrim(" \\");
  if (!looksLikeArgument(after.take_front(1000).split(' ').first) || before.ends_with("-ccbin") ||
      before.ends_with("-bindir") ||
      (word.ends_with(",") && !word.ends_with("',") && !word.ends_with("\",")))
    return std::nullopt;
  // A Windows path has spaces in it, and a prompt before it.
  if (name.contains('\\'))
    if (size_t drive = text.take_front(end).take_back(300).rfind(":\\"); drive != StringRef::npos) {
      drive += end - std::min<size_t>(end, 300);
      if (drive > 0 && !text.slice(drive, start).contains(" -"))
        return drive - 1 - (drive > 1 && StringRef("\"'").contains(text[drive - 2]));
    }
  size_t offset = name.begin() - text.begin();
  return offset - (offset > start && name.end() < word.end());
}

Strings splitWindowsCommand(StringRef line) {
  llvm::BumpPtrAllocator arena;
  llvm::StringSaver saver(arena);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeWindowsCommandLine(line, saver, words);
  return {words.begin(), words.end()};
}

/// Splits the items of a Python list: `'nvcc', '-c', 'a.cu']`.
Strings splitPythonList(StringRef text) {
  static const Pattern item(R"~((?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"))~");
  Strings words;
  while (size_t length = item.lengthAt(text)) {
    words.push_back(llvm::join(splitCommand(text.take_front(length)), ""));
    text = text.drop_front(length);
    if (!text.consume_front(","))
      break;
    text = text.ltrim();
  }
  return words;
}

Strings splitWords(StringRef text) {
  static const Pattern python(R"(^['"][^'"]+['"], ['"])");
  static const Pattern windows(R"~(^"?[A-Za-z]:\\|^\S+\.exe"? )~");
  if (python.foundIn(text))
    return splitPythonList(text);
  if (!windows.foundIn(text))
    return splitCommand(text);
  // Ninja and Python print the program's path without quotes.
  size_t end = text.starts_with("\"") ? StringRef::npos : text.find(".exe ");
  return splitWindowsCommand(
      end == StringRef::npos
          ? text.str()
          : ("\"" + text.take_front(end + 4) + "\"" + text.substr(end + 4)).str());
}

/// Cuts `argv` at the first shell operator, or at prose that follows the command.
void dropTrailingWords(Strings &argv) {
  for (size_t index = 1; index < argv.size(); ++index) {
    StringRef word = argv[index];
    StringRef previous = argv[index - 1];
    bool isOperator = word == "&&" || word == "||" || word == "|" || word == ";" || word == "..." ||
                      word.starts_with(">") || word.starts_with("2>") || word == "#";
    bool isValue = previous.starts_with("-") && !previous.contains('=');
    bool isProse = !word.starts_with("-") &&
                   (word.find_first_of("./\\$@=") == StringRef::npos || word.ends_with(":"));
    if (isOperator || (isProse && !isValue))
      return argv.resize(index);
  }
}

/// A program that is not known, such as Bazel's wrapper, takes a host compiler's flags.
Role flagsRoleOf(std::optional<Tool> tool) {
  return (tool ? roleOf(*tool) : std::nullopt).value_or(Role::HostCompiler);
}

std::optional<Vendor> vendorOfArguments(const CommandLine &command) {
  static const Pattern rocm(
      R"(^-*(?:x ?(?:hip|rocm)|hip-link)$|^-*(?:target|m?triple|march|fopenmp-targets)[= ]amdgcn)");
  static const Pattern cuda(R"(^-x ?cuda$|^-*(?:target|m?triple|march|fopenmp-targets)[= ]nvptx)");
  for (StringRef arch : command.archs)
    if (looksLikeArchitecture(arch))
      return vendorOf(arch);
  for (size_t index = 1; index < command.argv.size(); ++index) {
    std::string word = command.argv[index];
    if ((word == "-x" || word == "-triple" || word == "-target") && index + 1 < command.argv.size())
      word += " " + command.argv[index + 1];
    if (rocm.foundIn(word) || cuda.foundIn(word))
      return rocm.foundIn(word) ? Vendor::Rocm : Vendor::Cuda;
  }
  std::optional<Vendor> vendor = vendorOfFile(command.source);
  return vendor && StringRef(command.argv[0]).contains("rocm") ? Vendor::Rocm : vendor;
}

void readArguments(CommandLine &command) {
  Command parsed = commandOf(command.argv);
  command.archs = architecturesOf(parsed);
  StringRef previous;
  for (const Option &option : parseOptions(parsed)) {
    if (option.kind == FlagKind::Output)
      command.output = option.value;
    else if ((option.kind == FlagKind::Input && isSourceFile(option.value)) ||
             option.name == "--input")
      command.source = option.value;
  }
  // The flag tables cover the driver only, so read `clang -cc1`'s architecture here.
  for (StringRef word : command.argv)
    if (std::exchange(previous, word) == "-target-cpu" && looksLikeArchitecture(word))
      command.archs = {word.str()};
  command.vendor = command.tool ? vendorOf(*command.tool) : std::nullopt;
  if (!command.vendor)
    command.vendor = vendorOfArguments(command);
}

std::string folderBefore(StringRef text, StringRef current) {
  static const Pattern change(
      R"~((?:^|[\s(])cd (?:/[dD] )?"?(?P<folder>[^"&]+?)"? &&|^\s*(?P<prompt>[A-Z]:\\[^>]*)>)~");
  std::optional<Match> match = change.find(text);
  if (!match)
    return current.str();
  std::string folder = ((*match)["folder"] + (*match)["prompt"]).str();
  return StringRef(folder).contains(":\\") ? folder : (Path(current.str()) / folder).string();
}

} // namespace

Command commandOf(const Strings &argv) {
  return {flagsRoleOf(toolNamed(argv.front())), {argv.begin() + 1, argv.end()}};
}

bool isGenerator(std::optional<Tool> tool) {
  return tool == Tool::HloToKernel || tool == Tool::TfToKernel;
}

bool isSourceFile(StringRef path) {
  std::optional<Language> language = languageOfFile(path);
  return language && language != Language::Header && language != Language::Binary;
}

StringRef stemOf(StringRef path) { return baseName(path).split('.').first; }

std::optional<Vendor> vendorOfFile(StringRef path) {
  StringRef extensions = baseName(path).split('.').second;
  for (StringRef extension : llvm::split(extensions, '.')) {
    if (extension == "hip")
      return Vendor::Rocm;
    if (extension == "cu" || extension == "cuh" || extension == "ptx" || extension == "cubin" ||
        extension == "fatbin" || extension == "cudafe1")
      return Vendor::Cuda;
  }
  return std::nullopt;
}

std::optional<size_t> findProgram(StringRef text) {
  static const CueFinder finder = [] {
    CueFinder programs;
    programs.add(programCues, 0);
    return programs;
  }();
  // `#$ ` marks a sub-command that nvcc prints, not a command of the build.
  if (text.ltrim(' ').starts_with("#$ "))
    return std::nullopt;
  std::optional<size_t> found;
  size_t end = 0;
  finder.search(text, [&](unsigned, size_t at) {
    if (at < end)
      return true;
    at += text[at] == ' ';
    size_t start = at;
    while (start > 0 && text[start - 1] != ' ' && text[start - 1] != '\t')
      --start;
    end = std::min(text.find(' ', at), text.size());
    found = programAt(text, start, end);
    return !found;
  });
  return found;
}

std::optional<CommandLine> parseHostCommand(StringRef text, StringRef folder) {
  for (StringRef word : llvm::split(text, ' ')) {
    if (word.starts_with("-") || !isHostCompiler(word))
      continue;
    CommandLine command;
    size_t start = word.begin() - text.begin();
    command.argv = splitCommand(text.drop_front(start));
    dropTrailingWords(command.argv);
    command.folder = folderBefore(text.take_front(start), folder);
    readArguments(command);
    return command;
  }
  return std::nullopt;
}

bool isLink(const Strings &argv) {
  return !objectsOf(argv).empty() &&
         llvm::none_of(parseOptions(commandOf(argv)), [](const Option &option) {
           return option.kind == FlagKind::Input && isSourceFile(option.value);
         });
}

Strings objectsOf(const Strings &argv) {
  Strings objects;
  for (const Option &option : parseOptions(commandOf(argv)))
    if (option.kind == FlagKind::Input && option.value.ends_with(".o"))
      objects.push_back(option.value);
  return objects;
}

Strings linkedObjects(const Strings &argv, StringRef output) {
  static const LazyRE2 member = {R"(\.a\(([\w.+-]+\.o)\))"};
  Strings objects = objectsOf(argv);
  for (const std::string &name : allGroups(output, *member))
    addOnce(objects, name);
  return objects;
}

std::optional<CommandLine> parseCommandLine(StringRef text, StringRef folder) {
  static const Pattern skipped(R"( \.\.\. \(remaining (?P<count>\d+) argument)");
  std::optional<size_t> start = findProgram(text);
  if (!start)
    return std::nullopt;
  CommandLine command;
  StringRef before = text.take_front(*start);
  StringRef rest = text.drop_front(*start).rtrim();
  if (before.contains("(cd "))
    rest.consume_back(")");
  if (before.ends_with("`"))
    rest = rest.split('`').first;
  if (std::optional<Match> match = skipped.find(rest))
    command.skippedArguments = match->number("count");
  command.argv = splitWords(rest);
  dropTrailingWords(command.argv);
  if (command.argv.size() < 2)
    return std::nullopt;
  command.tool = toolNamed(command.argv[0]);
  if (!command.tool && !isCrosstool(command.argv[0]))
    return std::nullopt;
  command.folder = folderBefore(before, folder);
  readArguments(command);
  return command;
}

} // namespace gpurepro
