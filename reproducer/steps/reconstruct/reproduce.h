// Finds an input and a toolchain that show a case's failure.
#pragma once

#include "reproducer/steps/reconstruct/draft.h"

namespace gpurepro {

/// Tries the drafts in order: on the releases that the log names, on the installed ones, and where
/// the log names none that can be had, on those that can be fetched. Leaves the case with the first
/// that reproduces; failing that, with the first draft and an account of what is missing.
Error reproduce(Session &session, Case &subject, Drafts drafts);

/// The case with what a new run of its own job shows.
Expected<Case> reproduceAgain(Session &session, Case subject);

} // namespace gpurepro
