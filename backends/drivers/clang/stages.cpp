// Running one of clang's stages alone.
#include "backends/drivers/clang/clang.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

/// The device's `-cc1` command, without each of `flags` and the value after it.
std::optional<Command> deviceStage(const std::vector<Command> &stages,
                                   std::initializer_list<StringRef> flags) {
  if (stages.empty())
    return std::nullopt;
  auto found = llvm::find_if(
      stages, [](const Command &one) { return llvm::is_contained(one.args, "-fcuda-is-device"); });
  const Strings &args = (found == stages.end() ? stages.front() : *found).args;
  Command command = {Role::Clang};
  for (size_t index = 0; index < args.size(); ++index)
    if (llvm::is_contained(flags, args[index]))
      ++index;
    else
      command.args.push_back(args[index]);
  return command;
}

Command stoppingAt(const Command &command, Stage stage) {
  Strings flags = {"--cuda-device-only", "-S"};
  if (stage != Stage::LlvmCodegen)
    flags.emplace_back("-emit-llvm");
  if (stage == Stage::ClangFrontend)
    llvm::append_values(flags, "-Xclang", "-disable-llvm-passes");
  return withFlags(without(command, {FlagKind::Action, FlagKind::Output}), flags);
}

} // namespace

Expected<std::optional<Job>> ClangDriver::isolate(const Job &job, std::optional<Stage> failing,
                                                  const Experiments &experiments) const {
  if (failing != Stage::LlvmOpt && failing != Stage::LlvmCodegen)
    return std::nullopt;
  for (const std::string &arch : architecturesOf(job)) {
    Job emit = keepArchitectures(job, {arch});
    Command &command = emit.commands.back();
    std::optional<Option> level = findOption(command, FlagKind::Optimization);
    Command alone = {
        failing == Stage::LlvmOpt ? Role::Opt : Role::Llc,
        {"-mcpu=" + StringRef(arch).split(':').first.str(),
         level && level->value.size() == 1 && level->value <= "3" ? "-O" + level->value : "-O3"}};
    for (const Option &option : parseOptions(command))
      if (option.name == "-mllvm")
        alone.args.push_back(option.value);
    std::string name = Path(job.source).stem().string() + ".ll";
    command = withFlags(
        stoppingAt(command, failing == Stage::LlvmOpt ? Stage::ClangFrontend : Stage::LlvmOpt),
        {"-o", name});
    Outcome outcome = TRY(experiments.keeping(emit, "*.ll"));
    if (Job stage = jobOf(alone, name, outcome.products[name]);
        outcome.passed() && TRY(experiments.failsAlike(stage)))
      return stage;
  }
  return std::nullopt;
}

std::vector<std::pair<Stage, Command>> ClangDriver::stops(const Command &command) const {
  std::vector<std::pair<Stage, Command>> all;
  for (Stage stage : {Stage::ClangFrontend, Stage::LlvmOpt, Stage::LlvmCodegen})
    all.emplace_back(stage, stoppingAt(command, stage));
  return all;
}

Command ClangDriver::withLlvmOption(const Command &command, const std::string &option) const {
  return withFlags(command, {"-mllvm", option});
}

std::string ClangDriver::stageCheck(Stage stage) const {
  return stage == Stage::LlvmOpt ? "prints Optimizer" : "";
}

Command ClangDriver::listing(const Command &command) const { return withFlags(command, {"-###"}); }

std::vector<Command> ClangDriver::readListing(const Outcome &listed) const {
  std::vector<Command> stages;
  for (StringRef line : splitLines(listed.output))
    if (Strings words = splitCommand(line); words.size() > 2 && words[1] == "-cc1")
      stages.push_back({Role::Clang, {words.begin() + 1, words.end()}});
    else if (words.size() > 2 && words[0].ends_with("ptxas"))
      stages.push_back({Role::Ptxas, {words.begin() + 1, words.end()}});
  return stages;
}

std::optional<Command> ClangDriver::preprocessor(const Command &,
                                                 const std::vector<Command> &stages,
                                                 std::optional<Stage>) const {
  std::optional<Command> command = deviceStage(stages, {"-o"});
  if (!command)
    return std::nullopt;
  std::erase_if(command->args,
                [](StringRef arg) { return arg.starts_with("-emit-") || arg == "-S"; });
  return withFlags(*command, {"-E", "-dD", "-dI", "-o", preprocessedFile});
}

std::optional<Job> ClangDriver::stageJob(const std::vector<Command> &stages,
                                         std::optional<Stage> failing) const {
  std::optional<Command> command = deviceStage(stages, {"-include", "-D", "-o"});
  auto ptxas = std::ranges::find(stages, Role::Ptxas, &Command::role);
  bool assembles = failing == Stage::Ptxas && ptxas != stages.end();
  if (!command ||
      (!assembles && !llvm::is_contained({Stage::ClangFrontend, Stage::LlvmOpt, Stage::LlvmCodegen},
                                         failing.value_or(Stage::LlvmCodegen))))
    return std::nullopt;
  command->args.back() = preprocessedFile;
  Job job = {{withFlags(*command, {"-o", "compiled.s"})}};
  if (assembles)
    for (std::string &arg : job.commands.emplace_back(*ptxas).args)
      arg = arg.ends_with(".s")                              ? "compiled.s"
            : arg.ends_with(".o") || arg.ends_with(".cubin") ? "compiled.cubin"
                                                             : arg;
  return job;
}

} // namespace gpurepro
