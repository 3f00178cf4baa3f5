// A case's results in words, for the terminal and for the issue alike.
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// "ptxas crashes: Segmentation fault".
std::string headline(const Case &subject);

/// "pass (17 runs)", "flaky (8 of 17 runs fail)", "different: <message>".
std::string describe(const Sample &entry, const Signature &signature);

/// The boundaries, whether the newest release still fails, and what was not tried.
Strings historySentences(const Bisection &bisection);

/// The explanation's remarks, a deprecation warning among them.
Strings findingSentences(const Case &subject);

/// What kind of trouble it is, and the component, pass and architectures.
Strings causeSentences(const Case &subject);

/// A command as a person would type it.
std::string typed(const Command &command);

/// The job that the bundle's scripts run: the smallest that needs no gpurepro. Null if none does.
const Reduction *standaloneReduction(const Case &subject);

} // namespace gpurepro
