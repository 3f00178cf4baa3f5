#include "reproducer/steps/reconstruct/exact.h"

#include "backends/drivers/driver.h"
#include "backends/drivers/language.h"
#include "backends/drivers/sanitize.h"
#include "backends/support/interrupt.h"
#include "backends/support/regex.h"
#include "reproducer/case/storage.h"
#include "reproducer/diagnostics/wording.h"
#include "reproducer/log/command_line.h"
#include "reproducer/replay/series.h"
#include "reproducer/steps/reconstruct/build_files.h"
#include "reproducer/steps/reconstruct/link.h"
#include "reproducer/steps/reconstruct/logged_command.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

class Gatherer {
public:
  Gatherer(Session &session, SourceTree &tree, IncludePath completeness)
      : session(session), tree(tree), completeness(completeness) {}

  Expected<Draft> gather(const std::vector<BuildCommand> &commands, StringRef printed) {
    for (const BuildCommand &command : commands) {
      Step &step = steps.emplace_back(command);
      locate(step, printed);
      expand(step, command.command.args, /*depth=*/0);
      TRY(findPaths(step));
    }
    if (inputs.empty())
      return failed("the log does not show which file was being compiled",
                    "build again with `gpurepro capture --` before the compiler");
    ProjectFiles project(session.workers, tree, includeFolders, completeness);
    TRY(collect(project));
    do
      rewrite(project);
    while (project.hasComputedIncludes() && TRY(project.addComputed(TRY(askForMissingHeader()))));
    return draft;
  }

private:
  struct Step : BuildCommand {
    std::vector<Option> options;
    std::vector<std::optional<Path>> paths; ///< For each option, what it names in the tree.
  };

  /// The source file is looked up first, since its place shows how the log's other paths map.
  void locate(const Step &step, StringRef printed) {
    Strings sources, folders;
    for (const Option &option : parseOptions(step.command))
      if (option.kind == FlagKind::Input && languageOfFile(option.value))
        sources.push_back(option.value);
      else if (option.kind == FlagKind::IncludeFolder)
        folders.push_back(option.value);
    tree.enter(step.folder);
    if (!sources.empty())
      tree.inferFolder(sources[0], folders, printed);
    for (const std::string &source : sources)
      tree.findFile(source);
  }

  /// Has the compiler list the job's headers, and gives the first that the job lacks.
  Expected<std::string> askForMissingHeader() {
    Job job = draft.job;
    Assumptions unused;
    sanitizeJob(job, session.isolation, unused);
    job.commands.resize(std::max<size_t>(1, job.commands.size() - 1));
    for (Command &command : job.commands)
      command = withFlags(without(command, {FlagKind::Action}), {"-M"});
    Roles needs = needsOf(job);
    std::vector<ListedToolchain> all = TRY(seriesFor(session, needs, {})).candidates;
    std::ranges::stable_sort(all, {}, &ListedToolchain::installed);
    std::string why;
    for (const ListedToolchain &candidate : llvm::reverse(all))
      if (std::optional<Toolchain> toolchain =
              TRY(obtainIfAvailable(session, candidate.name, needs, why))) {
        // A toolchain that refuses the architecture reads no header, so the default is asked too.
        for (const Job &form : {job, replaceArchitectures(job, {})})
          if (Outcome outcome = TRY(replay(session, form, *toolchain));
              outcome.passed() || !missingHeader(outcome.output).empty())
            return missingHeader(outcome.output);
        break;
      }
    return "";
  }

  void expand(Step &step, const Strings &args, unsigned depth) {
    constexpr unsigned maxDepth = 4;
    for (const Option &option : parseOptions({step.command.role, args})) {
      if (option.kind != FlagKind::ResponseFile) {
        step.options.push_back(option);
        continue;
      }
      std::optional<Path> file = depth < maxDepth ? tree.findFile(option.value) : std::nullopt;
      // Only a response file is read. The words of any other file would end up in the case as
      // flags.
      static const LazyRE2 flagsFile = {R"(\.(?:rsp|resp|params|opts?|options|flags|args|txt)$)"};
      if (file && occurs(file->string(), *flagsFile)) {
        expand(step, splitCommand(readFileIfAny(*file).value_or("")), depth + 1);
        continue;
      }
      completeness = IncludePath::Partial;
      addOnce(draft.assumptions,
              {Assumption::Kind::LostResponseFile, Path(option.value).filename().string()});
    }
  }

  Error findPaths(Step &step) {
    Strings lostFolders;
    step.paths.resize(step.options.size());
    for (auto [option, path] : llvm::zip(step.options, step.paths)) {
      if (option.kind == FlagKind::Input && languageOfFile(option.value)) {
        path = tree.findFile(option.value);
        if (!path && Path(option.value).is_relative())
          path = tree.search(option.value);
        if (!path)
          return failed(option.value + " is not in the source or build folder",
                        "say where it is now with --source-dir DIR and --build-dir DIR");
        inputs.push_back(*path);
      }
      if (option.kind != FlagKind::IncludeFolder || isSystemInclude(option.value) ||
          belongsToToolchain(option.value))
        continue;
      tree.allowPackage(option.value);
      path = tree.findFolder(option.value);
      if (path && !belongsToToolchain(*path))
        includeFolders.push_back(*path);
      else if (!path)
        lostFolders.push_back(option.value);
      if (!path && Path(option.value).is_absolute() && isFolder(option.value))
        draft.closedFolders.emplace_back(option.value);
    }
    if (!lostFolders.empty())
      draft.assumptions.emplace_back(Assumption::Kind::LostFolders,
                                     abbreviate(llvm::join(lostFolders, " "), 600));
    return Error::success();
  }

  Error collect(ProjectFiles &project) {
    for (const Path &input : inputs)
      TRY(project.add(input));
    std::string defines;
    for (Step &step : steps)
      for (auto [option, path] : llvm::zip(step.options, step.paths)) {
        if (option.kind == FlagKind::Define)
          defines += "#define " + option.value + "\n";
        if (option.kind != FlagKind::IncludeFile)
          continue;
        path = project.resolve(option.value, tree.findFolder(".").value_or(Path()));
        if (path)
          TRY(project.add(*path));
      }
    return project.addNamedInMacros(defines);
  }

  /// A file whose name a shell would split is renamed, and stays in the same folder.
  std::string harmlessName(const std::string &name) {
    if (isHarmlessPath(name))
      return name;
    Path plain = Path(name).parent_path() /
                 ("input" + std::to_string(renamed++) + Path(name).extension().string());
    if (!isHarmlessPath(plain.string()))
      plain = plain.filename();
    auto file = draft.job.files.extract(name);
    if (file)
      draft.job.files[plain] = std::move(file.mapped());
    return plain;
  }

  void rewrite(ProjectFiles &project) {
    project.layOut();
    draft.job = {.files = project.files()};
    for (const Step &step : steps)
      draft.job.commands.push_back(rewrite(step, project));
  }

  Command rewrite(const Step &step, const ProjectFiles &project) {
    std::vector<Option> kept;
    for (const Path &folder : project.guessedFolders())
      kept.push_back({.words = {"-I" + project.nameOf(folder)}});
    if (!kept.empty())
      addOnce(draft.assumptions, "Some include folders were found by searching the source tree.");
    for (auto [option, path] : llvm::zip(step.options, step.paths)) {
      if (path) {
        std::string name = project.nameOf(*path);
        if (option.kind != FlagKind::IncludeFolder)
          name = harmlessName(name);
        if (option.kind == FlagKind::Input && draft.job.source.empty())
          draft.job.source = name;
        if (!name.empty())
          kept.push_back(withValue(option, name));
      } else if (option.kind == FlagKind::Output) {
        kept.push_back(withValue(option, step.output));
      } else if (option.kind != FlagKind::ToolchainPath &&
                 (option.kind != FlagKind::IncludeFolder || isSystemInclude(option.value))) {
        kept.push_back(option);
      }
    }
    Command command = withFlags(makeCommand(step.command.role, kept), step.products);
    return steps.size() == 1 || findOption(command, FlagKind::Output)
               ? command
               : withFlags(command, {"-o", step.output});
  }

  Session &session;
  SourceTree &tree;
  IncludePath completeness;
  std::vector<Step> steps;
  std::vector<Path> includeFolders;
  std::vector<Path> inputs;
  unsigned renamed = 0;
  Draft draft;
};

} // namespace

Expected<Draft> draftFromTree(Session &session, SourceTree &tree,
                              const std::vector<BuildCommand> &commands, IncludePath completeness,
                              StringRef printed) {
  return Gatherer(session, tree, completeness).gather(commands, printed);
}

static Expected<Draft> draftOf(Session &session, const Failure &failure,
                               const std::optional<RecordedCommand> &recorded, bool isWhole) {
  const Settings &settings = session.settings;
  Strings argv = recorded ? recorded->argv : failure.command.value_or(Strings());
  std::string folder = recorded ? recorded->folder : failure.folder;
  Assumptions assumptions;
  if (recorded)
    assumptions.emplace_back("The log does not show the command; it is taken from " +
                             recorded->recordedIn + ".");
  else if (!isWhole)
    assumptions.emplace_back("The log does not show the whole command; the flags that it leaves "
                             "out are the compiler's defaults.");
  std::vector<BuildCommand> commands;
  if (failure.command && isLink(*failure.command)) {
    commands = TRY(commandsOfLink(settings, failure, assumptions));
  } else {
    Command command = commandOf(failure, argv);
    if (!findOption(command, FlagKind::Input))
      command = withFlags(command, {"-c", failure.source});
    commands = {{withFlags(command, argv.empty() ? failure.flags : Strings()), folder}};
  }
  SourceTree tree(settings.sourceFolders, settings.buildFolder, "");
  Draft draft = TRY(draftFromTree(session, tree, commands,
                                  isWhole || recorded ? IncludePath::Whole : IncludePath::Partial,
                                  failure.output));
  draft.assumptions.insert(draft.assumptions.begin(), assumptions.begin(), assumptions.end());
  return draft;
}

/// For a command that compiles and links at once: the compile of the failing source alone. The link
/// lacks its libraries in a replay, so it would fail on the good releases too.
static std::optional<Job> withoutLinking(Job job, const Failure &failure) {
  Command &command = job.commands[0];
  std::optional<Option> action = findOption(command, FlagKind::Action);
  if (job.commands.size() > 1 || !sourceDriverOf(command.role) ||
      (action && action->name != "-shared") || !linkedSymbol(failure.signature.message).empty())
    return std::nullopt;
  for (const Option &option : parseOptions(command))
    if (option.kind == FlagKind::Input && isSourceFile(option.value) &&
        StringRef(failure.output).contains(baseName(option.value)))
      job.source = option.value;
  command = withFlags(without(command, {FlagKind::Input, FlagKind::Action}), {"-c", job.source});
  return job;
}

Error draftExact(Session &session, const Failure &failure, Drafts &drafts) {
  const Settings &settings = session.settings;
  bool isWhole = failure.command && failure.skippedArguments == 0 &&
                 (isDriverCommand(*failure.command) || failure.tool == Tool::HostCompiler);
  std::optional<RecordedCommand> recorded;
  if (!isWhole)
    recorded = TRY(findRecordedCommand(
        {settings.sourceFolders, settings.buildFolder, failure.folder}, failure));
  Expected<Draft> draft = draftOf(session, failure, recorded, isWhole);
  if (!draft) {
    drafts.missing.push_back(toProblem(draft.takeError()).text());
    return checkInterrupt();
  }
  if (std::optional<Job> compile = withoutLinking(draft->job, failure))
    drafts.list.emplace_back(*draft).job = *compile;
  if (std::string symbol = linkedSymbol(failure.signature.message);
      !symbol.empty() && draft->job.commands.size() > 1)
    draft->refine = [symbol, job = draft->job,
                     isolation = session.isolation](StringRef output) mutable {
      Assumptions known;
      sanitizeJob(job, isolation, known);
      return withStandInSymbols(job, symbol, output);
    };
  drafts.list.push_back(*draft);
  return Error::success();
}

} // namespace gpurepro
