#include "reproducer/cli/case_output.h"

#include "backends/support/progress.h"
#include "reproducer/case/storage.h"
#include "reproducer/log/failure_json.h"
#include "reproducer/steps/reconstruct/observe.h"
#include "reproducer/steps/report/findings.h"
#include "reproducer/steps/report/report.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace gpurepro::cli {
namespace {

std::optional<std::string> fileOf(const Case &subject, const char *folder,
                                  const std::optional<Reduction> &slot) {
  if (!slot)
    return std::nullopt;
  return (subject.folder / folder / slot->job.source).string();
}

json::Value caseJson(const Case &subject, const std::map<std::string, double> &seconds) {
  json::Object times;
  for (const auto &[step, time] : seconds)
    times[step] = std::round(1000 * time) / 1000;
  Bisection bisection = subject.bisection.value_or(Bisection());
  if (!subject.bisection && subject.reproduction)
    bisection.timeline = {*subject.reproduction};
  for (const Bisection &other : bisection.otherAxis) {
    llvm::copy_if(other.timeline, std::back_inserter(bisection.timeline),
                  [&](const Sample &run) { return !sampleOn(subject, run.toolchain); });
    llvm::append_range(bisection.boundaries, other.boundaries);
  }
  json::Array timeline;
  for (const Sample &entry : bisection.timeline)
    timeline.push_back(json::Object{{"toolchain", toJson(entry.toolchain)},
                                    {"roots", toJson(entry.roots)},
                                    {"verdict", toJson(entry.verdict)},
                                    {"runs", entry.runs},
                                    {"failures", entry.failures},
                                    {"on_reduced", entry.onReduced}});
  auto reported = [&](const std::string &name) {
    return subject.report ? jsonText((subject.folder / name).string()) : json::Value(nullptr);
  };
  Explanation found = subject.explanation.value_or(Explanation());
  if (subject.explanation)
    found.findings = findingSentences(subject);
  json::Object line = *toJson(found).getAsObject();
  line.erase("inputs");
  line.erase("deprecation");
  line.erase("namesakes");
  for (json::Object::KV &field : std::vector<json::Object::KV>{
           {"case", jsonText(subject.folder.string())},
           {"failure", contractJson(subject.failure)},
           {"origin", toJson(subject.origin)},
           {"reproduced", subject.reproduction.has_value()},
           {"reproduced_on",
            subject.reproduction ? toJson(subject.reproduction->toolchain) : nullptr},
           {"missing", subject.reproduction ? nullptr : toJson(subject.missing)},
           {"stage", toJson(subject.signature.stage)},
           {"assumptions", toJson(subject.assumptions)},
           {"timeline", std::move(timeline)},
           {"boundaries", toJson(bisection.boundaries)},
           {"not_tried", toJson(bisection.notTried)},
           {"reduced", toJson(fileOf(subject, reducedFolder, subject.reduction))},
           {"reduced_tokens",
            subject.reduction ? json::Value(countTokens(subject.reduction->job)) : nullptr},
           {"reduction_tests", subject.reduction ? json::Value(subject.reduction->tests) : nullptr},
           {"reduction_finished", subject.reduction && subject.reduction->finished},
           {"stage_input", toJson(fileOf(subject, stageFolder, subject.isolated))},
           {"issue", reported(subject.report.value_or(Report()).issue)},
           {"bundle", reported(bundleFile)},
           {"seconds", std::move(times)}})
    line[field.K] = std::move(field.V);
  return line;
}

Strings plainly(Strings lines) {
  for (std::string &line : lines)
    line = printable(line);
  return lines;
}

std::string nearby(const Path &path) {
  Path here = realPath(".");
  return printable((isInside(path, here) ? path.lexically_relative(here) : path).string());
}

/// Consecutive releases with the same result share a line.
Strings timelineLines(const Case &subject, const Bisection &axis) {
  const std::vector<Sample> &timeline = axis.timeline;
  std::vector<std::tuple<std::string, std::string, Verdict>> rows;
  for (size_t first = 0, last = 0; first < timeline.size(); first = ++last) {
    std::string result = describe(timeline[first], subject.signature);
    while (last + 1 < timeline.size() && describe(timeline[last + 1], subject.signature) == result)
      ++last;
    std::string span = timeline[first].toolchain;
    if (last > first)
      span +=
          " .. " + timeline[last].toolchain + " (" + std::to_string(last - first + 1) + " tried)";
    rows.emplace_back(span, result, timeline[first].verdict);
  }
  size_t width = 0;
  for (const auto &row : rows)
    width = std::max(width, std::get<0>(row).size());
  Strings lines;
  for (const auto &[span, result, verdict] : rows)
    lines.push_back(printable(padded(span, width + 2)) + styled(isBad(verdict) ? Style::Red
                                                                : verdict == Verdict::Pass
                                                                    ? Style::Green
                                                                    : Style::Yellow,
                                                                result));
  llvm::append_range(lines, plainly(historySentences(axis)));
  for (const Bisection &other : axis.otherAxis)
    llvm::append_range(lines, timelineLines(subject, other));
  return lines;
}

Strings reductionLines(const Case &subject) {
  Strings lines;
  auto add = [&](const char *folder, const std::optional<Reduction> &slot) {
    if (!slot)
      return;
    std::string size =
        slot->tests == 0
            ? ""
            : " (" + std::to_string(slot->tokensBefore) + " -> " +
                  counted(countTokens(slot->job), "token") +
                  (slot->finished ? ")" : ", unfinished: run `gpurepro reduce` again)");
    lines.push_back(nearby(*fileOf(subject, folder, slot)) + size +
                    (&slot == &subject.isolated ? ", the failing stage's input" : ""));
    if (&*slot == standaloneReduction(subject) || &slot == &subject.isolated)
      for (const Command &command : slot->job.commands)
        lines.push_back("  " + styled(Style::Dim, abbreviate(typed(command), 200)));
  };
  add(reducedFolder, subject.reduction);
  add(stageFolder, subject.isolated);
  return lines;
}

Strings workaroundLines(const Explanation &found) {
  Strings lines;
  for (const auto &[index, workaround] : llvm::enumerate(found.workarounds)) {
    lines.push_back(printable(std::to_string(index + 1) + ". " + workaround.change));
    lines.push_back(
        styled(Style::Dim, "   ran on " + workaround.verifiedOn +
                               (workaround.caveat.empty() ? "" : "; " + workaround.caveat)));
  }
  return lines.empty() ? Strings{"none that was tried works"} : lines;
}

} // namespace

void CasePrinter::section(StringRef label, const Strings &lines) {
  constexpr size_t labelWidth = 12;
  if (lines.empty() || !printed.insert(label.str()).second)
    return;
  for (const std::string &line : lines) {
    (common.json ? progress::note
                 : printLine)(styled(Style::Bold, padded(label, labelWidth)) + line);
    label = "";
  }
}

void CasePrinter::printReport(const Case &subject) {
  Tracker tracker = parseEnum<Tracker>(subject.report->tracker).value_or(Tracker::Generic);
  Strings lines = {(subject.explanation ? std::string("to ") + formOf(tracker).audience
                                        : "so far, as the run was stopped") +
                   ": " + nearby(subject.folder / subject.report->issue)};
  if (std::string command = postingCommand(subject); !command.empty())
    lines.push_back(styled(Style::Dim, command));
  section("Report", lines);
  if (!subject.report->whyNoInput.empty())
    return section(
        "Not ready",
        {styled(Style::Yellow, "the input is left out, as " + subject.report->whyNoInput),
         "run `gpurepro " + shellQuote(nearby(subject.folder)) + "`, or pass --include-source"});
  section("Attach",
          {styled(Style::Green, nearby(subject.folder / bundleFile)),
           styled(Style::Dim,
                  "it holds " + abbreviate(llvm::join(subject.report->bundled, ", "), 2000))});
}

void CasePrinter::printFailure(const Case &subject) {
  if (!printedHeadline.empty() || subject.signature.message.empty())
    return;
  const Failure &failure = subject.failure;
  Strings where = {failure.kernel.empty() ? failure.source : failure.kernel,
                   failure.driver ? "under " + spell(*failure.driver) : "",
                   failure.line ? "log line " + std::to_string(failure.line) : ""};
  std::erase(where, "");
  printedHeadline = headline(subject);
  Strings lines = {styled(Style::Red, printedHeadline), printable(llvm::join(where, ", "))};
  std::erase(lines, "");
  section("Failed", lines);
  section("Also", plainly(failure.otherErrors));
}

void CasePrinter::printUpTo(const Case &subject, Step step) {
  if (!hasFailure(subject))
    return section("Result", {styled(passedEverywhere(subject) ? Style::Green : Style::Yellow,
                                     subject.missing)});
  printFailure(subject);
  if (const std::optional<Sample> &seen = subject.reproduction) {
    Strings lines = {
        "on " + seen->toolchain + ", from the " + spell(*subject.origin) + " input" +
        (seen->verdict == Verdict::Flaky ? ": " + describe(*seen, subject.signature) : "")};
    // The replay may have found the stage that the log did not name.
    if (headline(subject) != printedHeadline && subject.signature.stage)
      lines[0] += "; the failing stage is " + spell(*subject.signature.stage);
    section("Reproduced", plainly(lines));
  } else {
    section("Result", {styled(Style::Yellow, "not reproduced: ") + printable(subject.missing)});
    if (subject.bisection)
      return section("Case", {nearby(subject.folder) + " keeps what earlier runs found"});
  }
  if (step >= Step::Bisect && subject.bisection)
    section("Timeline", timelineLines(subject, *subject.bisection));
  if (step >= Step::Explain && subject.explanation)
    section("Cause", plainly(causeSentences(subject)));
  if (step >= Step::Explain && subject.explanation && subject.reproduction)
    section("Workaround", workaroundLines(*subject.explanation));
  if (step >= Step::Explain) {
    section("Repro", reductionLines(subject));
    section("Assumed", plainly(textsOf(subject.assumptions)));
  }
}

void CasePrinter::finish(const Case &subject, const std::map<std::string, double> &seconds) {
  if (common.json)
    return printJsonLine(caseJson(subject, seconds));
  printUpTo(subject, Step::Report);
  if (subject.report && subject.reproduction)
    printReport(subject);
  else if (!subject.folder.empty() && isFile(subject.folder / bundleFile))
    section("Case", {nearby(subject.folder),
                     "its issue and bundle are older than these results; run `gpurepro report`"});
  else if (!subject.folder.empty())
    section("Case", {nearby(subject.folder)});
  printLine("");
}

} // namespace gpurepro::cli
