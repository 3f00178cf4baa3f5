#include "reproducer/steps/report/scripts.h"

#include "backends/drivers/driver.h"
#include "reproducer/symptoms/symptom.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro {

std::string checkScript(const Job &job, const Signature &signature, const Sample &seen) {
  const Symptom &symptom = symptomOf(signature);
  Strings tests = symptom.shellTests(signature, seen);
  if (signature.bare && signature.stage)
    tests.push_back(driverOf(job.commands.back().role).stageCheck(*signature.stage));
  std::erase(tests, "");
  return R"sh(#!/bin/sh
# usage: sh check.sh [ROOT...]
# For `git bisect run`: exits 0 if the repro compiles, 1 if it fails as reported, and 125 otherwise.
prints() { printf '%s\n' "$output" | grep -v '^#[$] ' | grep -qF -- "$1"; }
export TRACE=1 LC_ALL=C.UTF-8
runs=)sh" +
         std::to_string(symptom.mayBeFlaky() ? runsToTrustAPass : 1) +
         R"sh( # A crash may not show in every run.
while [ $((runs -= 1)) -ge 0 ]; do
  output=$(sh "$(dirname "$0")/repro.sh" "$@" 2>&1)
  status=$?
  prints 'is not a recognized processor' && exit 125
  [ "$status" = 0 ] && continue
  printf '%s\n' "$output" | grep -v '^#' >&2
  [ "$status" != 125 ] && )sh" +
         llvm::join(tests, " &&\n    ") + R"sh( && exit 1
  exit 125
done
exit 0
)sh";
}

std::string refusingScript(StringRef why) {
  return "#!/bin/sh\necho " + shellQuote(why) + " >&2\nexit 125\n";
}

} // namespace gpurepro
