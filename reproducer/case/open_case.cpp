#include "reproducer/case/open_case.h"

#include "backends/support/progress.h"
#include "reproducer/case/storage.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

Expected<FileLock> lockCase(const Path &folder) {
  return FileLock::acquire(folder / ".lock", FileLock::Wait::No);
}

/// The failure and its input, with none of the results.
Case withoutResults(Case subject) {
  subject.reproduction.reset();
  subject.bisection.reset();
  subject.reduction.reset();
  subject.draft.reset();
  subject.isolated.reset();
  subject.explanation.reset();
  subject.report.reset();
  return subject;
}

bool wasEdited(const Case &stored) {
  return stored.job && !stored.jobDigest.empty() && stored.jobDigest != digestOf(*stored.job);
}

/// Locks a case's folder. Results that were found before the user edited `input/` are set aside.
Expected<OpenCase> openInPlace(const Path &folder, Isolation isolation) {
  FileLock lock = TRY(lockCase(folder));
  Case subject = TRY(loadCase(folder, isolation));
  if (wasEdited(subject)) {
    TRY(keepEarlierVersion(folder));
    progress::note("the input has changed, so the results so far are moved to " +
                   (folder / earlierFolder).string());
    subject = withoutResults(subject);
  }
  subject.jobDigest = subject.job ? digestOf(*subject.job) : "";
  return OpenCase{std::move(subject), std::move(lock)};
}

Expected<OpenCase> saveIn(const Path &folder, Case subject) {
  FileLock lock = TRY(lockCase(folder));
  subject.folder = folder;
  subject.jobDigest = subject.job ? digestOf(*subject.job) : "";
  TRY(saveCase(subject));
  return OpenCase{std::move(subject), std::move(lock)};
}

struct Places {
  std::optional<Path> sameInput;
  std::optional<Path> reproduced;
  /// A folder that holds no input, and so nothing to lose.
  std::optional<Path> vacant;
};

Places findPlaces(const Case &subject, const Path &output) {
  Places places;
  std::vector<Path> folders = foldersFor(subject.failure, output);
  for (const Path &folder : llvm::reverse(folders)) {
    // With namespaces no stored flag is dropped, so the jobs are compared as they were saved.
    std::optional<Case> stored =
        llvm::expectedToStdOptional(loadCase(folder, Isolation::Namespaces));
    if (stored && stored->job && stored->job == subject.job)
      places.sameInput = folder;
    if (stored && stored->reproduction)
      places.reproduced = folder;
    if (stored ? !stored->job : folder == folders.back())
      places.vacant = folder;
  }
  return places;
}

Expected<OpenCase> copyTo(const Path &output, Case subject, Isolation isolation) {
  Places places = findPlaces(subject, output);
  if (places.sameInput)
    return openInPlace(*places.sameInput, isolation);
  subject.report.reset();
  return saveIn(*places.vacant, std::move(subject));
}

} // namespace

Expected<OpenCase> placeCase(Case fresh, const Path &output, Isolation isolation) {
  Places places = findPlaces(fresh, output);
  if (!places.sameInput && !fresh.reproduction && places.reproduced) {
    OpenCase open = TRY(openInPlace(*places.reproduced, Isolation::Namespaces));
    open.replayed = std::move(fresh);
    return open;
  }
  OpenCase open = TRY(places.sameInput ? openInPlace(*places.sameInput, isolation)
                                       : saveIn(*places.vacant, fresh));
  open.subject.failure = fresh.failure;
  open.subject.privateNames.add(fresh.privateNames);
  open.replayed = std::move(fresh);
  return open;
}

Expected<Path> storeCase(Case captured, const Path &output) {
  Places places = findPlaces(captured, output);
  if (places.sameInput)
    return *places.sameInput;
  return TRY(saveIn(*places.vacant, std::move(captured))).subject.folder;
}

Expected<OpenCase> openCase(Session &session, const Path &path) {
  const Settings &settings = session.settings;
  const Case stored = TRY(loadCase(path, Isolation::Namespaces));
  Case subject = TRY(loadCase(path, session.isolation));
  if (subject.job && !settings.archs.empty() && !hasBuiltInRole(*subject.job) &&
      architecturesOf(*subject.job) != settings.archs)
    subject.job = replaceArchitectures(*subject.job, settings.archs);
  bool staysPut =
      !stored.folder.empty() &&
      (!settings.outputFolderIsNamed || isInside(stored.folder, realPath(settings.outputFolder)));
  if (staysPut && subject.job == stored.job)
    return openInPlace(stored.folder, session.isolation);
  if (subject.job != stored.job || wasEdited(stored))
    subject = withoutResults(subject);
  return copyTo(staysPut ? stored.folder.parent_path() : settings.outputFolder, subject,
                session.isolation);
}

} // namespace gpurepro
