#include "reproducer/replay/outcome_cache.h"

#include "backends/support/json.h"
#include "backends/support/memo.h"
#include "backends/toolchain/fingerprint.h"
#include "reproducer/diagnostics/wording.h"

#include <csignal>

namespace gpurepro {

namespace {

/// Which headers a job reads is known only after it has run, so they are checked on loading.
struct Entry {
  Outcome outcome;
  std::string headersDigest;

  static void fields(auto &self, auto field) {
    field("outcome", self.outcome);
    field("headers_digest", self.headersDigest);
  }
};

} // namespace

CachedOutcome::CachedOutcome(const Job &job, const Toolchain &toolchain, const Limits &limits)
    : limits(limits) {
  // gpurepro chooses flags and runs stages itself, so another build of it may see another outcome.
  static const std::string ownBuild =
      fileStamp(ownProgram()) + fileStamp(helperProgram("gpurepro-worker"));
  std::string key = ownBuild + digestOf(job) + fingerprint(toolchain, rolesUsedBy(job));
  for (const Release &release : toolchain.releases)
    key += release.name();
  std::string hashed = digest(key);
  file = cacheFolder() / "outcomes" / hashed.substr(0, 2) / hashed.substr(2);
}

std::optional<Outcome> CachedOutcome::load() const {
  std::optional<std::string> text = readFileIfAny(file);
  std::optional<Entry> entry =
      text ? llvm::expectedToStdOptional(parseJson<Entry>(*text)) : std::nullopt;
  if (!entry || entry->headersDigest != digestHeaders(entry->outcome.headers))
    return std::nullopt;
  // An outcome holds under any limits that it stayed within.
  Outcome &outcome = entry->outcome;
  if (outcome.seconds > limits.seconds ||
      (limits.memoryBytes && outcome.peakBytes > limits.memoryBytes))
    return std::nullopt;
  outcome.cached = true;
  return outcome;
}

Error CachedOutcome::store(const Outcome &outcome) const {
  Ending ending = outcome.status.ending;
  if (!outcome.unavailable.empty() || (ending != Ending::Exited && ending != Ending::Signalled) ||
      outcome.status.shellCode() == 128 + SIGKILL || !missingHeader(outcome.output).empty() ||
      (!outcome.passed() && diagnose(outcome).root.kind == FailureKind::OutOfMemory))
    return Error::success();
  return writeFile(file, printJson(toJson(Entry{outcome, digestHeaders(outcome.headers)})));
}

} // namespace gpurepro
