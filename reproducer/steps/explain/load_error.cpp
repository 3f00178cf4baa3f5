#include "reproducer/steps/explain/load_error.h"

#include "reproducer/diagnostics/wording.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {

bool canLoad(StringRef gpu, StringRef target) {
  unsigned have = 0, built = 0;
  bool isPtx = target.consume_front("compute_");
  if (!gpu.consume_front("sm_") || (!isPtx && !target.consume_front("sm_")) ||
      gpu.consumeInteger(10, have) || target.consumeInteger(10, built))
    return gpu.split(':').first == target.split(':').first;
  if (target == "a")
    return built == have;
  // The driver compiles PTX for any later GPU; machine code runs only within its major version.
  return built <= have && ((isPtx && target.empty()) || built / 10 == have / 10);
}

Explanation explainLoadError(const Failure &failure, const Strings &held, const Strings &given) {
  Strings gpus = given.empty() ? gpusNamed(failure.output) : given;
  Strings targets = held.empty() ? targetsNamed(failure.output) : held;
  Explanation explanation = {Nature::LoadError};
  if (!targets.empty())
    explanation.findings.push_back("The program holds code for " + llvm::join(targets, ", ") + ".");
  for (const std::string &gpu : gpus) {
    bool loads = llvm::any_of(targets, [&](StringRef target) { return canLoad(gpu, target); });
    if (!targets.empty())
      addOnce(loads ? explanation.unaffected : explanation.affected, gpu);
    addOnce(explanation.findings,
            "The GPU is " + gpu +
                (targets.empty() ? "."
                 : loads         ? ", which can load that: the failing kernel is in another file."
                                 : ", which can load none of that: build for " + gpu + " too."));
  }
  return explanation;
}

} // namespace gpurepro
