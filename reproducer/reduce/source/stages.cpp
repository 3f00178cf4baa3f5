#include "reproducer/reduce/source/stages.h"

#include "backends/cuda/nvcc.h"
#include "backends/flags/options.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro::reducer {
namespace {

const std::string preprocessedFile = "preprocessed.ii";

std::optional<Role> roleOfNvccStep(StringRef step) {
  switch (stageOfStep(step).value_or(Stage::Driver)) {
  case Stage::Cudafe:
    return Role::Cudafe;
  case Stage::Cicc:
    return Role::Cicc;
  case Stage::Ptxas:
    return Role::Ptxas;
  case Stage::HostCompile:
    return Role::HostCompiler;
  default:
    return std::nullopt;
  }
}

std::vector<Command> readSteps(Role driver, const Outcome &listing) {
  std::vector<Command> steps;
  auto add = [&](Role role, const Strings &words) {
    steps.push_back({role, {words.begin() + 1, words.end()}});
  };
  if (driver == Role::Nvcc) {
    for (const std::string &step : listing.steps)
      if (std::optional<Role> role = roleOfNvccStep(step))
        add(*role, splitCommand(step));
    return steps;
  }
  for (StringRef line : splitLines(listing.output))
    if (Strings words = splitCommand(line); words.size() > 2 && words[1] == "-cc1")
      add(Role::Clang, words);
  return steps;
}

/// Without each of `flags`, and the value after it.
void dropPairs(Strings &args, std::initializer_list<StringRef> flags) {
  Strings kept;
  for (size_t index = 0; index < args.size(); ++index)
    if (llvm::is_contained(flags, args[index]))
      ++index;
    else
      kept.push_back(args[index]);
  args = std::move(kept);
}

std::string valueAfter(const Command &command, StringRef flag) {
  llvm::ArrayRef<std::string> rest =
      llvm::ArrayRef(command.args).drop_until([&](StringRef arg) { return arg == flag; });
  return rest.size() < 2 ? "" : rest[1];
}

/// The first of that role, on our own input.
std::optional<Command> nvccStep(const std::vector<Command> &steps, Role role) {
  auto found = std::ranges::find(steps, role, &Command::role);
  if (found == steps.end())
    return std::nullopt;
  Command command = *found;
  for (std::string &arg : command.args)
    if (arg.ends_with(".ii"))
      arg = preprocessedFile;
  // cicc otherwise expects that file from cudafe++.
  if (role == Role::Cicc && !llvm::is_contained(command.args, "--gen_module_id_file"))
    command.args.insert(command.args.begin(), "--gen_module_id_file");
  return command;
}

const Command *deviceStep(const std::vector<Command> &steps) {
  auto found = llvm::find_if(
      steps, [](const Command &step) { return llvm::is_contained(step.args, "-fcuda-is-device"); });
  return found != steps.end() ? &*found : steps.empty() ? nullptr : &steps.front();
}

} // namespace

Expected<std::vector<Command>> Stages::stepsOf(const Job &job) {
  const Command &driver = job.commands.front();
  {
    std::lock_guard guard(mutex);
    if (auto known = listed.find(driver.args); known != listed.end())
      return known->second;
  }
  Job listing = {{withFlags(driver, {driver.role == Role::Nvcc ? "--dryrun" : "-###"})},
                 job.source,
                 {{job.source, ""}}};
  Outcome outcome = TRY(replay(session, listing, toolchain, {.freshness = Freshness::Fresh}));
  std::lock_guard guard(mutex);
  return listed[driver.args] =
             outcome.passed() ? readSteps(driver.role, outcome) : std::vector<Command>();
}

Expected<std::unique_ptr<Preprocessed>> Stages::preprocess(const Job &job) {
  Job shielded = shieldKeywords(job);
  Command &command = shielded.commands.front();
  if (command.role == Role::Nvcc) {
    command = withFlags(without(command, {FlagKind::Action, FlagKind::Output}),
                        {"-E", "-Xcompiler=-dD,-dI"});
    if (isHostStage())
      command.args.emplace_back("-Xcompiler=-U__CUDA_ARCH__");
  } else {
    std::vector<Command> steps = TRY(stepsOf(job));
    if (!deviceStep(steps))
      return nullptr;
    command = withFlags(*deviceStep(steps), {"-E", "-dD", "-dI"});
    dropPairs(command.args, {"-o"});
    std::erase_if(command.args,
                  [](StringRef arg) { return arg.starts_with("-emit-") || arg == "-S"; });
  }
  llvm::append_values(command.args, "-o", preprocessedFile);
  Outcome outcome = TRY(replay(session, shielded, toolchain, {.keep = preprocessedFile}));
  if (!outcome.passed() || !outcome.products.contains(preprocessedFile))
    return nullptr;
  return std::make_unique<Preprocessed>(outcome.products.at(preprocessedFile), job);
}

std::optional<Job> Stages::nvccStages(const std::vector<Command> &steps) const {
  static const std::map<std::optional<Stage>, std::vector<Role>> chains = {
      {Stage::Cudafe, {Role::Cudafe}},
      {Stage::HostCompile, {Role::Cudafe, Role::HostCompiler}},
      {Stage::Cicc, {Role::Cicc}},
      {Stage::Ptxas, {Role::Cicc, Role::Ptxas}},
  };
  if (!chains.contains(failing))
    return std::nullopt;
  Job job;
  for (Role role : chains.at(failing)) {
    std::optional<Command> step = nvccStep(steps, role);
    if (!step)
      return std::nullopt;
    job.commands.push_back(*step);
  }
  // The host code includes the kernels' stubs, which only cicc could write.
  if (failing == Stage::HostCompile)
    job.files[valueAfter(job.commands.front(), "--stub_file_name")] = "";
  return job;
}

std::optional<Job> Stages::clangStage(const std::vector<Command> &steps) const {
  if (!deviceStep(steps) ||
      !llvm::is_contained({Stage::ClangFrontend, Stage::LlvmOpt, Stage::LlvmCodegen},
                          failing.value_or(Stage::LlvmCodegen)))
    return std::nullopt;
  Command command = *deviceStep(steps);
  command.args.back() = preprocessedFile;
  dropPairs(command.args, {"-include", "-D", "-o"});
  return Job{{withFlags(command, {"-o", "compiled"})}};
}

Expected<std::optional<Job>> Stages::compile(const Job &job, StringRef prelude, StringRef text) {
  std::vector<Command> steps = TRY(stepsOf(job));
  std::optional<Job> staged =
      job.commands.front().role == Role::Nvcc ? nvccStages(steps) : clangStage(steps);
  if (staged) {
    staged->source = preprocessedFile;
    // The prelude counts as a system header, and some messages quote the source's name.
    staged->files[preprocessedFile] =
        ("# 1 \"prelude\" 3\n" + prelude + "\n# 1 \"" + job.source + "\"\n" + text).str();
  }
  return staged;
}

} // namespace gpurepro::reducer
