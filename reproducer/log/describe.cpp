#include "reproducer/log/describe.h"

#include "backends/drivers/language.h"
#include "reproducer/diagnostics/recognize.h"
#include "reproducer/diagnostics/wording.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

constexpr size_t longestLead = 60;
constexpr size_t longestTrail = 12;
constexpr size_t mostOutputBytes = 64 << 10;

/// A report's lines without its dumps, and each line's index in the log.
struct Output {
  Span span;
  std::vector<StringRef> lines;
  std::vector<size_t> indexes;
  std::vector<const FoundDump *> dumps;
};

/// Widens a report over the `In file included from` before it and the source and notes after it.
Span spanOf(const CompilerReport &report, const Window &window) {
  if (report.job && !report.outerJob && report.job->output.contains(report.span.begin))
    return report.job->output;
  Span span = report.span;
  size_t floor =
      std::max({report.floor, window.span().begin, span.begin - std::min(span.begin, longestLead)});
  while (span.begin > floor && !separatesOutputs(window[span.begin - 1]))
    --span.begin;
  auto isNew = [&](StringRef line) {
    std::optional<Clue> clue = readClue(line);
    return separatesOutputs(line) || (clue && clue->weight > Weight::Context);
  };
  for (size_t limit = std::min(span.end + longestTrail, window.span().end);
       !report.ended && span.end < limit && !isNew(window[span.end]);)
    ++span.end;
  return span;
}

Output outputOf(const CompilerReport &report, const Window &window, const CommandHistory &history) {
  Output output{spanOf(report, window)};
  bool exact = report.job && report.job->output.contains(report.span.begin);
  output.dumps = history.dumpsNear(exact ? output.span : report.span);
  if (exact)
    std::erase_if(output.dumps, [&](const FoundDump *it) {
      return !report.job->output.contains(it->span.begin);
    });
  auto dump = output.dumps.begin();
  for (size_t index = output.span.begin; index < output.span.end; ++index) {
    while (dump != output.dumps.end() && (*dump)->span.end <= index)
      ++dump;
    // Keep the line that announces a dumped source, since it is a diagnostic too.
    if (dump == output.dumps.end() ||
        index < (*dump)->span.begin + ((*dump)->dump.kind == DumpKind::Source)) {
      output.lines.push_back(window[index]);
      output.indexes.push_back(index);
    }
  }
  return output;
}

bool isLibrary(std::optional<Tool> tool) { return tool >= Tool::Triton; }

/// An LLVM crash inside Python does not name the library that called LLVM. Finds the library in the
/// Python frames before or after the message.
std::optional<Tool> libraryInFrames(Span span, const Window &window) {
  static const Pattern frame(
      R"(File "(?:[^"]*[/\\])?(?P<package>triton|jax|tensorflow)[/\\](?:backends|compiler|runtime|_src|python[/\\]eager)\b[^"]*", line \d)");
  std::optional<Tool> library;
  for (size_t index = span.begin - std::min(span.begin, longestLead);
       index < span.end + longestLead && library != Tool::Triton; ++index)
    if (std::optional<Match> match = frame.find(window[index].take_front(1000)))
      library = (*match)["package"] == "triton" ? Tool::Triton : Tool::Xla;
  return library;
}

/// Searches the nearby log for the command of a report whose job has none.
std::optional<CommandLine> nearbyCommand(const CompilerReport &report, const Output &output,
                                         const Diagnosis &diagnosis,
                                         const CommandHistory &history) {
  constexpr size_t reach = 200;
  size_t begin = output.span.begin;
  for (StringRef line : output.lines)
    if (line.contains("Program arguments: ") || line.contains(": line "))
      if (std::optional<CommandLine> command = parseCommandLine(line, report.folder))
        return command;
  if (isLibrary(diagnosis.tool) || isLibrary(diagnosis.driver))
    return std::nullopt;
  // If the log had this object's command, the lookup by target would have found it.
  if (StringRef target = report.job ? StringRef(report.job->target) : "";
      target.ends_with(".o") || target.ends_with(".obj"))
    return std::nullopt;
  if (isSourceFile(report.file))
    if (std::optional<CommandLine> command =
            history.commandCompiling(report.file, report.span.begin))
      return command;
  std::optional<CommandLine> command =
      begin ? history.onlyCommandIn({begin - 1, begin}) : std::nullopt;
  if (!command && diagnosis.vendor)
    command = history.onlyCommandIn({begin - std::min(begin, reach), begin});
  // A script's own `error:` may follow a command that passed.
  if ((report.root.traits & AnyProgram) && diagnosis.root.kind == FailureKind::Error &&
      begin != report.span.begin)
    return std::nullopt;
  // An error in a different source belongs to a different command.
  if (command && isSourceFile(report.file) && !report.provesGpu && !command->source.empty() &&
      !isPreprocessedFile(command->source))
    return std::nullopt;
  return command;
}

/// `dir/CMakeFiles/t.dir/a.cu.o` gives `dir/a.cu`.
std::string sourceOfObject(StringRef object) {
  static const Pattern cmake(R"(^(?P<folder>.*?)CMakeFiles[/\\][^/\\]+\.dir[/\\])");
  StringRef source = object.rsplit('.').first;
  if (!isSourceFile(source))
    return "";
  std::optional<Match> match = cmake.find(source);
  if (!match)
    return source.str();
  // FindCUDA names the object `TARGET_generated_a.cu.o`.
  StringRef path = match->rest(), name = baseName(path), own = name.rsplit("_generated_").second;
  return ((*match)["folder"] + (own.empty() ? path : path.drop_back(name.size())) + own).str();
}

std::string sourceOf(const BuildJob &job, const Diagnosis &diagnosis) {
  StringRef file = diagnosis.root.file;
  std::string named = sourceOfObject(job.target);
  if (job.command && !job.command->source.empty())
    return job.command->source;
  if (!job.source.empty())
    return job.source;
  if (!diagnosis.source.empty() && !StringRef(diagnosis.source).contains("tmpxft_"))
    return diagnosis.source;
  if (!named.empty() && baseName(named) != baseName(file))
    return named;
  if (baseName(file).starts_with("tmpxft_"))
    return stemOf(file).split('-').second.split('_').second.str() + ".cu";
  return baseName(file).contains('.') || file == "default_program" ? file.str() : "";
}

std::optional<Vendor> vendorOf(const BuildJob &job, const Diagnosis &diagnosis,
                               const Output &output) {
  // A host fault is not a GPU failure, unless nvcc cannot find one of its own programs.
  if (diagnosis.hostFault && diagnosis.tool != Tool::Nvcc)
    return std::nullopt;
  if (job.command && job.command->vendor)
    return job.command->vendor;
  if (diagnosis.vendor)
    return diagnosis.tool || !diagnosis.arch.empty() ? diagnosis.vendor
                                                     : job.vendor().value_or(*diagnosis.vendor);
  std::optional<Vendor> vendor = job.vendor();
  if (!vendor && (diagnosis.driver == Tool::Triton || isGenerator(diagnosis.driver)))
    vendor = Vendor::Cuda;
  // A host compiler may well include a `.cuh`.
  if (!vendor && !job.hostCommand && (job.target.empty() || isSourceFile(diagnosis.root.file)))
    vendor = vendorOfFile(diagnosis.root.file);
  for (const FoundDump *found : output.dumps)
    if (std::optional<Vendor> ofDump = vendorOf(found->dump);
        ofDump && (vendor || diagnosis.root.stage))
      return ofDump;
  return vendor;
}

void nameTools(Failure &failure, const BuildJob &job, const Diagnosis &diagnosis) {
  std::optional<Tool> ran = job.command ? job.command->tool : toolNamed(job.compiler);
  Tool usual = failure.vendor == Vendor::Cuda ? Tool::Nvcc : Tool::Hipcc;
  failure.driver = ran && (ran != diagnosis.tool || !diagnosis.driver) ? ran : diagnosis.driver;
  if (!failure.driver && job.vendor())
    failure.driver = usual;
  failure.tool = diagnosis.tool.value_or(failure.driver.value_or(usual));
  // nvcc's NVVM prints errors in LLVM's format, so the format does not identify the stage.
  if (failure.driver == Tool::Nvcc && failure.signature.stage == Stage::LlvmCodegen)
    failure.signature.stage.reset();
}

Failure failureOf(const BuildJob &job, const Diagnosis &diagnosis, const Output &output,
                  Vendor vendor) {
  Failure failure{.signature = diagnosis.root,
                  .vendor = vendor,
                  .count = diagnosis.repeats,
                  .source = sourceOf(job, diagnosis),
                  .target = job.target,
                  .folder = job.folder,
                  .flags = job.flags,
                  .headline = diagnosis.headline,
                  .otherErrors = diagnosis.otherErrors};
  nameTools(failure, job, diagnosis);
  Versions versions;
  versions.read(job.compiler);
  if (const std::optional<CommandLine> &command = job.command) {
    failure.archs = command->archs;
    versions.read(llvm::join(command->argv, " "));
    // A `-cc1` line is Clang's internal command, not one that the build ran.
    if (command->argv[1] != "-cc1") {
      failure.command = command->argv;
      failure.folder = command->folder;
      failure.skippedArguments = command->skippedArguments;
    }
  }
  if (failure.archs.empty() && !diagnosis.arch.empty())
    failure.archs = {diagnosis.arch};
  for (size_t index = 0; index < output.lines.size() && failure.output.size() < mostOutputBytes;
       ++index)
    if (index + longestLead >= diagnosis.lineIndex)
      failure.output += abbreviate(output.lines[index], mostOutputBytes / 4) + "\n";
  versions.read(failure.output);
  failure.toolchains = versions.names();
  for (const FoundDump *found : output.dumps)
    failure.dumps.push_back(found->dump);
  failure.kernel = failure.dumps.empty() ? "" : kernelIn(failure.dumps.front());
  if (failure.kernel.empty())
    failure.kernel = diagnosis.root.function;
  return failure;
}

/// The latest command of the host's compiler before line `index` that contains `word` and fits.
std::optional<CommandLine> hostCommandBefore(size_t index, const Window &window, StringRef folder,
                                             StringRef word,
                                             llvm::function_ref<bool(const CommandLine &)> fits) {
  constexpr size_t reach = 2000;
  for (size_t first = index - std::min(index, reach); index-- > first;)
    if (window[index].contains(word) && !findProgram(window[index]))
      if (std::optional<CommandLine> command = parseHostCommand(window[index], folder);
          command && fits(*command))
        return command;
  return std::nullopt;
}

void findProducers(Failure &failure, size_t index, const Window &window,
                   const CommandHistory &history) {
  constexpr size_t mostObjects = 512;
  Strings objects = failure.command ? linkedObjects(*failure.command, failure.output) : Strings();
  for (const std::string &object : llvm::ArrayRef(objects).take_front(mostObjects)) {
    std::optional<CommandLine> command = history.commandWriting(object, index);
    if (!command)
      command = hostCommandBefore(index, window, failure.folder, object, [&](auto &one) {
        return one.output == object || baseName(one.output) == object;
      });
    if (command)
      failure.producers.push_back(
          {.argv = command->argv, .folder = command->folder, .output = object});
  }
}

/// Keeps a failure that the log does not show to be a GPU toolchain's, where it may yet be one.
void recordUndecided(BuildJob job, const Diagnosis &diagnosis, const Output &output,
                     const Window &window, const CommandHistory &history, Tally &tally) {
  size_t index = output.indexes[diagnosis.lineIndex];
  bool isLinkError = !linkedSymbol(diagnosis.root.message).empty(),
       isObject = StringRef(job.target).ends_with(".o");
  if (!isLinkError && !isObject && !isSourceFile(diagnosis.root.file))
    return;
  if (!tally.wantsUndecided())
    return;
  if (!job.command && !job.hostCommand && isObject)
    tally.addUndecided(failureOf(job, diagnosis, output, Vendor::Rocm));
  StringRef name = baseName(isObject || isLinkError ? job.target : diagnosis.root.file);
  if (!job.command)
    job.command = hostCommandBefore(
        index, window, job.folder, isObject ? stemOf(name) : name, [&](const CommandLine &one) {
          return isLinkError ? !objectsOf(one.argv).empty() : stemOf(one.source) == stemOf(name);
        });
  if (job.command && !isLinkError && job.command->tool)
    return;
  Failure failure = failureOf(job, diagnosis, output, Vendor::Cuda);
  failure.tool = Tool::HostCompiler;
  failure.driver = job.command ? job.command->tool : std::nullopt;
  failure.line = window.line(index).number;
  findProducers(failure, index, window, history);
  tally.addUndecided(std::move(failure));
}

void recordOther(const CompilerReport &report, const Diagnosis &diagnosis, Tally &tally) {
  bool anyProgram = (report.root.traits & AnyProgram) && report.root.weight == Weight::Cause &&
                    !(report.root.traits & HostFault);
  if (diagnosis.recognized && (!anyProgram || (report.job && report.job->output.end)))
    tally.addCause(diagnosis.headline);
  else if (report.root.weight >= Weight::Echo)
    tally.addComplaint(diagnosis.headline);
}

} // namespace

void recordReport(CompilerReport report, const Window &window, const CommandHistory &history,
                  StringRef member, Tally &tally) {
  bool ownsJob = report.job && report.job->vendor();
  if (report.root.weight < Weight::Echo && !ownsJob)
    return;
  BuildJob job = report.job.value_or(BuildJob{.folder = report.folder});
  Output output = outputOf(report, window, history);
  // Use the job's exit status only if the job ran the compiler itself, not a build or a test.
  Diagnosis diagnosis = diagnoseLines(output.lines, ownsJob ? job.status : BuildJob().status);
  if (!ownsJob && !diagnosis.tool && !diagnosis.driver && diagnosis.vendor &&
      diagnosis.root.kind == FailureKind::Crash)
    diagnosis.driver = libraryInFrames(report.span, window);
  if (!job.command && !job.hostCommand)
    job.command = nearbyCommand(report, output, diagnosis, history);
  std::optional<Vendor> vendor = vendorOf(job, diagnosis, output);
  if (!vendor && !output.lines.empty())
    recordUndecided(job, diagnosis, output, window, history, tally);
  if (!vendor)
    return recordOther(report, diagnosis, tally);
  // Summaries repeat a build's last lines.
  if (tally.hasFailures() && !ownsJob &&
      (!diagnosis.recognized || tally.isLaterError(diagnosis.root.message)))
    return;
  Failure failure = failureOf(job, diagnosis, output, *vendor);
  failure.member = member;
  bool onlyStatus =
      output.lines.empty() || (report.root.weight < Weight::Echo && diagnosis.root.bare);
  failure.line = window.line(onlyStatus ? job.index : output.indexes[diagnosis.lineIndex]).number;
  findProducers(failure, output.span.begin, window, history);
  tally.addFailure(std::move(failure));
}

} // namespace gpurepro
