// `gpurepro scan`: what failed in a log. Runs nothing.
#include "backends/support/progress.h"
#include "reproducer/cli/subcommands.h"
#include "reproducer/log/compare.h"
#include "reproducer/log/failure_json.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro::cli {
namespace {

constexpr size_t mostShown = 20;

struct ScanOptions {
  Strings logs;
  bool commands = false;
  std::string database;
  std::string good;
};

void printField(StringRef name, StringRef value) {
  constexpr size_t nameWidth = 11;
  if (!value.empty())
    printLine("  " + styled(Style::Dim, name) + std::string(nameWidth - name.size(), ' ') +
              printable(value));
}

void printFailure(const std::string &log, const Failure &failure) {
  std::string who = spell(failure.tool) + " " + spell(failure.signature.kind);
  if (failure.driver && failure.driver != failure.tool)
    who += " under " + spell(*failure.driver);
  std::string place = log + (failure.member.empty() ? "" : "(" + failure.member + ")");
  printLine(styled(Style::Bold, place + ":" + std::to_string(failure.line) + ": ") +
            styled(Style::Red, who + ": ") + printable(failure.message()));
  for (const std::string &message : failure.otherErrors)
    printField("also", message);
  printField("printed", failure.count > 1 ? counted(failure.count, "time") : "");
  printField("source", failure.source);
  printField("target", failure.source.empty() ? failure.target : "");
  printField("kernel", failure.kernel);
  printField("archs", llvm::join(failure.archs, " "));
  printField("toolchain", llvm::join(failure.toolchains, " "));
  printField("command", failure.command ? shellJoin(*failure.command) : "");
  if (failure.skippedArguments)
    printField("", "Bazel left out " + counted(failure.skippedArguments, "argument") +
                       "; --verbose_failures shows them");
  for (const Dump &dump : failure.dumps)
    printField("dump", spell(dump.kind) + ", " + counted(StringRef(dump.text).count('\n'), "line") +
                           (dump.cutOff ? ", cut off" : ""));
}

void printRest(size_t total) {
  if (total > mostShown)
    printLine("  and " + std::to_string(total - mostShown) + " more; --json lists all");
}

void printScan(const std::string &log, const ScanResult &result, bool listCommands) {
  for (const Failure &failure : llvm::ArrayRef(result.failures).take_front(mostShown))
    printFailure(log, failure);
  printRest(result.failures.size());
  if (result.failures.empty()) {
    printLine(styled(Style::Bold, log + ": ") + styled(Style::Green, "no GPU toolchain failure"));
    printField("toolchain", llvm::join(result.toolchains, " "));
    printField("archs", llvm::join(result.archs, " "));
  }
  if (!result.otherFailures.empty())
    printLine(styled(Style::Yellow, "Other failures:"));
  for (const OtherFailure &other : llvm::ArrayRef(result.otherFailures).take_front(mostShown))
    printLine("  " + std::to_string(other.count) + " x " + printable(other.message));
  printRest(result.otherFailures.size());
  if (!listCommands)
    return;
  printLine(styled(Style::Bold, counted(result.commands.size(), "GPU command") + " in the log"));
  for (const LoggedCommand &command : result.commands)
    printLine(printable(shellJoin(command.argv)));
  if (result.gpuObjects > result.commands.size())
    printLine("It builds " + counted(result.gpuObjects, "GPU object") +
              "; `make VERBOSE=1` or `ninja -v` shows their commands.");
}

void printComparison(const std::string &good, const Comparison &comparison) {
  auto text = [](const Difference &change) -> std::string {
    Strings items;
    for (const std::string &item : change.removed)
      items.push_back("was " + item);
    for (const std::string &item : change.added)
      items.push_back("now " + item);
    return change.empty() ? "no change seen" : llvm::join(items, ", ");
  };
  printLine(styled(Style::Bold, "Since " + good + ":"));
  printField("toolchain", text(comparison.toolchains));
  printField("archs", text(comparison.archs));
  printField("flags",
             comparison.comparedFlags ? text(comparison.flags) : "unknown: a log shows no command");
}

/// The file must be parsed to tell, since the logs of Ninja and CMake also start with a bracket.
bool isDatabase(const Path &path) {
  std::optional<std::string> text = readFileIfAny(path);
  if (!text)
    return false;
  std::optional<json::Value> old =
      llvm::expectedToStdOptional(parseJsonValue(text->empty() ? "[]" : *text));
  return old && old->getAsArray() && llvm::all_of(*old->getAsArray(), [](const json::Value &entry) {
           return entry.getAsObject() && entry.getAsObject()->get("file");
         });
}

/// An existing file is replaced only if it is a compilation database.
Error writeDatabase(const Path &path, const std::vector<LoggedCommand> &commands) {
  std::error_code absent;
  if (std::filesystem::exists(path, absent) && !isDatabase(path))
    return badInput(path.string() + " exists, and is not a compilation database",
                    "Name another file.");
  TRY(writeFile(path, printJson(compilationDatabase(commands), 2) + "\n"));
  progress::note("Wrote " + path.string());
  return Error::success();
}

Expected<int> scan(const ScanOptions &options, const Common &common) {
  Commands listed = options.commands ? Commands::List : Commands::Skip;
  Commands gathered = options.good.empty() && options.database.empty() ? listed : Commands::List;
  std::optional<ScanResult> good;
  if (!options.good.empty())
    good = TRY(scanLog(options.good, gathered));
  if (good && !good->failures.empty())
    progress::note("gpurepro: " + options.good + " has a GPU failure too; is it the good log?");
  std::vector<LoggedCommand> commands;
  Error unread = Error::success();
  for (const std::string &log : options.logs) {
    Expected<ScanResult> result = scanLog(log, gathered);
    if (!result) {
      // One unreadable log does not hide what the others show.
      if (unread)
        progress::note("gpurepro: " + toProblem(std::move(unread)).text());
      unread = result.takeError();
      continue;
    }
    if (common.json) {
      json::Object line = contractJson(*result, listed);
      line["log"] = jsonText(log);
      if (good)
        line["changes"] = toJson(compareScans(*result, *good));
      printJsonLine(std::move(line));
    } else {
      printScan(log, *result, options.commands);
      if (good)
        printComparison(options.good, compareScans(*result, *good));
    }
    llvm::append_range(commands, result->commands);
  }
  TRY(std::move(unread));
  if (!options.database.empty())
    TRY(writeDatabase(options.database, commands));
  return Done;
}

} // namespace

std::vector<Subcommand> scanSubcommands() {
  auto options = std::make_shared<ScanOptions>();
  return {
      {"scan",
       "Say what failed in build logs; runs nothing",
       "gpurepro scan build.log --good last-week.log",
       {{"LOG", &options->logs, "A log, plain or compressed, or - for standard input"},
        {"--commands", &options->commands, "List every nvcc, hipcc and clang GPU command"},
        {"--compile-commands FILE", &options->database, "Write them to this compile_commands.json"},
        {"--good LOG", &options->good, "The log of a build that passed: show what changed"}},
       [options](const Common &common) { return scan(*options, common); }}};
}

} // namespace gpurepro::cli
