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

Path fileOf(StringRef key) {
  return cacheFolder() / "outcomes" / key.take_front(2).str() / key.drop_front(2).str();
}

} // namespace

std::string outcomeKey(const Job &job, const Toolchain &toolchain) {
  // gpurepro chooses flags and runs stages itself, so another build of it may see another outcome.
  static const std::string ownBuild =
      fileStamp(ownProgram()) + fileStamp(helperProgram("gpurepro-worker"));
  return digest(ownBuild + digestOf(job) + fingerprint(toolchain, rolesUsedBy(job)) +
                toolchain.releaseId().name());
}

bool isReusable(const Outcome &outcome) {
  Ending ending = outcome.status.ending;
  return outcome.unavailable.empty() && (ending == Ending::Exited || ending == Ending::Signalled) &&
         outcome.status.shellCode() != 128 + SIGKILL && missingHeader(outcome.output).empty() &&
         (outcome.passed() || diagnose(outcome).root.kind != FailureKind::OutOfMemory);
}

std::optional<Outcome> loadOutcome(StringRef key) {
  std::optional<std::string> text = readFileIfAny(fileOf(key));
  std::optional<Entry> entry =
      text ? llvm::expectedToStdOptional(parseJson<Entry>(*text)) : std::nullopt;
  if (!entry || entry->headersDigest != digestHeaders(entry->outcome.headers))
    return std::nullopt;
  return entry->outcome;
}

Error storeOutcome(StringRef key, const Outcome &outcome) {
  return writeFile(fileOf(key), printJson(toJson(Entry{outcome, digestHeaders(outcome.headers)})));
}

} // namespace gpurepro
