#pragma once

#include "reproducer/log/scan.h"
#include "reproducer/steps/reconstruct/draft.h"

namespace gpurepro {

/// The log's GPU failures, and those others that the build's files show to be a GPU compiler's.
Expected<std::vector<Failure>> gpuFailures(const Settings &settings, const ScanResult &scanned);

/// The case of a log's failure, with the best input that reproduces it, if any does.
Expected<Case> reconstruct(Session &session, const Failure &failure, const PrivateNames &names,
                           OnSlowReplay onSlowReplay = {});

/// The case of a clang crash script or an MLIR crash reproducer. Nothing for any other file.
Expected<std::optional<Case>> reconstructCrashFile(Session &session, const Path &path);

} // namespace gpurepro
