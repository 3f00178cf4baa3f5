#include "reproducer/replay/isolate.h"

#include "backends/flags/options.h"
#include "backends/flags/sanitize.h"
#include "reproducer/replay/built_in.h"
#include "reproducer/replay/sample.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

class Isolator {
public:
  Session &session;
  const Toolchain &toolchain;
  const Signature &signature;
  Limits limits;

  Expected<std::optional<Job>> isolate(const Job &job) {
    if (hasBuiltInRole(job))
      return flatten(job);
    Role driver = job.commands.back().role;
    if (driver == Role::Nvcc && signature.stage != Stage::Driver)
      return fromNvcc(job);
    bool inLlvm = signature.stage == Stage::LlvmOpt || signature.stage == Stage::LlvmCodegen;
    if ((driver == Role::Clang || driver == Role::Hipcc) && inLlvm)
      return fromClang(job);
    return std::nullopt;
  }

private:
  Expected<Outcome> keeping(const Job &job, const char *glob) {
    return replay(session, job, toolchain, {.limits = limits, .keep = glob});
  }

  Expected<std::optional<Job>> ifItFailsAlike(const Job &job) {
    Sample tried = TRY(sample(session, job, toolchain, signature, {limits, Freshness::Cached, 5}));
    return isBad(tried.verdict) ? std::optional(job) : std::nullopt;
  }

  /// The programs that a built-in role ran, and the files that it made for them.
  Expected<std::optional<Job>> flatten(Job job) {
    if (job.commands[0].role == Role::KernelGenerator)
      job.commands[0].args.emplace_back("--portable");
    Outcome outcome = TRY(keeping(job, "*"));
    Job flat = {.commands = outcome.ran};
    std::string made;
    for (const Command &command : flat.commands) {
      if (std::optional<Option> output = findOption(command, FlagKind::Output))
        made += " " + output->value + " ";
      for (const auto &[name, contents] : outcome.products)
        if (StringRef(shellJoin(command.args)).contains(name) &&
            !StringRef(made).contains(" " + name + " "))
          flat.files[flat.source = name] = contents;
    }
    if (flat.commands.empty())
      return std::nullopt;
    return ifItFailsAlike(flat);
  }

  Expected<std::optional<Job>> fromNvcc(Job job) {
    job.commands.back().args.emplace_back("--keep");
    Outcome outcome = TRY(keeping(job, "*.{ptx,ii,cudafe1.cpp}"));
    if (outcome.steps.empty() || outcome.stage != signature.stage)
      return std::nullopt;
    Strings words = splitCommand(outcome.steps.back());
    auto input = llvm::find_if(words, [&](auto &word) { return outcome.products.contains(word); });
    if (input == words.end())
      return std::nullopt;
    Job stage = {.source = *input, .files = {{*input, outcome.products[*input]}}};
    if (signature.stage != Stage::Ptxas)
      return stage;
    stage.commands = {
        sanitize({Role::Ptxas, {words.begin() + 1, words.end()}}, session.isolation).command};
    return ifItFailsAlike(stage);
  }

  Expected<std::optional<Job>> fromClang(const Job &job) {
    for (const std::string &arch : architecturesOf(job)) {
      Job emit = keepArchitectures(job, {arch});
      Command &command = emit.commands.back();
      std::optional<Option> level = findOption(command, FlagKind::Optimization);
      Command alone = {
          signature.stage == Stage::LlvmOpt ? Role::Opt : Role::Llc,
          {"-mcpu=" + StringRef(arch).split(':').first.str(),
           level && level->value.size() == 1 && level->value <= "3" ? "-O" + level->value : "-O3"}};
      for (const Option &option : parseOptions(command))
        if (option.name == "-mllvm")
          alone.args.push_back(option.value);
      std::string name = Path(job.source).stem().string() + ".ll";
      command = withFlags(without(command, {FlagKind::Action, FlagKind::Output}),
                          {"--cuda-device-only", "-emit-llvm", "-S", "-o", name});
      if (alone.role == Role::Opt)
        command = withFlags(command, {"-Xclang", "-disable-llvm-passes"});
      Outcome outcome = TRY(keeping(emit, "*.ll"));
      if (!outcome.products.contains(name))
        continue;
      Job stage = {
          {withFlags(alone, {name, "-o", "output"})}, name, {{name, outcome.products[name]}}};
      if (std::optional<Job> confirmed = TRY(ifItFailsAlike(stage)))
        return confirmed;
    }
    return std::nullopt;
  }
};

} // namespace

Expected<std::optional<Job>> isolateStage(Session &session, const Job &job,
                                          const Toolchain &toolchain, const Signature &signature,
                                          const Limits &limits) {
  return Isolator{session, toolchain, signature, limits}.isolate(job);
}

Expected<std::optional<Stage>> locateClangStage(Session &session, const Job &job,
                                                const Toolchain &toolchain,
                                                const Signature &signature, const Limits &limits) {
  constexpr std::array<std::pair<Stage, const char *>, 3> stops = {
      {{Stage::ClangFrontend, "--cuda-device-only -S -emit-llvm -Xclang -disable-llvm-passes"},
       {Stage::LlvmOpt, "--cuda-device-only -S -emit-llvm"},
       {Stage::LlvmCodegen, "--cuda-device-only -S"}}};
  if (Role driver = job.commands.back().role; driver != Role::Clang && driver != Role::Hipcc)
    return std::nullopt;
  for (auto [stage, flags] : stops) {
    Job shortened = job;
    Command &command = shortened.commands.back();
    command =
        withFlags(without(command, {FlagKind::Action, FlagKind::Output}), splitCommand(flags));
    if (isBad(judge(TRY(replay(session, shortened, toolchain, {.limits = limits})), signature)))
      return stage;
  }
  return std::nullopt;
}

Job keepArchitectures(Job job, const Strings &archs) {
  for (Command &command : job.commands)
    command = keepArchitectures(command, archs);
  return job;
}

Job replaceArchitectures(Job job, const Strings &archs) {
  for (Command &command : job.commands)
    command = replaceArchitectures(command, archs);
  return job;
}

Strings architecturesOf(const Job &job) {
  Strings archs;
  for (const Command &command : job.commands)
    for (std::string &arch : architecturesOf(command))
      addOnce(archs, std::move(arch));
  return archs;
}

Strings otherArchitectures(const Job &job) {
  Strings own = architecturesOf(job);
  if (own.empty())
    return {};
  Strings others = own[0].starts_with("gfx") ? Strings{"gfx906", "gfx90a", "gfx1030"}
                                             : Strings{"sm_75", "sm_80", "sm_90"};
  std::erase_if(others, [&](const std::string &arch) { return llvm::is_contained(own, arch); });
  return others;
}

bool hasBuiltInRole(const Job &job) {
  return llvm::any_of(job.commands, [](const Command &one) { return findBuiltInRole(one.role); });
}

} // namespace gpurepro
