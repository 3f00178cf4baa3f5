#include "reproducer/diagnostics/clue.h"

#include <csignal>
#include <set>

namespace gpurepro {
namespace {

constexpr std::pair<const char *, int> signalNames[] = {
    {"Segmentation fault", SIGSEGV},
    {"SIGSEGV", SIGSEGV},
    {"0xC0000005", SIGSEGV},
    {"0xC00000FD", SIGSEGV},
    {"Abort", SIGABRT},
    {"SIGABRT", SIGABRT},
    {"0xC0000409", SIGABRT},
    {"Bus error", SIGBUS},
    {"SIGBUS", SIGBUS},
    {"Illegal instruction", SIGILL},
    {"SIGILL", SIGILL},
    {"Floating point exception", SIGFPE},
    {"SIGFPE", SIGFPE},
    {"Trace/breakpoint trap", SIGTRAP},
    {"Killed", SIGKILL},
    {"SIGKILL", SIGKILL},
};

constexpr std::pair<Tool, Stage> singleStageTools[] = {
    {Tool::Cudafe, Stage::Cudafe}, {Tool::Cicc, Stage::Cicc},
    {Tool::Ptxas, Stage::Ptxas},   {Tool::Fatbinary, Stage::Fatbinary},
    {Tool::Nvlink, Stage::Nvlink}, {Tool::Bundler, Stage::Bundler},
};

std::optional<int> signalIn(const Match &match) {
  if (unsigned signal = match.number("signal"))
    return signal;
  if (unsigned wait = match.number("wait"); wait > 0 && wait < 256)
    return wait & 0x7f;
  if (StringRef name = match["death"]; !name.empty())
    return signalNamed(name);
  return signalOfExitCode(match.number("exit"));
}

StringRef spanning(StringRef first, StringRef last) {
  return {first.begin(), static_cast<size_t>(last.end() - first.begin())};
}

Clue clueOf(const Rule &rule, const Match &match) {
  Clue clue{rule.facts};
  clue.message = match["message"];
  if (clue.message.empty())
    clue.message = match["from"].empty() ? match.rest() : spanning(match["from"], match.rest());
  // MSBuild appends the project to every diagnostic.
  if (clue.message.ends_with("proj]"))
    clue.message = clue.message.take_front(clue.message.rfind(" ["));
  clue.headline =
      (match["lead"].empty() ? clue.message : spanning(match["lead"], clue.message)).trim();
  clue.message = clue.message.trim();
  clue.file = match["file"];
  clue.line = match.number("line");
  clue.source = match["source"];
  clue.arch = match["arch"];
  if (std::optional<Tool> tool = toolNamed(match["tool"]))
    clue.tool = tool;
  if (std::optional<Tool> driver = toolNamed(match["driver"]))
    clue.driver = driver;
  clue.signal = signalIn(match);
  return clue;
}

void deduce(Clue &clue) {
  if (clue.signal && clue.weight == Weight::Echo)
    clue.weight = Weight::Death;
  if (clue.weight == Weight::Death)
    clue.kind = clue.signal == SIGKILL ? FailureKind::OutOfMemory : FailureKind::Crash;
  // An interrupted build is not a compiler failure.
  if (clue.signal == SIGINT || clue.signal == SIGTERM || clue.signal == SIGHUP)
    clue.weight = Weight::Nothing;
  for (auto [tool, stage] : singleStageTools)
    if (!clue.stage && clue.tool == tool)
      clue.stage = stage;
  for (std::optional<Tool> tool : {clue.tool, clue.driver})
    if (!clue.vendor && tool)
      clue.vendor = vendorOf(*tool);
  if (!clue.vendor && !clue.arch.empty())
    clue.vendor = vendorOf(clue.arch);
}

/// Like PatternTable::search. A flattened log can have a line of hundreds of kilobytes, so in a
/// long line each rule searches only near its cues.
void searchRules(StringRef line, llvm::function_ref<bool(const Rule &, const Match &)> matched) {
  constexpr size_t reach = 2048;
  const PatternTable<Rule> &table = ruleTable();
  if (line.size() < 8 * reach)
    return table.search(line, matched);
  std::set<std::pair<unsigned, size_t>> stretches;
  table.finder.search(line, [&](unsigned row, size_t at) {
    stretches.emplace(row, at - at % reach);
    return true;
  });
  std::optional<unsigned> lastMatched;
  for (auto [row, start] : stretches) {
    if (row == lastMatched)
      continue;
    StringRef near = line.slice(start - std::min(start, reach), start + 3 * reach);
    if (std::optional<Match> match = table.rows[row].pattern.find(near)) {
      if (!matched(table.rows[row], *match))
        return;
      lastMatched = row;
    }
  }
}

} // namespace

std::optional<int> signalNamed(StringRef name) {
  for (auto [start, signal] : signalNames)
    if (name.starts_with_insensitive(start))
      return signal;
  return std::nullopt;
}

std::optional<int> signalOfExitCode(int code) {
  for (auto [name, signal] : signalNames)
    if (code == 128 + signal)
      return signal;
  return std::nullopt;
}

std::optional<Clue> readClue(StringRef line) {
  std::optional<Clue> clue;
  searchRules(line.trim(), [&](const Rule &rule, const Match &match) {
    Clue next = clueOf(rule, match);
    if (clue) {
      next.driver = clue->driver ? clue->driver : next.driver;
      next.vendor = next.vendor ? next.vendor : clue->vendor;
    }
    clue = next;
    return next.weight == Weight::Context;
  });
  if (clue)
    deduce(*clue);
  return clue;
}

} // namespace gpurepro
