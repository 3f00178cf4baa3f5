#include "reproducer/replay/session.h"

#include <unistd.h>

namespace gpurepro {
namespace {

Limits limitsOf(const Settings &settings) {
  uint64_t physical = static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::getpagesize();
  return {.seconds = settings.timeout.value_or(Limits().seconds),
          .memoryBytes =
              settings.memoryMebibytes ? uint64_t{*settings.memoryMebibytes} << 20 : physical / 2};
}

} // namespace

Session::Session(Settings given, ToolchainSources sources, Replayer replayer)
    : settings(std::move(given)),
      isolation(settings.useSandbox ? bestIsolation() : Isolation::Landlock),
      limits(limitsOf(settings)), toolchains(std::move(sources)), replayer(std::move(replayer)),
      workers(isolation, limitsOf({})), slots(settings.jobs) {
  if (std::optional<Path> generator = ownGenerator(settings))
    toolchains.supply(Role::OwnGenerator, *generator);
}

std::optional<Path> ownGenerator(const Settings &settings) {
  if (settings.generator)
    return realPath(*settings.generator);
  std::vector<Path> built = globPaths(
      settings.buildFolder /
      "{bazel-out/*/bin,bazel-bin}/tensorflow/compiler/mlir/tools/kernel_gen/{hlo,tf}_to_kernel");
  return built.empty() ? std::nullopt : std::optional(realPath(built.front()));
}

} // namespace gpurepro
