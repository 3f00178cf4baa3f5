#include "reproducer/kernel_jobs/catalog_jobs.h"

#include "backends/support/parallel.h"
#include "backends/support/progress.h"
#include "kernels/catalog/sources.h"
#include "kernels/lowering.h"

#include "llvm/ADT/StringExtras.h"

#include <atomic>

namespace gpurepro {
namespace {

using kernels::Kernel;
using Indices = std::vector<size_t>;

/// Kernels that call a device library stay apart, since a toolchain may have none.
std::vector<Indices> groupsOf(const std::vector<Kernel> &kernels) {
  constexpr size_t groupSize = 32;
  std::array<std::vector<Indices>, 2> groups;
  for (auto [index, kernel] : llvm::enumerate(kernels)) {
    std::vector<Indices> &kind = groups[kernels::callsDeviceLibrary(kernels::mlirSource({kernel}))];
    if (kind.empty() || kind.back().size() == groupSize)
      kind.emplace_back();
    kind.back().push_back(index);
  }
  // The slower kernels go first, so that the threads finish together.
  llvm::append_range(groups[1], groups[0]);
  return groups[1];
}

} // namespace

bool compilesFor(Family family, const Architecture &arch) {
  return family == Family::Llvm || family == familyOf(arch.vendor);
}

Job catalogJob(const std::vector<Kernel> &kernels, const Strings &archs, Family family) {
  Strings args = {"--arch=" + llvm::join(archs, ","), std::string("--input=") + kernelFile};
  if (family == Family::Llvm)
    args.emplace_back("--llvm");
  return {{{Role::KernelCompiler, args}}, kernelFile, {{kernelFile, kernels::mlirSource(kernels)}}};
}

Expected<std::vector<Outcome>>
replayKernels(Session &session, const std::vector<Kernel> &kernels,
              llvm::function_ref<Job(const std::vector<Kernel> &)> makeJob,
              const Toolchain &toolchain) {
  std::vector<Outcome> outcomes(kernels.size());
  std::atomic<size_t> done = 0;
  std::function<Error(llvm::ArrayRef<size_t>)> runGroup =
      [&](llvm::ArrayRef<size_t> group) -> Error {
    std::vector<Kernel> members;
    for (size_t index : group)
      members.push_back(kernels[index]);
    Outcome outcome = TRY(replay(session, makeJob(members), toolchain));
    if (!outcome.passed() && group.size() > 1) {
      TRY(runGroup(group.take_front(group.size() / 2)));
      return runGroup(group.drop_front(group.size() / 2));
    }
    outcome.seconds /= static_cast<double>(group.size());
    for (size_t index : group)
      outcomes[index] = outcome;
    progress::status(std::to_string(done += group.size()) + " of " +
                     counted(kernels.size(), "kernel"));
    return Error::success();
  };
  std::vector<Indices> groups = groupsOf(kernels);
  TRY(forEachIndex(groups.size(), session.settings.jobs,
                   [&](size_t index) { return runGroup(groups[index]); }));
  return outcomes;
}

Expected<std::vector<Outcome>> compileKernels(Session &session, const std::vector<Kernel> &kernels,
                                              const std::string &arch, const Toolchain &toolchain) {
  Family family = toolchain.releases.empty() ? Family::Llvm : toolchain.releases.front().family;
  return replayKernels(
      session, kernels,
      [&](const std::vector<Kernel> &group) { return catalogJob(group, {arch}, family); },
      toolchain);
}

std::optional<Toolchain> installedForKernels(Session &session, Vendor vendor, const Roles &needs) {
  std::vector<Toolchain> installed = session.toolchains.installed();
  for (const Toolchain &toolchain : llvm::reverse(installed))
    if (toolchain.version(familyOf(vendor)) &&
        llvm::all_of(needs, [&](Role role) { return toolchain.has(role); }))
      return toolchain;
  return std::nullopt;
}

Expected<Toolchain> toolchainForKernels(Session &session, Vendor vendor, const Roles &needs) {
  if (!session.settings.toolchains.empty())
    return session.toolchains.obtain(session.settings.toolchains.front(), needs);
  if (std::optional<Toolchain> installed = installedForKernels(session, vendor, needs))
    return *installed;
  return session.toolchains.obtain(spell(familyOf(vendor)) + "@latest", needs);
}

} // namespace gpurepro
