#include "reproducer/case/case.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {

Limits limitsFor(const Session &session, const Case &subject) {
  constexpr double hangSeconds = 60;
  Limits limits = session.limits;
  if (!session.settings.timeout && subject.signature.kind == FailureKind::Hang)
    limits.seconds = subject.timeLimit.value_or(hangSeconds);
  if (!session.settings.memoryMebibytes && subject.memoryLimit.value_or(0) > 0)
    limits.memoryBytes = std::min(limits.memoryBytes, *subject.memoryLimit);
  return limits;
}

Sampling samplingFor(const Session &session, const Case &subject, Rigor rigor) {
  auto isFlaky = [](const Sample &run) { return run.verdict == Verdict::Flaky; };
  return {limitsFor(session, subject), rigor,
          (subject.reproduction && isFlaky(*subject.reproduction)) ||
              (subject.bisection && llvm::any_of(subject.bisection->timeline, isFlaky))};
}

Expected<Toolchain> toolchainOf(Session &session, const Case &subject, StringRef name) {
  std::set<Path> named;
  for (const ToolchainId given : session.settings.toolchains)
    for (const ToolchainId::Part &part : given.parts)
      if (const auto *folder = std::get_if<Path>(&part))
        named.insert(realPath(*folder));
  ToolchainId id(name.str());
  for (const ToolchainId::Part &part : id.parts)
    if (const auto *folder = std::get_if<Path>(&part); folder && !named.contains(*folder))
      return unavailable("the case was last run on the folder " + name.str(),
                         "name it again with --toolchain");
  return session.toolchains.obtain(id, needsOf(*subject.job));
}

std::optional<Toolchain> installedToolchainOf(Session &session, const Case &subject,
                                              StringRef name) {
  if (!session.toolchains.isInstalled(name.str(), needsOf(*subject.job)))
    return std::nullopt;
  return llvm::expectedToStdOptional(toolchainOf(session, subject, name));
}

const Sample *sampleOn(const Case &subject, StringRef toolchain) {
  if (subject.bisection)
    for (const Sample &entry : subject.bisection->timeline)
      if (entry.toolchain == toolchain)
        return &entry;
  return nullptr;
}

const Boundary *nearestBoundary(const Case &subject) {
  return subject.bisection && !subject.bisection->boundaries.empty()
             ? &subject.bisection->boundaries.front()
             : nullptr;
}

} // namespace gpurepro
