#include "backends/toolchain/toolchain.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {

Expected<Path> Toolchain::part(Role role) const {
  if (auto found = parts.find(role); found != parts.end())
    return found->second;
  return unavailable(name + " has no " + spell(role),
                     role == Role::HostCompiler ? "install g++, or set CUDAHOSTCXX" : "");
}

std::optional<llvm::VersionTuple> Toolchain::version(Family family) const {
  for (const Release &release : releases)
    if (release.family == family)
      return release.version;
  return std::nullopt;
}

std::optional<Release> Toolchain::release(Family family) const {
  if (family == Family::Llvm && llvmMajor)
    return Release{family, llvm::VersionTuple(llvmMajor)};
  return version(family) ? std::optional(Release{family, *version(family)}) : std::nullopt;
}

std::vector<Path> Toolchain::folders() const {
  std::vector<Path> all = roots;
  for (const auto &[role, path] : parts) {
    // A part may be a link to another installation; a program there needs that one's libraries.
    Path real = realPath(path);
    Path folder = real.parent_path().filename() == "bin" ? real.parent_path().parent_path() : real;
    // What Bazel builds finds its libraries elsewhere in the same output tree.
    if (size_t end = real.string().rfind("/bazel-out/"); end != std::string::npos)
      folder = real.string().substr(0, end) + "/bazel-out";
    if (llvm::none_of(all, [&](const Path &known) { return isInside(folder, known); }))
      all.push_back(folder);
  }
  return all;
}

Toolchain pairToolchains(const Toolchain &first, const Toolchain &second) {
  Toolchain paired = first;
  paired.name += "+" + second.name;
  llvm::append_range(paired.roots, second.roots);
  llvm::append_range(paired.releases, second.releases);
  for (const RoleFacts &row : roleTable())
    if (second.version(row.family))
      paired.parts.erase(row.role);
  for (const auto &[role, path] : second.parts)
    paired.parts[role] = path;
  if (second.llvmMajor)
    paired.llvmMajor = second.llvmMajor;
  return paired;
}

} // namespace gpurepro
