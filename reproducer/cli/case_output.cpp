#include "reproducer/cli/case_output.h"

#include "reproducer/case/storage.h"
#include "reproducer/log/failure_json.h"
#include "reproducer/report/findings.h"
#include "reproducer/report/report.h"
#include "reproducer/run/observe.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro::cli {
namespace {

std::optional<std::string> fileOf(const Case &subject, const char *folder,
                                  const std::optional<Reduction> &slot) {
  if (!slot)
    return std::nullopt;
  return (subject.folder / folder / slot->job.source).string();
}

json::Value caseJson(const Case &subject) {
  Bisection bisection = subject.bisection.value_or(Bisection());
  if (!subject.bisection && subject.reproduction)
    bisection.timeline = {*subject.reproduction};
  json::Array timeline;
  for (const Sample &entry : bisection.timeline)
    timeline.push_back(json::Object{{"toolchain", toJson(entry.toolchain)},
                                    {"roots", toJson(entry.roots)},
                                    {"verdict", toJson(entry.verdict)},
                                    {"runs", entry.runs},
                                    {"failures", entry.failures}});
  auto reported = [&](const std::string &name) {
    return subject.report ? jsonText((subject.folder / name).string()) : json::Value(nullptr);
  };
  Explanation found = subject.explanation.value_or(Explanation());
  if (subject.explanation)
    found.findings = findingSentences(subject);
  json::Object line = *toJson(found).getAsObject();
  line.erase("inputs");
  line.erase("deprecation");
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
           {"bundle", reported(bundleFile)}})
    line[field.K] = std::move(field.V);
  return line;
}

/// A label, and its lines beside it.
void section(StringRef label, const Strings &lines) {
  constexpr size_t labelWidth = 12;
  for (const std::string &line : lines) {
    printLine(styled(Style::Bold, padded(label, labelWidth)) + line);
    label = "";
  }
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

/// Neighbours with one result share a line.
Strings timelineLines(const Case &subject) {
  const std::vector<Sample> &timeline = subject.bisection->timeline;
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
  llvm::append_range(lines, plainly(historySentences(subject)));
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
    lines.push_back(nearby(*fileOf(subject, folder, slot)) + size);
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

void printReport(const Case &subject) {
  Tracker tracker = parseEnum<Tracker>(subject.report->tracker).value_or(Tracker::Generic);
  Strings lines = {std::string("to ") + formOf(tracker).audience + ": " +
                   nearby(subject.folder / subject.report->issue)};
  if (std::string command = postingCommand(subject); !command.empty())
    lines.push_back(styled(Style::Dim, command));
  section("Report", lines);
  if (!subject.report->whyNoInput.empty())
    return section(
        "No repro",
        {styled(Style::Yellow, "the input is left out, as " + subject.report->whyNoInput),
         "run `gpurepro " + shellQuote(nearby(subject.folder)) + "`, or pass --include-source"});
  section("Attach",
          {styled(Style::Green, nearby(subject.folder / bundleFile)),
           styled(Style::Dim,
                  "it holds " + abbreviate(llvm::join(subject.report->bundled, ", "), 2000))});
}

} // namespace

void printCase(const Common &common, const Case &subject) {
  if (common.json)
    return printJsonLine(caseJson(subject));
  if (!hasFailure(subject)) {
    section("Result",
            {styled(passedEverywhere(subject) ? Style::Green : Style::Yellow, subject.missing)});
    if (!subject.folder.empty())
      section("Case", {nearby(subject.folder)});
    return;
  }

  const Failure &failure = subject.failure;
  Strings where = {failure.kernel.empty() ? failure.source : failure.kernel,
                   failure.driver ? "under " + spell(*failure.driver) : "",
                   failure.line ? "log line " + std::to_string(failure.line) : ""};
  std::erase(where, "");
  section("Failed", {styled(Style::Red, headline(subject))});
  if (!where.empty())
    section("", {printable(llvm::join(where, ", "))});
  if (subject.reproduction)
    section("Reproduced",
            {printable("on " + subject.reproduction->toolchain + ", from the " +
                       spell(*subject.origin) + " input" +
                       (subject.reproduction->verdict == Verdict::Flaky
                            ? ": " + describe(*subject.reproduction, subject.signature)
                            : ""))});
  else
    section("Result", {styled(Style::Yellow, "not reproduced: ") + printable(subject.missing)});
  if (!subject.reproduction && subject.bisection) {
    section("Case", {nearby(subject.folder) + " keeps what earlier runs found"});
    return printLine("");
  }
  if (subject.bisection)
    section("Timeline", timelineLines(subject));
  if (subject.explanation)
    section("Cause", plainly(causeSentences(subject)));
  if (subject.explanation && subject.reproduction)
    section("Workaround", workaroundLines(*subject.explanation));
  section("Repro", reductionLines(subject));
  section("Assumed", plainly(textsOf(subject.assumptions)));
  if (subject.report)
    printReport(subject);
  else if (!subject.folder.empty())
    section("Case", {nearby(subject.folder)});
  if (!subject.report && isFile(subject.folder / bundleFile))
    section("", {"its issue and bundle are older than these results; run `gpurepro report`"});
  printLine("");
}

} // namespace gpurepro::cli
