#include "reproducer/replay/outcome_cache.h"

#include "backends/support/json.h"
#include "backends/support/memo.h"
#include "backends/toolchain/fingerprint.h"
#include "reproducer/replay/built_in.h"

#include <csignal>

namespace gpurepro {

CachedOutcome::CachedOutcome(const Job &job, const Toolchain &toolchain, const Limits &limits)
    : limits(limits) {
  // gpurepro chooses flags and runs stages itself, so another build of it may see another outcome.
  static const std::string ownBuild =
      fileStamp(ownProgram()) + fileStamp(helperProgram("gpurepro-worker"));
  Roles used = needsOf(job);
  for (const Command &command : job.commands)
    if (const BuiltInRole *builtIn = findBuiltInRole(command.role))
      used.insert(builtIn->alsoUses.begin(), builtIn->alsoUses.end());
  std::string key = ownBuild + printJson(toJson(job)) + fingerprint(toolchain, used);
  for (const Release &release : toolchain.releases)
    key += release.name();
  for (const auto &[name, contents] : job.files)
    key += digest(name) + digest(contents);
  std::string hashed = digest(key);
  file = cacheFolder() / "outcomes" / hashed.substr(0, 2) / hashed.substr(2);
}

std::optional<Outcome> CachedOutcome::load() const {
  std::optional<std::string> text = readFileIfAny(file);
  std::optional<Outcome> outcome =
      text ? llvm::expectedToStdOptional(parseJson<Outcome>(*text)) : std::nullopt;
  // An outcome holds under any limits that it stayed within.
  if (!outcome || outcome->seconds > limits.seconds ||
      (limits.memoryBytes && outcome->peakBytes > limits.memoryBytes))
    return std::nullopt;
  outcome->cached = true;
  return outcome;
}

Error CachedOutcome::store(const Outcome &outcome) const {
  Ending ending = outcome.status.ending;
  if (!outcome.unavailable.empty() || (ending != Ending::Exited && ending != Ending::Signalled) ||
      outcome.status.shellCode() == 128 + SIGKILL ||
      (!outcome.passed() && diagnose(outcome).root.kind == FailureKind::OutOfMemory))
    return Error::success();
  return writeFile(file, printJson(toJson(outcome)));
}

} // namespace gpurepro
