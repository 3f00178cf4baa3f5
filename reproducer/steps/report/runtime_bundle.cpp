#include "reproducer/steps/report/runtime_bundle.h"

#include "backends/drivers/script.h"
#include "kernels/drivers/role_arguments.h"
#include "reproducer/kernel_jobs/prepared.h"
#include "reproducer/steps/report/scripts.h"

namespace gpurepro {

Expected<Files> runtimeBundle(Session &session, const Case &subject, const Toolchain &bad) {
  const Job &job = subject.smallestJob();
  const Strings &archs = subject.failure.archs;
  Prepared prepared =
      TRY(prepareRun(session, job, TRY(caseArchitecture(archs.empty() ? "" : archs.front())), bad));
  Files bundle;
  for (auto &[name, contents] : prepared.files)
    bundle["run/" + name] = std::move(contents);
  // The launcher has a time limit of its own, so the compilers get none.
  bundle["repro.sh"] =
      TRY(scriptOf({prepared.compiling}, "run", "")) + "sh run.sh ${first:+\"$first\"}\n";
  bundle["check.sh"] = checkScript(job, subject.signature, *subject.reproduction);
  return bundle;
}

} // namespace gpurepro
