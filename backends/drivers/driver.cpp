#include "backends/drivers/driver.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

std::map<Role, const Driver *> &drivers() {
  static std::map<Role, const Driver *> all;
  return all;
}

} // namespace

void addDriver(const Driver &driver) { drivers()[driver.facts.role] = &driver; }

const Driver &driverOf(Role role) {
  // A stranger's case may name a role that is no program, such as a folder of headers.
  static const Driver plain({.role = Role::Libdevice});
  auto found = drivers().find(role);
  return found == drivers().end() ? plain : *found->second;
}

const Driver &driverFor(Language language, std::optional<Stage> stage) {
  const Driver *usual = nullptr;
  for (const auto &[role, driver] : drivers())
    if (llvm::is_contained(driver->facts.languages, language) &&
        (!usual || factsOf(usual->facts.role)->stage != stage))
      usual = driver;
  return *usual;
}

const FlagTable &flagsOf(Role role) { return driverOf(role).facts.flags(); }

const FlagTable &builtInFlags() {
  using enum FlagKind;
  using enum FlagForm;
  static const FlagTable table = {
      {Architecture, Value, "--arch"},
      {Output, Value, "--output"},
      {Plain, Value, "--input --tile_sizes --unroll_factors --host-triple --max-supported-rank"},
      {Plain, Joined, "--enable_ftz --jit --cpu_codegen --index_64bit --portable"},
      {Plain, Bare, "--strict-ptxas --llvm"},
      {Plain, Value, "--platform --program --expect --seed"},
  };
  return table;
}

std::optional<Vendor> Driver::vendor(const Command &command) const {
  if (const RoleFacts *role = factsOf(command.role); role && role->family != Family::Llvm)
    return role->family == Family::Rocm ? Vendor::Rocm : Vendor::Cuda;
  Strings archs = architecturesOf(command);
  return archs.empty() ? std::nullopt : std::optional(vendorOf(archs[0]));
}

Strings Driver::architectureFlags(const Strings &archs) const {
  if (!factsOf(facts.role) && !archs.empty())
    return {"--arch=" + llvm::join(archs, ",")};
  return facts.architectureFlag && !archs.empty() ? Strings{facts.architectureFlag + archs[0]}
                                                  : Strings();
}

std::vector<Job> Driver::jobsFor(const Command &flags, const Input &input) const {
  return {jobOf(flags, "kernel" + extensionOf(input.language), input.text)};
}

Plans Driver::plan(const Command &command) const {
  // Symbolizing a stack takes longer than the compile.
  Plan plan = {.environment = {{"LLVM_DISABLE_SYMBOLIZATION=1", "TRACE"}},
               .argv = {{"${" + variableOf(command.role) + "}"}}};
  plan.addLiteral(command.args);
  return {plan};
}

Error Driver::run(Workspace &workspace, const Command &command) const {
  return workspace.run(command);
}

void Driver::read(const Command &command, StringRef output, Outcome &outcome) const {
  outcome.output += output;
  outcome.stage = factsOf(command.role) ? factsOf(command.role)->stage : std::nullopt;
}

Command SourceDriver::translate(const Strings &args, Vendor) const {
  Command command = {facts.role};
  for (const Option &option : parseOptions({Role::HostCompiler, args})) {
    if (option.kind == FlagKind::IncludeFolder)
      llvm::append_values(command.args, option.name == "-isystem" ? "-isystem" : "-I",
                          option.value);
    else if (option.kind == FlagKind::Define || option.kind == FlagKind::Optimization)
      command.args.push_back(option.name + option.value);
    else if (option.kind == FlagKind::Standard)
      command.args.push_back("-std=c++" + StringRef(option.value).split("++").second.str());
  }
  return command;
}

Expected<std::optional<Job>> BuiltInDriver::isolate(const Job &job, std::optional<Stage>,
                                                    const Experiments &experiments) const {
  Job portable = job;
  if (facts.isGenerator)
    portable.commands[0].args.emplace_back("--portable");
  Outcome outcome = TRY(experiments.keeping(portable, "*"));
  Job flat = {.commands = outcome.ran};
  Strings made;
  for (const Command &command : flat.commands) {
    if (std::optional<Option> output = findOption(command, FlagKind::Output))
      made.push_back(output->value);
    for (const auto &[name, contents] : outcome.products)
      if (mentions(command.args, name) && !llvm::is_contained(made, name))
        flat.files[flat.source = name] = contents;
  }
  return !flat.commands.empty() && TRY(experiments.failsAlike(flat)) ? std::optional(flat)
                                                                     : std::nullopt;
}

Command withEnvironmentFlags(Command command) {
  bool namesTargets = !architecturesOf(command).empty();
  for (const FlagVariable &row : driverOf(command.role).facts.flagVariables) {
    std::string value = environmentValue(row.name);
    Strings words = row.flag ? Strings() : splitCommand(value);
    if (row.flag)
      for (const std::string &item : splitList(value, row.separator))
        words.push_back(row.flag + item);
    // A target from the environment is only a default.
    if (row.flag && namesTargets && !architecturesOf(Command{command.role, words}).empty())
      continue;
    Strings &args = command.args;
    args.insert(row.comesFirst ? args.begin() : args.end(), words.begin(), words.end());
  }
  return command;
}

FlagLadder standardsLadder() {
  constexpr const char *caveat = "the whole file is compiled as another C++";
  return {{},
          {{"-std=c++20", caveat}, {"-std=c++17", caveat}, {"-std=c++14", caveat}},
          FlagKind::Standard};
}

FlagLadder levelsLadder() {
  return {{},
          {{"-O2", lessOptimized}, {"-O1", lessOptimized}, {"-O0", lessOptimized}},
          FlagKind::Optimization};
}

} // namespace gpurepro
