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

Expected<Toolchain> toolchainOf(Session &session, const Case &subject, StringRef name) {
  auto isNamedByUser = [&](const std::string &one) {
    return isReleaseName(one) || llvm::any_of(session.settings.toolchains, [&](StringRef given) {
             return llvm::any_of(splitList(given, '+'),
                                 [&](const std::string &part) { return realPath(part) == one; }) ||
                    realPath(given.str()) == one;
           });
  };
  if (!isNamedByUser(name.str()) && !llvm::all_of(splitList(name, '+'), isNamedByUser))
    return unavailable("the case was last run on the folder " + name.str(),
                       "name it again with --toolchain");
  return session.toolchains.obtain(name, needsOf(*subject.job));
}

std::optional<Toolchain> installedToolchainOf(Session &session, const Case &subject,
                                              StringRef name) {
  if (!session.toolchains.isInstalled(name, needsOf(*subject.job)))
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
