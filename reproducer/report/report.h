#pragma once

#include "reproducer/report/tracker.h"

namespace gpurepro {

/// Writes `issue.md` and the bundle into an explained case's folder. Nothing is ever posted.
Error writeReport(Session &session, Case &subject, std::optional<Tracker> tracker);

/// The line that would post the issue, for the user to run. Empty where the tracker is not GitHub.
std::string postingCommand(const Case &subject);

} // namespace gpurepro
