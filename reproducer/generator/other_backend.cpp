#include "reproducer/generator/other_backend.h"

#include "reproducer/generator/catalog_jobs.h"
#include "reproducer/generator/from_failure.h"
#include "reproducer/generator/role_arguments.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro {

std::optional<Job> otherBackendJob(const Job &job) {
  if (job.commands.size() != 1 || job.commands.front().role != Role::KernelGenerator)
    return std::nullopt;
  Job other = job;
  for (std::string &argument : other.commands.front().args)
    if (argument.starts_with("--arch="))
      argument =
          "--arch=" + llvm::join(defaultArchs(argument.starts_with("--arch=gfx") ? Backend::Cuda
                                                                                 : Backend::Rocm),
                                 ",");
  return other;
}

Expected<std::string> tryOtherBackend(Session &session, const Job &job) {
  std::optional<Job> other = otherBackendJob(job);
  if (!other || !session.settings.toolchains.empty())
    return "";
  std::string archs = llvm::join(archsOf(other->commands.front()), " and ");
  std::optional<Toolchain> toolchain =
      installedForKernels(session, kernels::platformOf(archs), needsOf(*other));
  if (!toolchain)
    return "";
  Outcome outcome = TRY(replay(session, *other, *toolchain));
  if (!outcome.unavailable.empty())
    return "";
  return "Retargeted to " + archs + ", the same stage " +
         (outcome.passed()
              ? "passes on " + toolchain->name + "."
              : "fails on " + toolchain->name + " too: " + diagnose(outcome).root.message);
}

} // namespace gpurepro
