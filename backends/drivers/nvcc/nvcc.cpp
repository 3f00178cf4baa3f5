#include "backends/drivers/driver.h"
#include "backends/drivers/nvcc/flags.h"
#include "backends/drivers/sanitize.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

/// The stage that one of nvcc's own command lines is.
std::optional<Stage> stageOfStep(const Strings &words) {
  if (words.empty() || words[0] == "rm")
    return std::nullopt;
  if (std::optional<Stage> named = parseEnum<Stage>(Path(words[0]).filename().string()))
    return named;
  return llvm::is_contained(words, "-E") ? Stage::Preprocess : Stage::HostCompile;
}

class Nvcc : public SourceDriver {
public:
  using SourceDriver::SourceDriver;

  Roles needs(const Command &, const Job &) const override {
    using enum Role;
    return {Nvcc, Cudafe, Cicc, Ptxas, Fatbinary, Nvlink, Libdevice, CudaHeaders, HostCompiler};
  }

  Strings architectureFlags(const Strings &archs) const override {
    if (archs.size() <= 1)
      return Driver::architectureFlags(archs);
    Strings flags;
    for (StringRef arch : archs)
      flags.push_back(("-gencode=arch=compute_" + arch.split('_').second + ",code=" + arch).str());
    return flags;
  }

  // nvcc's exit code classifies nothing, and under dash a crash names no program. So it runs with
  // `--verbose`, and the last step that it lists tells the stage.
  Plans plan(const Command &command) const override {
    Plan plan = {.argv = {{"${nvcc}"}, {"--verbose", "TRACE"}}};
    plan.add({"-isystem", "${library_headers}"}, "library_headers");
    // A paired GCC replaces the command's own. It may have its own C library, and so not look in
    // /usr.
    Plan paired = plan;
    paired.when = "paired";
    paired.add({"-ccbin", "${host_compiler}", "-Xcompiler=-idirafter,/usr/include"});
    paired.addLiteral(without(command, {FlagKind::HostCompiler}).args);
    if (!findOption(command, FlagKind::HostCompiler))
      plan.add({"-ccbin", "${host_compiler}"});
    plan.addLiteral(command.args);
    return {paired, plan};
  }

  Error run(Workspace &workspace, const Command &command) const override {
    if (std::optional<Option> host = findOption(command, FlagKind::HostCompiler);
        host && !workspace.toolchain.version(Family::Gcc) &&
        !isFile(Path("/usr/bin") / host->value))
      return unavailable("the host compiler " + host->value + " is not installed");
    return workspace.run(command);
  }

  void read(const Command &, StringRef output, Outcome &outcome) const override {
    outcome.stage = Stage::Driver;
    for (StringRef line : splitLines(output)) {
      if (line.starts_with("# --error 0x"))
        continue;
      if (!line.consume_front("#$ ")) {
        outcome.output += line.str() + "\n";
        continue;
      }
      // The other lines set variables, or are notes such as "-- Filter Dependencies --".
      if (line.split(' ').first.contains('=') || line.starts_with("--"))
        continue;
      if (std::optional<Stage> stage = stageOfStep(splitCommand(line))) {
        outcome.stage = stage;
        outcome.steps.push_back(line.rtrim().str());
      }
    }
  }

  std::string stageCheck(Stage stage) const override {
    if (stage <= Stage::Preprocess || stage >= Stage::HostCompile)
      return "";
    return "printf '%s\\n' \"$output\" | grep '^#[$] ' | tail -n 1 | cut -d' ' -f2 | grep -qF " +
           spell(stage);
  }

  std::vector<std::pair<Stage, Command>> stops(const Command &command) const override {
    std::optional<Option> action = findOption(command, FlagKind::Action);
    if (architecturesOf(command).size() > 1 || !action || action->name != "-c")
      return {};
    Command base = without(command, {FlagKind::Action});
    return {{Stage::Cicc, withFlags(base, {"-ptx"})}, {Stage::Ptxas, withFlags(base, {"-cubin"})}};
  }

  /// ptxas is the only stage that NVIDIA documents. For any other, the job has the input and no
  /// command.
  Expected<std::optional<Job>> isolate(const Job &job, std::optional<Stage> failing,
                                       const Experiments &experiments) const override {
    if (failing == Stage::Driver)
      return std::nullopt;
    Job keeping = job;
    keeping.commands.back().args.emplace_back("--keep");
    Outcome outcome = TRY(experiments.keeping(keeping, "*.{ptx,ii,cudafe1.cpp}"));
    if (outcome.steps.empty() || outcome.stage != failing)
      return std::nullopt;
    Strings words = splitCommand(outcome.steps.back());
    auto input = llvm::find_if(words, [&](auto &word) {
      // A cudafe++ that crashes leaves its output half written.
      return outcome.products.contains(word) && (failing != Stage::Cudafe || word.ends_with(".ii"));
    });
    if (input == words.end())
      return std::nullopt;
    Job stage = {.source = *input, .files = {{*input, outcome.products[*input]}}};
    if (failing != Stage::Ptxas)
      return stage;
    stage.commands = {
        sanitize({Role::Ptxas, {words.begin() + 1, words.end()}}, experiments.isolation).command};
    return TRY(experiments.failsAlike(stage)) ? std::optional(stage) : std::nullopt;
  }

  Command translate(const Strings &args, Vendor vendor) const override {
    Command command = SourceDriver::translate(args, vendor);
    // Bazel's wrapper passes nvcc's own flags as `-nvcc_options=FLAG`.
    for (StringRef arg : args)
      if (arg.consume_front("-nvcc_options="))
        command.args.push_back("--" + arg.str());
    return withFlags(command, {"-x", "cu"});
  }

  Command listing(const Command &command) const override {
    return withFlags(command, {"--dryrun"});
  }

  std::vector<Command> readListing(const Outcome &listed) const override {
    static const std::map<std::optional<Stage>, Role> roles = {
        {Stage::Cudafe, Role::Cudafe},
        {Stage::Cicc, Role::Cicc},
        {Stage::Ptxas, Role::Ptxas},
        {Stage::HostCompile, Role::HostCompiler}};
    std::vector<Command> stages;
    for (const std::string &step : listed.steps)
      if (Strings words = splitCommand(step); roles.contains(stageOfStep(words)))
        stages.push_back({roles.at(stageOfStep(words)), {words.begin() + 1, words.end()}});
    return stages;
  }

  std::optional<Command> preprocessor(const Command &command, const std::vector<Command> &,
                                      std::optional<Stage> failing) const override {
    Command result = withFlags(without(command, {FlagKind::Action, FlagKind::Output}),
                               {"-E", "-Xcompiler=-dD,-dI", "-o", preprocessedFile});
    // `nvcc -E` is the device's pass.
    if (failing == Stage::Cudafe || failing == Stage::HostCompile)
      result.args.emplace_back("-Xcompiler=-U__CUDA_ARCH__");
    return result;
  }

  std::optional<Job> stageJob(const std::vector<Command> &stages,
                              std::optional<Stage> failing) const override {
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
      auto found = std::ranges::find(stages, role, &Command::role);
      if (found == stages.end())
        return std::nullopt;
      Strings &args = job.commands.emplace_back(*found).args;
      std::ranges::replace_if(args, isPreprocessedFile, preprocessedFile);
      // cicc otherwise expects that file from cudafe++.
      if (role == Role::Cicc && !llvm::is_contained(args, "--gen_module_id_file"))
        args.insert(args.begin(), "--gen_module_id_file");
      // The host code includes the kernels' stubs, which only cicc could write.
      if (auto stub = llvm::find(args, "--stub_file_name");
          failing == Stage::HostCompile && args.end() - stub > 1)
        job.files[stub[1]] = "";
    }
    return job;
  }
};

constexpr FlagLadder::Step debugBuild = {
    "-G", "the device code is not optimized, and has debug information"};

const RegisterDriver<Nvcc> nvcc({
    .role = Role::Nvcc,
    .flags = nvccFlags,
    .architectureFlag = "-arch=",
    .languages = {Language::Cuda},
    .isTyped = true,
    .usesShell = true,
    .forwardsLists = true,
    .ladders = {{{Stage::Ptxas},
                 {{"-Xptxas -O2", lessOptimized},
                  {"-Xptxas -O1", lessOptimized},
                  {"-Xptxas -O0", lessOptimized},
                  debugBuild}},
                {{Stage::Cicc},
                 {{"-Xcicc -O1", lessOptimized}, {"-Xcicc -O0", lessOptimized}, debugBuild}},
                {{Stage::Preprocess},
                 {{"-allow-unsupported-compiler", "NVIDIA does not support the pairing"}}},
                {.stages = {Stage::Cudafe, Stage::Cicc},
                 .steps = {{"--expt-relaxed-constexpr"}, {"--extended-lambda"}},
                 .forErrorsOnly = true},
                standardsLadder()},
    .flagVariables = {{.name = "NVCC_PREPEND_FLAGS", .comesFirst = true},
                      {.name = "NVCC_CCBIN", .flag = "-ccbin=", .comesFirst = true},
                      {"NVCC_APPEND_FLAGS"},
                      {"INCLUDES"},
                      {"PTXAS_FLAGS", "-Xptxas=", ' '},
                      {"CUDAFE_FLAGS", "-Xcudafe=", ' '},
                      {"CPATH", "-I"},
                      {"CPLUS_INCLUDE_PATH", "-isystem="}},
    .otherVariables = {"CICC_PATH", "NVVMIR_LIBRARY_DIR"},
});

} // namespace
} // namespace gpurepro
