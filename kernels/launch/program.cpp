#include "kernels/launch/program.h"

#include "backends/drivers/driver.h"
#include "backends/launchers/plan.h"

namespace gpurepro {
namespace {

/// Where the first line that differs is, or empty. Spaces at the ends of lines do not count.
std::string firstDifference(StringRef expected, StringRef actual) {
  std::vector<StringRef> wanted = splitLines(expected.rtrim());
  std::vector<StringRef> got = splitLines(actual.rtrim());
  auto shown = [](const std::vector<StringRef> &lines, size_t index) {
    return index < lines.size() ? "'" + abbreviate(lines[index].rtrim(), 200) + "'" : "nothing";
  };
  for (size_t index = 0; index < std::max(wanted.size(), got.size()); ++index)
    if (index >= std::min(wanted.size(), got.size()) || wanted[index].rtrim() != got[index].rtrim())
      return "  line " + std::to_string(index + 1) + ": got " + shown(got, index) + ", expected " +
             shown(wanted, index) + "\n";
  return "";
}

} // namespace

Expected<Job> programJob(Job compiling, const Architecture &arch,
                         const std::optional<std::string> &expectedOutput) {
  Role driver = driverFor(sourceLanguageOf(arch.vendor)).facts.role;
  if (compiling.commands.back().role == Role::Launcher) {
    if (!expectedOutput)
      return compiling;
    compiling.commands.pop_back();
  }
  if (compiling.commands.size() != 1 || compiling.commands.front().role != driver)
    return badInput("there is nothing here to run on " + arch.name,
                    "name a kernel, or a program that " + spell(driver) + " builds");
  Command &building = compiling.commands.front();
  building = withFlags(without(building, {FlagKind::Action, FlagKind::Output}), {"-o", "program"});
  if (architecturesOf(building).empty())
    building = replaceArchitectures(building, {arch.name});
  Strings args = {"--platform=" + spell(arch.vendor), "--program=program"};
  if (expectedOutput) {
    compiling.files["expected.txt"] = *expectedOutput;
    args.emplace_back("--expect=expected.txt");
  }
  compiling.commands.push_back({Role::Launcher, args});
  return compiling;
}

void recordFailure(Outcome &outcome, const std::string &text, ExitStatus status) {
  outcome.status = status;
  outcome.stage = Stage::Launch;
  outcome.output += text;
}

void recordProgram(Outcome &outcome, const Finished &ran,
                   const std::optional<std::string> &expectedOutput) {
  std::string prefix = launcher::errorPrefix;
  std::string difference = expectedOutput ? firstDifference(*expectedOutput, ran.output) : "";
  if (ran.status.ending == Ending::Exited && ran.status.code != 0)
    recordFailure(outcome,
                  prefix + "the program failed (" + ran.status.text() + ")\n" + ran.errors +
                      ran.output,
                  ran.status);
  else if (!ran.status.ok())
    recordFailure(outcome, ran.errors, ran.status);
  else if (!difference.empty())
    recordFailure(outcome, prefix + "wrong output\n" + difference);
}

} // namespace gpurepro
