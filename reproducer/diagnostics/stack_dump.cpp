#include "reproducer/diagnostics/stack_dump.h"

#include "reproducer/diagnostics/pattern.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

namespace gpurepro {
namespace {

constexpr size_t keptFrames = 6;

constexpr std::pair<const char *, Stage> phases[] = {
    {"Optimizer", Stage::LlvmOpt},
    {"Per-module optimization", Stage::LlvmOpt},
    {"Per-function optimization", Stage::LlvmOpt},
    {"Code generation", Stage::LlvmCodegen},
    {"current parser token", Stage::ClangFrontend},
    {"instantiating ", Stage::ClangFrontend},
    {"LLVM IR generation", Stage::ClangFrontend},
};

constexpr std::pair<Tool, Stage> programStages[] = {
    {Tool::Llc, Stage::LlvmCodegen},
    {Tool::Opt, Stage::LlvmOpt},
    {Tool::MlirOpt, Stage::Mlir},
};

/// `llvm::Pass<T>::run(int) const (lib.so+0x1)` gives `llvm::Pass::run`.
std::string functionName(StringRef symbol) {
  std::string text =
      symbol.starts_with("_Z") ? llvm::demangle(symbol.split(' ').first) : symbol.str();
  std::string name;
  int depth = 0;
  for (StringRef rest = text; !rest.empty();) {
    if (rest.consume_front("(anonymous namespace)::"))
      continue;
    char letter = rest.front();
    rest = rest.drop_front();
    if (letter == '<' || letter == '>')
      depth = std::max(0, depth + (letter == '<' ? 1 : -1));
    else if (depth == 0 && letter == '(')
      break;
    else if (depth == 0)
      name += letter;
  }
  // A return type may precede a name with parameters. A file or offset may follow one without.
  bool hasParameters = name.size() < text.size() && !name.ends_with(' ');
  return hasParameters ? name.substr(name.rfind(' ') + 1) : name.substr(0, name.find(' '));
}

void readFrame(StringRef line, Strings &frames) {
  static const Pattern start(R"((?:#\d+ +|\d+ +\S+ +)0x[0-9a-f]{8,16} +)");
  static const Pattern handler(
      "^(?:llvm::sys::|llvm::report|llvm::llvm_unreachable|llvm::CrashRecovery|CrashRecovery|"
      "(?:PrintStackTrace)?SignalHandler|LLVMErrorHandler|_*(?:GI_+)?(?:g?signal|raise|abort|"
      "pthread_kill|assert|restore_rt|sigaction|sigtramp|nl_load_domain))");
  size_t length = frames.size() < keptFrames ? start.lengthAt(line) : 0;
  if (length == 0)
    return;
  std::string name = functionName(line.drop_front(length));
  if (handler.foundIn(name))
    frames.clear();
  else if (!name.empty() && (llvm::isAlpha(name[0]) || name[0] == '_'))
    frames.push_back(std::move(name));
}

void readEntry(StringRef entry, size_t index, StackDump &dump) {
  static const Pattern pass(R"~(^(?P<text>Running pass (?:'(?P<old>.+?)'|"(?P<new>.+?)")))~"
                            R"((?: on (?:function ['"]@?(?P<function>[^'"]+)['"]|.*)|$))");
  if (entry.consume_front("Program arguments: ")) {
    dump.program = toolNamed(entry.split(' ').first.trim('"'));
    for (auto [tool, stage] : programStages)
      if (dump.program == tool)
        dump.stage = stage;
  } else if (std::optional<Match> match = pass.find(entry)) {
    // The new pass manager prints a pass with its parameters, and an adaptor with its pipeline.
    StringRef name = (*match)["new"].take_until([](char c) { return c == '<' || c == '('; });
    dump.pass = name.empty() ? (*match)["old"] : name;
    dump.passText = (*match)["text"];
    dump.function = (*match)["function"];
    dump.passLine = dump.function.empty() ? dump.passText : match->whole();
    dump.passIndex = index;
  } else {
    for (auto [phrase, stage] : phases)
      if (entry.contains(phrase))
        dump.stage = stage;
  }
}

} // namespace

std::optional<StackDump> readStackDump(const std::vector<StringRef> &lines) {
  static const Pattern entryNumber(R"(\d+\.\s+)");
  std::optional<StackDump> dump;
  bool hasEntries = false;
  for (size_t index = 0; index < lines.size(); ++index) {
    StringRef line = lines[index].trim();
    bool opens = line.starts_with("PLEASE submit a bug") || line.starts_with("Stack dump:");
    if (opens && hasEntries)
      break;
    if (!dump && (opens || line.starts_with("#0 0x") || line.contains("Program arguments: ")))
      dump.emplace();
    if (!dump || line.empty())
      continue;
    if (size_t length = llvm::isDigit(line[0]) ? entryNumber.lengthAt(line) : 0) {
      readEntry(line.drop_front(length), index, *dump);
      hasEntries = true;
    } else {
      readFrame(line, dump->frames);
    }
  }
  return dump;
}

} // namespace gpurepro
