#include "reproducer/nightly/outputs/view.h"

#include "backends/support/json.h"
#include "backends/support/regex.h"
#include "kernels/catalog/catalog.h"
#include "reproducer/case/storage.h"
#include "reproducer/report/scrub.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Chrono.h"
#include "llvm/Support/FormatVariadic.h"

namespace gpurepro::nightly {
namespace {

constexpr size_t maxMessageBytes = 400, maxDiagnosticBytes = 6000;

std::string evidenceOfNames(const Night &night, const History &history) {
  std::set<StringRef> texts;
  for (const Finding &finding : night.findings) {
    if (finding.failure)
      texts.insert(history.failures.at(finding.failure).evidence.output);
    if (finding.cell.location.starts_with('/'))
      texts.insert(finding.cell.location);
  }
  for (const MissingInput &input : night.missing)
    if (size_t path = input.why.find('/'); path != std::string::npos)
      texts.insert(StringRef(input.why).substr(path).split(' ').first);
  return llvm::join(texts, "\n");
}

/// Scrubs each distinct text once, as ten thousand cells share a few dozen.
class Cleaner {
public:
  explicit Cleaner(StringRef evidence) : scrubber(evidence) {}

  const std::string &operator()(StringRef text) {
    auto [entry, isNew] = cleaned.try_emplace(text);
    if (isNew)
      entry->second = jsonText(printable(scrubber.scrub(text))).getAsString()->str();
    return entry->second;
  }

private:
  Scrubber scrubber;
  llvm::StringMap<std::string> cleaned;
};

ShownFailure showFailure(const Settings &settings, const FailureRecord &record, Cleaner &clean) {
  const auto &[evidence, streaks, investigation] = record;
  std::string message = evidence.message();
  ShownFailure shown = {.message = abbreviate(clean(message), maxMessageBytes),
                        .streaks = streaks,
                        .trouble = clean(investigation.trouble)};
  bool withheld = evidence.quotesSource && !settings.includeSource;
  shown.diagnostic =
      abbreviate(clean(withheld ? message : StringRef(evidence.output).trim()), maxDiagnosticBytes);
  for (const Sample &run : investigation.timeline)
    shown.timeline.emplace_back(clean(run.toolchain), run.verdict);
  for (const Boundary &boundary : investigation.boundaries)
    shown.boundaries.push_back(clean(describe(boundary)));
  for (const Workaround &workaround : investigation.workarounds)
    shown.workarounds.push_back(
        clean(workaround.change + " (verified on " + workaround.verifiedOn + ")"));
  if (Path bundle = Path(investigation.folder) / bundleFile;
      investigation.bundled && isFile(bundle)) {
    shown.bundle = bundle;
    shown.bundleLink = clean(bundle.lexically_relative(settings.outputFolder).string());
  }
  return shown;
}

} // namespace

std::string ShownCell::place() const {
  return name + ", " + (arch.empty() ? "" : arch + ", ") + toolchain;
}

ReportView::ReportView(const Settings &settings, const Night &night, const History &history)
    : nights(history.nights) {
  Cleaner clean(evidenceOfNames(night, history));
  llvm::StringMap<std::string> ops;
  for (const kernels::Kernel &kernel : kernels::catalog())
    ops[kernel.name()] = kernel.op->name;
  for (const auto &[cell, status, failure, goodRelease] : night.findings) {
    bool isKernel = cell.kind == CellKind::Compile || cell.kind == CellKind::Launch;
    std::string name = isKernel ? cell.id.name : clean(cell.id.name);
    cells.push_back({name, clean(cell.id.arch), clean(cell.label),
                     isKernel && ops.contains(name) ? ops[name] : name, cell.kind, status, failure,
                     clean(cell.reason)});
  }
  std::map<FailureId, std::vector<const ShownCell *>> members;
  for (const ShownCell &cell : cells)
    if (cell.failure)
      members[cell.failure].push_back(&cell);
  for (auto &[id, own] : members) {
    ShownFailure &shown =
        failures.emplace_back(showFailure(settings, history.failures.at(id), clean));
    std::ranges::stable_sort(own, std::greater(), &ShownCell::status);
    shown.id = id;
    shown.status = own.front()->status;
    shown.cells = std::move(own);
  }
  // A fix is a change, and a known failure is none.
  std::ranges::stable_sort(failures, std::greater(), [](const ShownFailure &failure) {
    return std::tuple(failure.status != Status::Known, failure.status, failure.cells.size());
  });
  for (const MissingInput &input : night.missing)
    missing.push_back({clean(input.what), clean(input.why)});
}

std::string ReportView::headline() const {
  size_t fresh = llvm::count_if(failures, [](auto &one) { return one.status == Status::New; });
  if (fresh)
    return counted(fresh, "new failure");
  if (!missing.empty())
    return "No new failure, but not everything ran";
  if (uint64_t fixed = tonight().count(Status::Fixed))
    return counted(fixed, "cell") + " fixed";
  return nights.rbegin()->first == 1 ? "Baseline recorded" : "No new failure";
}

std::string escaped(StringRef text) {
  static const LazyRE2 notInXml = {R"([\x{FFFE}\x{FFFF}])"};
  std::string html;
  llvm::raw_string_ostream out(html);
  llvm::printHTMLEscaped(*jsonText(text).getAsString(), out);
  RE2::GlobalReplace(&html, *notInXml, "\uFFFD");
  return html;
}

std::string dateOf(const NightRecord &night) {
  return llvm::formatv("{0:%F}", llvm::sys::toUtcTime(night.time));
}

} // namespace gpurepro::nightly
