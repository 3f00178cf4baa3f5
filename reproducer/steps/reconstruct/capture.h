// A compiler launcher that saves a case when the compile fails.
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

struct Captured {
  ExitStatus status;
  std::optional<Case> saved;
};

/// Runs `argv` as it is, with its output passed on. The command is the user's own, so the files
/// that it uses are taken from wherever they are. Trouble with the case is a note, never the
/// result.
Expected<Captured> capture(const Settings &settings, const Strings &argv);

} // namespace gpurepro
