#include "reproducer/diagnostics/recognize.h"

#include "reproducer/diagnostics/clue.h"
#include "reproducer/diagnostics/stack_dump.h"

#include <csignal>

namespace gpurepro {
namespace {

constexpr size_t longestMessage = 2000;
constexpr size_t mostOtherErrors = 100;

struct Seen {
  Clue clue;
  size_t index;
};

std::vector<Seen> cluesIn(const std::vector<StringRef> &lines) {
  std::vector<Seen> all;
  for (size_t index = 0; index < lines.size(); ++index)
    if (std::optional<Clue> clue = readClue(lines[index]); clue && clue->weight != Weight::Nothing)
      all.push_back({*clue, index});
  return all;
}

const Seen *rootOf(const std::vector<Seen> &all) {
  auto rank = [](const Seen &seen) {
    const Clue &clue = seen.clue;
    // Among echoes, the banner of a crash says least.
    return std::pair(clue.weight, clue.weight != Weight::Echo || clue.kind == FailureKind::Error);
  };
  auto best = std::ranges::max_element(all, {}, rank);
  return best == all.end() || best->clue.weight == Weight::Context ? nullptr : &*best;
}

/// Output that no rule knows: the first line that sounds like a complaint, else the last.
std::optional<size_t> likeliestLine(const std::vector<StringRef> &lines) {
  static const Pattern complaint(
      R"((?i)\b(?:error|fatal|fail(?:ed|ure)?|cannot|could not|unable|invalid|unsupported|unknown)\b)");
  static const Pattern chatter(
      R"((?i)\b(?:warning|note|remark|info)\b|^[\s\d|^~]*$|^\s*\d+ \| |: I \S+\] |^\s*--- std)");
  std::optional<size_t> last;
  for (size_t index = 0; index < lines.size(); ++index) {
    std::optional<Clue> clue = readClue(lines[index]);
    if (chatter.foundIn(lines[index]) || (clue && clue->weight == Weight::Nothing))
      continue;
    if (complaint.foundIn(lines[index]))
      return index;
    last = index;
  }
  return last;
}

/// LLVM's verifier prints a sentence and the value at fault, and the compiler may then just die.
std::optional<size_t> verifierLine(const std::vector<StringRef> &lines) {
  static const Pattern complaint(R"(^\s*[A-Z][^:!]{15,}!\s.*[@%]\S)");
  for (size_t index = 0; index + 1 < lines.size(); ++index)
    if (lines[index].contains('!') &&
        complaint.foundIn((lines[index] + " " + lines[index + 1]).str()))
      return index;
  return std::nullopt;
}

void setMessage(Diagnosis &diagnosis, StringRef message, size_t index) {
  diagnosis.root.message = abbreviate(message.trim(), longestMessage);
  diagnosis.headline = diagnosis.root.message;
  diagnosis.lineIndex = index;
}

void takeRoot(Diagnosis &diagnosis, const Seen &seen) {
  const Clue &clue = seen.clue;
  Signature &root = diagnosis.root;
  setMessage(diagnosis, clue.message, seen.index);
  diagnosis.headline = abbreviate(clue.headline, longestMessage);
  root.kind = clue.kind;
  root.stage = clue.stage;
  root.signal = clue.signal;
  root.bare = clue.weight == Weight::Death || clue.kind == FailureKind::OutOfMemory ||
              (clue.weight == Weight::Echo && clue.kind == FailureKind::Crash);
  if (clue.file != "<unknown>") {
    root.file = clue.file;
    root.line = clue.line;
  }
  diagnosis.tool = clue.tool;
  diagnosis.vendor = clue.vendor;
  diagnosis.recognized = clue.weight > Weight::Echo;
  diagnosis.hostFault = clue.traits & HostFault;
}

/// What the lines around the root add to it.
void takeContext(Diagnosis &diagnosis, const Clue &clue) {
  static const Pattern mlirPass("Pipeline failed while executing \\[`(?P<pass>[^`]+)`");
  Signature &root = diagnosis.root;
  if (!diagnosis.driver || diagnosis.driver == Tool::Clang || diagnosis.driver == Tool::Xla)
    diagnosis.driver = clue.driver ? clue.driver : diagnosis.driver;
  diagnosis.vendor = diagnosis.vendor ? diagnosis.vendor : clue.vendor;
  if (diagnosis.arch.empty())
    diagnosis.arch = clue.arch;
  if (diagnosis.source.empty())
    diagnosis.source = clue.source;
  if (clue.weight == Weight::Echo && (clue.traits & HostFault) && !diagnosis.vendor)
    diagnosis.hostFault = true;
  if (clue.weight == Weight::Death && root.kind != FailureKind::Error) {
    root.signal = root.signal ? root.signal : clue.signal;
    root.stage = clue.stage ? clue.stage : root.stage;
    diagnosis.tool = diagnosis.tool ? diagnosis.tool : clue.tool;
  }
  // Clang reports the signal on one line, and the step that it ended on the next.
  if (clue.weight == Weight::Echo && root.bare && !diagnosis.tool && clue.tool) {
    diagnosis.tool = clue.tool;
    root.stage = root.stage ? root.stage : clue.stage;
  }
  if (clue.weight != Weight::Summary || !root.pass.empty())
    return;
  if (std::optional<Match> match = mlirPass.find(clue.message)) {
    root.pass = (*match)["pass"];
    root.stage = Stage::Mlir;
    if (clue.message != root.message)
      diagnosis.headline += "; " + abbreviate(clue.message, longestMessage);
  }
}

void takeStackDump(Diagnosis &diagnosis, const StackDump &dump) {
  Signature &root = diagnosis.root;
  root.stage = dump.stage ? dump.stage : root.stage;
  root.pass = dump.pass.empty() ? root.pass : dump.pass.str();
  root.function = dump.function;
  root.frames = dump.frames;
  diagnosis.tool = dump.program ? dump.program : diagnosis.tool;
  diagnosis.recognized = true;
  if (root.bare && !dump.pass.empty()) {
    std::string death = root.signal ? ": " + root.message : "";
    setMessage(diagnosis, dump.passText, dump.passIndex);
    diagnosis.headline = abbreviate(dump.passLine, longestMessage) + death;
  }
}

/// A crash that the text does not explain is told by the status.
void takeStatus(Diagnosis &diagnosis, ExitStatus status) {
  Signature &root = diagnosis.root;
  std::optional<int> signal =
      status.ending == Ending::Signalled ? status.code : signalOfExitCode(status.code);
  if (!signal || (diagnosis.recognized && root.kind == FailureKind::Error))
    return;
  root.signal = root.signal ? root.signal : signal;
  if (diagnosis.recognized)
    return;
  root.kind = signal == SIGKILL ? FailureKind::OutOfMemory : FailureKind::Crash;
  root.bare = true;
  diagnosis.recognized = true;
  setMessage(diagnosis, ExitStatus{Ending::Signalled, *signal}.text(), diagnosis.lineIndex);
}

void explainCrash(Diagnosis &diagnosis, const std::vector<StringRef> &lines) {
  Signature &root = diagnosis.root;
  bool died = root.bare && root.kind == FailureKind::Crash;
  std::optional<size_t> index = died || !diagnosis.recognized ? verifierLine(lines) : std::nullopt;
  if (!index)
    return;
  std::string death = root.message;
  setMessage(diagnosis, lines[*index].take_front(lines[*index].find('!') + 1), *index);
  if (died)
    diagnosis.headline += " (" + death + ")";
  root.kind = FailureKind::Crash;
  root.bare = false;
}

/// The explanations between the root and the next error. Notes that only trace how the compiler
/// got there are left out.
Strings detailsAfter(const Seen &root, const std::vector<Seen> &all,
                     const std::vector<StringRef> &lines) {
  static const Pattern detail(
      R"((?:^\s+(?P<types>(?:argument|operand|object) types? (?:are|is): .*))|note(?: #[\w-]+)?: +(?P<note>.*))");
  static const Pattern trail("^(?:in |while |expanded from|called by|required |see )");
  auto next = std::ranges::find_if(all, [&](const Seen &seen) {
    return seen.index > root.index && seen.clue.weight > Weight::Context;
  });
  Strings details;
  size_t end = next == all.end() ? lines.size() : next->index;
  for (size_t index = root.index + 1; index < end && details.size() < mostOtherErrors; ++index)
    if (lines[index].contains("note") || lines[index].contains(" type"))
      if (std::optional<Match> match = detail.find(lines[index]);
          match && !trail.foundIn((*match)["note"]))
        addOnce(details, abbreviate(((*match)["types"] + (*match)["note"]).str(), longestMessage));
  return details;
}

std::string functionIn(StringRef line) {
  static const Pattern function(R"((?:[Ee]ntry function|in function|in|for) '?(?P<name>_Z\w+)|)"
                                R"((?:[Ee]ntry function|in function) '?(?P<plain>\w+))");
  std::optional<Match> match = function.find(line);
  return match ? ((*match)["name"] + (*match)["plain"]).str() : "";
}

} // namespace

Diagnosis diagnoseLines(const std::vector<StringRef> &lines, ExitStatus status) {
  Diagnosis diagnosis;
  Signature &root = diagnosis.root;
  if (status.ending == Ending::TimedOut || status.ending == Ending::OutOfMemory) {
    root.kind = status.ending == Ending::TimedOut ? FailureKind::Hang : FailureKind::OutOfMemory;
    root.bare = diagnosis.recognized = true;
    setMessage(diagnosis, status.text(), 0);
    return diagnosis;
  }
  std::vector<Seen> all = cluesIn(lines);
  const Seen *seenRoot = rootOf(all);
  if (seenRoot)
    takeRoot(diagnosis, *seenRoot);
  else if (std::optional<size_t> index = likeliestLine(lines))
    setMessage(diagnosis, lines[*index], *index);
  else
    setMessage(diagnosis, "failed with " + status.text() + " and no diagnostic", 0);

  std::optional<StackDump> dump = readStackDump(lines);
  if (dump && seenRoot && (seenRoot->clue.traits & Unlocated))
    root.kind = FailureKind::Crash;
  for (const Seen &seen : all) {
    takeContext(diagnosis, seen.clue);
    if (&seen == seenRoot || seen.clue.weight != Weight::Cause)
      continue;
    if (lines[seen.index] == lines[seenRoot->index])
      ++diagnosis.repeats;
    else if (seen.clue.message != root.message && diagnosis.otherErrors.size() < mostOtherErrors)
      addOnce(diagnosis.otherErrors, abbreviate(seen.clue.message, longestMessage));
  }
  takeStatus(diagnosis, status);
  explainCrash(diagnosis, lines);
  if (dump && root.kind != FailureKind::Error)
    takeStackDump(diagnosis, *dump);
  if (seenRoot && root.kind == FailureKind::Error)
    diagnosis.details = detailsAfter(*seenRoot, all, lines);
  if (seenRoot && root.function.empty())
    root.function = functionIn(lines[seenRoot->index]);
  return diagnosis;
}

Diagnosis diagnose(StringRef output, ExitStatus status) {
  return diagnoseLines(splitLines(output), status);
}

} // namespace gpurepro
