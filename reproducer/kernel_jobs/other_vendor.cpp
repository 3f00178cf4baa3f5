#include "reproducer/kernel_jobs/other_vendor.h"

#include "kernels/drivers/role_arguments.h"
#include "reproducer/kernel_jobs/catalog_jobs.h"
#include "reproducer/kernel_jobs/from_failure.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro {

std::optional<Job> otherVendorJob(const Job &job) {
  if (job.commands.size() != 1 || job.commands.front().role != Role::KernelGenerator ||
      archsOf(job.commands[0]).empty())
    return std::nullopt;
  Job other = job;
  for (std::string &argument : other.commands.front().args)
    if (argument.starts_with("--arch="))
      argument =
          "--arch=" + llvm::join(defaultArchs(vendorOf(archsOf(job.commands[0])[0]) == Vendor::Rocm
                                                  ? Vendor::Cuda
                                                  : Vendor::Rocm),
                                 ",");
  return other;
}

Expected<std::string> tryOtherVendor(Session &session, const Job &job) {
  std::optional<Job> other = otherVendorJob(job);
  if (!other || !session.settings.toolchains.empty())
    return "";
  std::string archs = llvm::join(archsOf(other->commands.front()), " and ");
  std::optional<Toolchain> toolchain =
      installedForKernels(session, vendorOf(archs), needsOf(*other));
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
