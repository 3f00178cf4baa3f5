// A case on disk: a folder with `case.json`, and a folder of files for each of its jobs. A bundle
// is the same in a zip.
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

constexpr int caseFormatVersion = 1;

constexpr const char *inputFolder = "input";
constexpr const char *reducedFolder = "reduced";
constexpr const char *draftFolder = "draft";
constexpr const char *stageFolder = "stage";
constexpr const char *earlierFolder = "earlier";
constexpr const char *issueFile = "issue.md";
constexpr const char *bundleFile = "repro.zip";

/// True for a case's folder, its `case.json`, or a bundle.
bool isCase(const Path &path);

/// A stored case is as untrusted as a log: its commands are sanitized again. For a bundle, `folder`
/// stays empty.
Expected<Case> loadCase(const Path &path, Isolation isolation);

/// The files of the case, `case.json` among them.
Files caseFiles(const Case &subject);

/// However it is stopped, `loadCase` finds all of the old case or all of the new. The caller holds
/// the folder's lock.
Error saveCase(const Case &subject);

/// Copies the stored case and its report to `earlier/N` in its folder. A step calls this before it
/// replaces a result with one that may hold less.
Error keepEarlierVersion(const Path &folder);

/// The folders under `output` that hold cases of this failure, one for each input, and then a free
/// one. A folder that holds anything but a case is never among them.
std::vector<Path> foldersFor(const Failure &failure, const Path &output);

/// Sanitizes the job's commands in place, and says in `assumptions` what was dropped.
void sanitizeJob(Job &job, Isolation isolation, Assumptions &assumptions);

} // namespace gpurepro
