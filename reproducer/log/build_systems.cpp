#include "reproducer/log/build_systems.h"

#include "reproducer/diagnostics/clue.h"

namespace gpurepro {

const PatternTable<BuildRule> &buildTable() {
  using enum BuildEvent;
  // clang-format off
  static const PatternTable<BuildRule> table = {
    {"Entering directory", R"(Entering directory [`'"])", Enter},
    {"Change Dir: ", "Change Dir: '?", Enter},
    {"Leaving directory", "Leaving directory ", Leave},
    {"Building CUDA|Building HIP|Building NVCC|Linking CUDA dev|Compiling Cuda",
     R"((?P<language>CUDA|HIP|NVCC|Cuda)\w* (?:\(Device\) )?(?:object|device code) (?P<target>\S+))", Building},

    // Ninja and Bazel.
    {"Build did NOT|Waiting for unfinished|(ignored)", R"(Build did NOT complete|\*\*\* Waiting for|\d \(ignored\))", Ignore},
    {"FAILED: ", R"((?:^\s*|[\]:] )FAILED: (?:\[code=(?P<code>\d+)\] )?(?P<target>\S+))", FailsNext},
    {"ERROR: ", R"(ERROR: \S+: (?:Compiling (?P<source>\S+)|Generating kernel '(?P<target>[^']+)'|compile (?P<object>\S+)|[^()]*?)(?: \[for \w+\])? failed:? )"
                R"(\((?:Exit (?P<code>\d+)|(?P<death>[A-Z][\w /]+))\))", FailsNext},
    // Make, in any language, and SCons.
    {": *** [", R"(: \*\*\* \[(?:[^\]]*?:\d+ ?: )?(?P<target>[^\]]+)\] (?:\S+ (?P<code>\d+)|(?P<death>.+)))", Failed},
    {"CMake Error", "CMake Error(?: at | in |:)", Checks},
    {"error MSB", R"~(error MSB\d+: (?:The command "(?P<command>.*)"|.*) exited with code (?P<code>-?\d+))~", Failed},
    // cargo's cc crate.
    {"error occurred", R"(error occurred.*(?:Command (?P<command>.*) with args .*exit \w+: (?P<code>\d+)|execute successfully \(.*\):))", Failed},
    // Python's subprocess and setuptools, and Triton.
    {"returned non-zero|' died with <", R"(Command '(?P<command>.*)' (?:returned non-zero exit status (?P<code>\d+)|died with <Signals\.(?P<death>\w+)))", Failed},
    {"' failed with exit", R"(command '(?P<program>[^']+)' failed with exit \w+ (?P<code>-?\d+))", Failed},
    {"Repro command: ", "Repro command: ", Failed},

    {"Error compiling objects|Error building ext|CalledProcessError|Ninja is required",
     "Error compiling objects|Error building extension|CalledProcessError", Complaint},
    {"Error: |Exception: |NotFound: ", R"(^\s*[A-Za-z][\w.]*(?:Error|Exception|NotFound): \S)", Cause},
    {"No rule to make|ninja: error", R"(\*\*\* No rule to make|ninja: error: )", Cause},
    {"ERROR: |npm ERR|[  FAILED  ]|subprocess-exited|to run custom build|error: builder|Bad exit status", R"(^\s*(?:ERROR: |error: (?:subprocess-exited|failed to run custom build|builder for|Bad exit status from)|\[  FAILED  \] \D))", Complaint},
  };
  // clang-format on
  return table;
}

namespace {

constexpr size_t longestOutput = 20000;

bool endsOutput(StringRef line) {
  static const Pattern end(
      R"(^\s*(?:\[ *[\d,]+(?:%| ?/ ?[\d,]+)[^\]]*\] |FAILED: |ninja: |ERROR: (?:/|[A-Z]:|Build did)|)"
      R"(INFO: (?:From|Elapsed|Found|\d)|Target \S+ failed to build|Use --verbose_failures|SUBCOMMAND: ))");
  return end.foundIn(line.take_front(300));
}

ExitStatus statusOf(const Match &match) {
  constexpr int timeoutCode = 124;
  int code = 1;
  if (match["death"].starts_with("Timeout") || match.number("code") == timeoutCode)
    return {Ending::TimedOut};
  if (std::optional<int> signal = signalNamed(match["death"]))
    return {Ending::Signalled, *signal};
  if (match["death"].starts_with("Interrupt") || match["death"].starts_with("Terminated") ||
      match["death"].starts_with("Deleting"))
    return {Ending::Cancelled};
  match["code"].getAsInteger(10, code);
  return {Ending::Exited, code};
}

/// Ninja prints the command on the next line; Bazel on the same, or with --verbose_failures below.
void readCommandAndOutput(const Window &window, StringRef rest, BuildJob &job) {
  static const Pattern label(R"(\(from (?:\w+ rule )?target (?P<label>[^)]+)\))");
  static const Pattern anyCommand(R"(^\s*(?:\(?cd |: &&|cmd\.exe|\S+ .*(?:-c|/c|-o) \S))");
  // Some pastes have a blank line after every line.
  size_t next =
      job.index + 1 + (window[job.index + 1].empty() && findProgram(window[job.index + 2]));
  if (std::optional<Match> match = label.find(rest); match && job.target.empty())
    job.target = (*match)["label"];
  job.command = parseCommandLine(rest, job.folder);
  if (!job.command && !endsOutput(window[next])) {
    size_t last = next;
    std::string text = continuedLine(window, last);
    job.command = parseCommandLine(text, job.folder);
    job.hostCommand = !job.command && anyCommand.foundIn(text) && !readClue(text.substr(0, 300));
    if (job.command || job.hostCommand)
      next = last + 1;
  }
  while (window[next].starts_with("# ") || window[next].starts_with("Execution platform: "))
    ++next;
  job.output = {next, next};
  size_t limit = std::min(next + longestOutput, window.span().end);
  while (job.output.end < limit && !endsOutput(window[job.output.end]))
    ++job.output.end;
}

void readCMakeMessage(const Window &window, BuildJob &job) {
  static const Pattern end(R"(^\s*(?:Call Stack \(|-- [A-Z]|CMake (?:Error|Warning)))");
  static const Pattern detail(
      R"~("(?P<source>CMake(?:CUDA|HIP)CompilerId\.\w+)" failed|^\s*Compiler: (?P<compiler>.*\S)|)~"
      R"~(^\s*"(?P<quoted>[^"]+)"\s*$|(?:Build|Id) flags: (?P<flags>.*))~");
  job.output = {job.index + 1, job.index + 1};
  size_t limit = std::min(job.index + longestOutput, window.span().end);
  for (bool described = !job.description.ends_with(':');
       job.output.end < limit && !end.foundIn(window[job.output.end]); ++job.output.end) {
    StringRef line = window[job.output.end];
    if (!line.trim().empty() && !std::exchange(described, true))
      job.description = abbreviate("CMake Error: " + line.trim().str(), 300);
    std::optional<Match> match = job.output.end < job.index + 20 ? detail.find(line) : std::nullopt;
    if (!match)
      continue;
    job.source += (*match)["source"];
    job.compiler += ((*match)["compiler"] + (*match)["quoted"]).str();
    std::string flags = (*match)["flags"].str();
    std::ranges::replace(flags, ';', ' ');
    for (std::string &flag : splitCommand(flags))
      job.flags.push_back(std::move(flag));
  }
  job.hostCommand = !toolNamed(job.compiler);
}

} // namespace

std::optional<Vendor> BuildJob::vendor() const {
  if (command && command->vendor)
    return command->vendor;
  if (hostCommand)
    return std::nullopt;
  std::optional<Tool> tool = command ? command->tool : toolNamed(compiler);
  std::optional<Vendor> found = tool ? vendorOf(*tool) : std::nullopt;
  found = found ? found : language;
  found = found ? found : vendorOfFile(source);
  // Guess from the output's name only if the command is missing or truncated.
  if (!found && (!command || command->skippedArguments))
    found = vendorOfFile(target);
  if (found && command && StringRef(command->argv[0]).contains("config_rocm"))
    return Vendor::Rocm;
  return !found && isGenerator(tool) ? Vendor::Cuda : found;
}

BuildJob readJob(const Window &window, size_t index, BuildEvent event, const Match &match,
                 StringRef folder) {
  BuildJob job{.index = index,
               .description = abbreviate(window[index].trim(), 300),
               .target = (match["target"] + match["object"]).str(),
               .source = match["source"].str(),
               .folder = folder.str(),
               .status = statusOf(match),
               .compiler = match["program"].str()};
  if (event == BuildEvent::FailsNext) {
    readCommandAndOutput(window, match.rest(), job);
  } else if (event == BuildEvent::Checks) {
    readCMakeMessage(window, job);
  } else {
    job.command =
        parseCommandLine(match["command"].empty() ? match.rest() : match["command"], folder);
    job.hostCommand = !job.compiler.empty() && !toolNamed(job.compiler);
  }
  return job;
}

bool separatesOutputs(StringRef line) {
  static const Pattern separator(
      R"(^\s*(?:\S*make(?:\[\d+\])?: |[$+] |\S+@\S+.*[$#] |\./\S+(?: |$)|-- [A-Z]|--- stdout|```|Traceback |Start +\d+:|)"
      R"(\[ RUN |={8}|\S*(?:cc|\+\+|clang|cmake|\bar|\bcl)(?:-\d+|\.exe)? +(?:[-/]\w|rcs? )))");
  return endsOutput(line) || separator.foundIn(line.take_front(300)) || findProgram(line);
}

std::string continuedLine(const Window &window, size_t &index) {
  constexpr size_t mostLines = 500;
  std::string text = window[index].str();
  for (size_t last = index + mostLines; StringRef(text).rtrim().ends_with(" \\") && index < last;) {
    text.resize(text.rfind('\\'));
    text += window[++index];
  }
  return text;
}

} // namespace gpurepro
