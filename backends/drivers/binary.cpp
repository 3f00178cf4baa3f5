#include "backends/drivers/binary.h"

#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"

namespace gpurepro {
namespace {

Expected<Strings> cudaTargetsIn(const Path &binary, Toolchains &toolchains, Isolation isolation) {
  static const LazyRE2 listed = {R"((?m)\.sm_(\d+[af]?)\.(cubin|ptx)$)"};
  std::vector<ListedToolchain> all = toolchains.releases(Family::Cuda, {Role::Cuobjdump});
  std::erase_if(all, [](const ListedToolchain &one) { return !one.installed; });
  Toolchain toolchain =
      TRY(toolchains.obtain(all.empty() ? "cuda@latest" : all.back().name, {Role::Cuobjdump}));
  ScratchFolder folder = TRY(ScratchFolder::create());
  Sandbox sandbox = {isolation, toolchain.folders()};
  sandbox.readable.push_back(binary);
  Finished finished = TRY(runProcess({.argv = {TRY(toolchain.part(Role::Cuobjdump)), "--list-elf",
                                               "--list-ptx", "--all-fatbin", binary},
                                      .folder = folder.path(),
                                      .sandbox = sandbox}));
  Strings targets;
  for (StringRef line : splitLines(finished.output))
    if (std::string number, kind; occurs(line, *listed, &number, &kind))
      addOnce(targets, (kind == "ptx" ? "compute_" : "sm_") + number);
  return targets;
}

} // namespace

Expected<Strings> targetsIn(const Path &binary, Toolchains &toolchains, Isolation isolation) {
  // A HIP bundle names each of its code objects in plain text.
  static const LazyRE2 codeObject = {R"(amdgcn-amd-amdhsa--(gfx[0-9a-f]{3,4}))", RE2::Latin1};
  auto bytes =
      llvm::MemoryBuffer::getFile(binary.string(), false, /*RequiresNullTerminator=*/false);
  if (!bytes)
    return badInput("cannot read " + binary.string() + ": " + bytes.getError().message());
  Strings targets;
  for (std::string &target : allGroups((*bytes)->getBuffer(), *codeObject))
    addOnce(targets, std::move(target));
  if (targets.empty())
    targets = TRY(cudaTargetsIn(realPath(binary), toolchains, isolation));
  if (targets.empty())
    return failed(binary.string() + " holds no GPU code that can be read",
                  "name the library that has the kernels; compressed HIP bundles cannot be read");
  return targets;
}

} // namespace gpurepro
