#pragma once

#include "reproducer/steps/report/tracker.h"

namespace gpurepro {

/// Writes `issue.md` and the bundle into an explained case's folder. Nothing is ever posted.
Error writeReport(Session &session, Case &subject, std::optional<Tracker> tracker);

/// A digest of the results that a report of an explained case rests on.
std::string reportInputs(const Case &subject);

/// The line that would post the issue, for the user to run. Empty where the tracker is not GitHub.
std::string postingCommand(const Case &subject);

} // namespace gpurepro
