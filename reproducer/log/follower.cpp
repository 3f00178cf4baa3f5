#include "reproducer/log/follower.h"

#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

/// How far a failure's command, output and dumps may lie from the line being read.
constexpr size_t blocksAhead = 4;
constexpr size_t blocksBehind = 4;
constexpr size_t mostFolders = 256;

enum Table : unsigned { Build = 1, Program = 2, Diagnostic = 4, Version = 8, DumpHead = 16 };

/// Rules that only suppress other rules need not mark a line.
bool matters(const Rule &rule) { return rule.facts.weight != Weight::Nothing; }
bool matters(const auto &) { return true; }

/// The folder that `text` starts with, without its quotes.
StringRef folderIn(StringRef text) {
  return text.ltrim("`'\"").take_front(4096).split('\'').first.rtrim("\" ");
}

const CueFinder &everyCue() {
  static const CueFinder finder = [] {
    CueFinder all;
    auto add = [&](const auto &table, Table which) {
      llvm::StringSet<> added;
      for (const auto &row : table.rows)
        for (StringRef cue : llvm::split(row.cues, '|'))
          if (matters(row) && added.insert(cue).second)
            all.add(cue, which);
    };
    add(buildTable(), Build);
    add(ruleTable(), Diagnostic);
    add(versionTable(), Version);
    add(dumpTable(), DumpHead);
    all.add(programCues, Program);
    return all;
  }();
  return finder;
}

} // namespace

MarkedBlock markLines(std::unique_ptr<Block> block) {
  std::vector<Marked> marked;
  const CueFinder &finder = everyCue();
  size_t index = 0;
  for (const Line &line : block->lines) {
    unsigned tables = 0;
    finder.search(line.text, [&](unsigned table, size_t) { return tables |= table; });
    if (tables)
      marked.push_back({index, tables});
    ++index;
  }
  return {std::move(block), std::move(marked)};
}

void Follower::add(MarkedBlock block) {
  Span span = window.push(std::move(block.block));
  for (Marked &marked : marks.emplace_back(std::move(block.marks)))
    marked.index += span.begin;
  if (marks.size() > blocksAhead)
    readOldestMarks();
  if (window.blocks() > blocksAhead + blocksBehind) {
    if (enclosing && enclosing->index < window.oldest().end)
      leaveEnclosing();
    recordBefore(window.oldest().end);
    window.dropOldest();
  }
}

void Follower::finish() {
  while (!marks.empty())
    readOldestMarks();
  leaveEnclosing();
  recordBefore(SIZE_MAX);
}

void Follower::readOldestMarks() {
  for (Marked marked : marks.front())
    if (marked.index >= resume) {
      read(marked);
      recordBefore(0);
    }
  marks.pop_front();
}

void Follower::recordBefore(size_t index) {
  while (std::optional<CompilerReport> report = reports.takeStale(index))
    recordReport(std::move(*report), window, history, member, tally);
}

void Follower::read(Marked marked) {
  auto [index, tables] = marked;
  StringRef line = window[index];
  if (enclosing && index >= enclosing->output.end)
    leaveEnclosing();
  if (line == lastCause && !enclosing)
    return tally.addCause(line);
  if (tables & Version)
    tally.versions.read(line);
  if (std::optional<FoundDump> dump = tables & DumpHead ? readDump(window, index) : std::nullopt) {
    resume = dump->span.end;
    history.addDump(std::move(*dump));
  }
  if ((tables & Build) && readBuildLine(index))
    return;
  if ((tables & Program) && readCommand(index))
    return;
  if (tables & Diagnostic)
    readDiagnostic(index);
}

bool Follower::readBuildLine(size_t index) {
  bool matched = false;
  buildTable().search(window[index], [&](const BuildRule &rule, const Match &match) {
    onEvent(index, rule.event, match);
    matched = true;
    return false;
  });
  return matched;
}

void Follower::onEvent(size_t index, BuildEvent event, const Match &match) {
  StringRef line = window[index];
  switch (event) {
  case BuildEvent::Ignore:
    return;
  case BuildEvent::Enter:
    if (folders.size() == mostFolders)
      folders.erase(folders.begin());
    folders.emplace_back(folderIn(match.rest()));
    return;
  case BuildEvent::Leave:
    if (auto left = llvm::find(llvm::reverse(folders), folderIn(match.rest()));
        left != folders.rend())
      folders.erase(std::next(left).base());
    return;
  case BuildEvent::Building:
    ++tally.gpuObjects;
    history.addTarget(match["target"], match["language"] == "HIP" ? Vendor::Rocm : Vendor::Cuda);
    return reports.interrupt();
  case BuildEvent::FailsNext:
  case BuildEvent::Checks:
    return open(readJob(window, index, event, match, folder()));
  case BuildEvent::Failed:
    return close(readJob(window, index, event, match, folder()));
  case BuildEvent::Cause:
    // An exception may carry a compiler's diagnostic.
    if (readDiagnostic(index) || (enclosing && enclosing->vendor()))
      return;
    lastCause = line;
    enclosingExplained = true;
    return tally.addCause(line);
  case BuildEvent::Complaint:
    if (!readDiagnostic(index))
      tally.addComplaint(line);
  }
}

/// Make prints a recipe's `for f in a.cu b.cu; do` as it is. Gives the command of each round.
static Strings inShellLoop(std::string command, StringRef lineBefore) {
  static const LazyRE2 loop = {R"(\bfor (\w+) in ([^;$`]+); *do\b)"};
  std::string name, words;
  if (!StringRef(command).contains('$') ||
      !(occurs(command, *loop, &name, &words) || occurs(lineBefore, *loop, &name, &words)))
    return {std::move(command)};
  RE2 variable("\\$(?:" + name + "\\b|\\{" + name + "\\})");
  static const LazyRE2 loopEnd = {R"(;[\s\\]*(?:done\b.*)?$)"};
  RE2::Replace(&command, *loopEnd, "");
  constexpr size_t mostRounds = 200;
  Strings rounds = splitCommand(words);
  rounds.resize(std::min(rounds.size(), mostRounds));
  for (std::string &round : rounds) {
    std::string word = std::exchange(round, command);
    RE2::GlobalReplace(&round, variable, word);
  }
  return rounds;
}

bool Follower::readCommand(size_t index) {
  std::optional<size_t> start = findProgram(window[index]);
  if (!start)
    return false;
  // A command quoted in a shell's or LLVM's crash message is part of a diagnostic.
  if (StringRef before = window[index].take_front(*start);
      before.contains("Program arguments: ") ||
      (before.contains(": ") && readClue(window[index].take_front(*start + 200))))
    return false;
  size_t last = index;
  std::string text = continuedLine(window, last);
  resume = last + 1;
  if (commands == Commands::List)
    if (std::optional<CommandLine> command = parseCommandLine(text, folder()))
      tally.addCommand(std::move(*command));
  for (std::string &one : inShellLoop(std::move(text), index ? window[index - 1] : ""))
    history.addCommand(last, std::move(one), folder());
  reports.interrupt();
  return true;
}

bool Follower::readDiagnostic(size_t index) {
  std::optional<Clue> clue = readClue(window[index]);
  if (!clue || clue->weight == Weight::Nothing)
    return false;
  // Most build-system lines have no cue, so check the skipped lines for a separator.
  if (size_t after = reports.end(); index > after && index - after < 20)
    for (; after < index; ++after)
      if (separatesOutputs(window[after]) && !window[after].contains("Program arguments") &&
          !window[after].contains("Traceback"))
        reports.interrupt();
  reports.add(index, *clue, enclosing ? &*enclosing : nullptr, folder());
  enclosingExplained |= clue->weight > Weight::Context;
  return clue->weight > Weight::Context;
}

void Follower::open(BuildJob job) {
  history.complete(job);
  for (size_t index = job.index + 1; index < job.output.begin; ++index)
    tally.versions.read(window[index]);
  if (commands == Commands::List && job.command)
    tally.addCommand(*job.command);
  reports.interrupt();
  resume = job.output.begin;
  // A job nested in a CMake message is more specific, so it replaces the message.
  enclosing = std::move(job);
  enclosingExplained = false;
}

void Follower::leaveEnclosing() {
  std::optional<BuildJob> job = std::exchange(enclosing, std::nullopt);
  if (!job || enclosingExplained)
    return;
  Span output = job->output;
  if (job->vendor() && job->status.ending != Ending::Cancelled) {
    // Bazel's remote and streamed actions print before their header.
    if (reports.end() + 3 > job->index && output.begin == output.end && reports.claim(*job))
      return;
    if (reports.end() <= job->index)
      reports.addUnknown(std::move(*job), output);
  } else if (StringRef(job->description).starts_with("FAILED: ") ||
             StringRef(job->description).contains("Error generating")) {
    tally.addComplaint(job->description);
  } else {
    tally.addCause(job->description);
  }
}

void Follower::close(BuildJob job) {
  constexpr size_t longestUnknownOutput = 40;
  history.complete(job);
  bool gpu = job.vendor() && job.status.ending != Ending::Cancelled;
  std::string identity = job.command ? llvm::join(job.command->argv, " ") : job.target;
  // A wrapper that the enclosing job ran is part of that job.
  if (enclosing && enclosing->vendor() && enclosing->compiler.empty())
    return;
  if (commands == Commands::List && job.command)
    tally.addCommand(*job.command);
  if (reports.claim(job)) {
    lastFailed = gpu ? identity : lastFailed;
    return;
  }
  if (!gpu || std::exchange(lastFailed, identity) == identity)
    return tally.addComplaint(job.description);
  Span output{job.index, job.index};
  size_t floor = std::max(reports.end(), job.index - std::min(job.index, longestUnknownOutput));
  // Other jobs' progress may stand between the output and this line.
  while (output.end > floor && window[output.end - 1].ltrim().starts_with("[") &&
         separatesOutputs(window[output.end - 1]))
    output.begin = --output.end;
  while (output.begin > floor && !separatesOutputs(window[output.begin - 1]))
    --output.begin;
  // If several jobs failed alike at once, the last report may already hold this job's output.
  bool killed = job.status.ending != Ending::Exited || signalOfExitCode(job.status.code);
  if (!killed && reports.end() &&
      output.begin <= reports.end() + (output.begin == output.end ? longestUnknownOutput : 0))
    return;
  enclosingExplained = true;
  reports.addUnknown(std::move(job), output);
}

} // namespace gpurepro
