#include "backends/drivers/hybrid.h"

namespace gpurepro {
namespace {

/// nvcc finds its stages and headers through the profile beside it.
constexpr const char *nvccProfile = R"(TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(TOP)/nvvm/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/include" "-I$(TOP)/include/cccl" $(_SPACE_)
)";

Error link(const Path &from, const Path &to) {
  TRY(makeFolder(from.parent_path()));
  std::error_code why;
  std::filesystem::create_symlink(to, from, why);
  return why ? failed("cannot write " + from.string() + ": " + why.message()) : Error::success();
}

} // namespace

Expected<Hybrid> swapPart(const Toolchain &base, Role role, const Path &part) {
  Hybrid hybrid = {TRY(ScratchFolder::create()), base};
  Toolchain &toolchain = hybrid.toolchain;
  const Path &root = hybrid.folder.path();
  toolchain.parts[role] = part;
  toolchain.roots = toolchain.folders();
  toolchain.roots.push_back(root);
  // A driver runs the programs beside it, so those that it starts are gathered in one new folder.
  for (auto &[linked, path] : toolchain.parts) {
    const RoleFacts *facts = factsOf(linked);
    if (!facts || linked == Role::LibraryHeaders ||
        (facts->family != Family::Cuda && linked != Role::Lld && linked != Role::Bundler))
      continue;
    Path place = root / (linked == Role::CudaHeaders ? "include" : facts->places[0]);
    TRY(link(place, path));
    if (linked == Role::Lld)
      TRY(link(root / "bin/lld", path));
    if (linked == Role::Nvcc)
      TRY(link(root / "bin/crt", path.parent_path() / "crt"));
    path = place;
  }
  TRY(writeFiles(root, {{"bin/nvcc.profile", nvccProfile}}));
  // hipcc always picks its own clang. A second release makes the plan call clang directly instead.
  if (toolchain.has(Role::Hipcc) && toolchain.releases.size() == 1)
    toolchain.releases.push_back({Family::Llvm, llvm::VersionTuple(toolchain.llvmMajor)});
  return hybrid;
}

std::vector<Role> swappableRoles(const Job &job, const Toolchain &one, const Toolchain &other) {
  std::vector<Role> roles;
  // hipcc only starts clang, and clang is swapped as a role of its own.
  for (Role role : needsOf(job))
    if (role != Role::Hipcc && one.has(role) && other.has(role) &&
        one.parts.at(role) != other.parts.at(role))
      roles.push_back(role);
  return roles;
}

} // namespace gpurepro
