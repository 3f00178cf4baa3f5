#include "reproducer/symptoms/control.h"

#include "backends/drivers/options.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

/// True for a flag without which the command would not reach the same stage.
bool choosesStages(const Option &option) {
  using enum FlagKind;
  return llvm::is_contained({Action, Architecture, Language, Output, Input, HostCompiler},
                            option.kind) ||
         llvm::is_contained({"-nogpuinc", "-nogpulib", "-mtriple", "-march"}, option.name);
}

Job emptied(const Command &command) {
  std::vector<Option> options = parseOptions(command);
  std::erase_if(options, std::not_fn(choosesStages));
  Job job = {{makeCommand(command.role, options)}};
  for (const Option &option : options)
    if (option.kind == FlagKind::Input && staysInside(option.value))
      job.files[job.source = option.value] = "";
  return job;
}

} // namespace

Expected<std::string> whyBroken(Session &session, const Job &job, const Toolchain &toolchain,
                                const Outcome &failure) {
  if (failure.ran.empty() || runsCode(job) || !factsOf(failure.ran.back().role))
    return "";
  Job control = emptied(failure.ran.back());
  // The user's limits may be too tight for any compile, and must not decide the control.
  constexpr double leastSeconds = 20;
  Limits limits = {.seconds = std::max(leastSeconds, failure.seconds),
                   .memoryBytes = std::max(session.limits.memoryBytes, uint64_t{1} << 30)};
  std::string key = shellJoin({toolchain.roots.begin(), toolchain.roots.end()}) + digestOf(control);
  if (session.passedControls->contains(key))
    return "";
  Outcome outcome = TRY(replay(session, control, toolchain, {.limits = limits}));
  if (judge(outcome, diagnose(failure).root) == Verdict::Reproduced)
    return toolchain.name + " is broken: it gives '" + diagnose(outcome).root.message +
           "' on an empty input too; install it again";
  session.passedControls->insert(key);
  return "";
}

} // namespace gpurepro
