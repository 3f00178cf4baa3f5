#include "reproducer/log/reports.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

constexpr size_t mostWaiting = 64;
/// A template's instantiation notes and a stack dump run to hundreds of lines.
constexpr size_t widestGap = 400;
constexpr size_t nearby = 60;
constexpr size_t longestReport = 5000;

/// The stem of the source behind `file`, also for nvcc's `tmpxft_0001_0000-6_stem.ptx`. Empty for
/// a header or a temporary file, which may be any job's.
StringRef sourceStem(StringRef file) {
  StringRef stem = isSourceFile(file) ? stemOf(file) : "";
  if (stem.starts_with("tmpxft_"))
    return stem.split('-').second.split('_').second;
  return file.ends_with(".ptx") ? "" : stem;
}

bool fromAnotherRun(const CompilerReport &report, const Clue &clue) {
  StringRef ours = sourceStem(report.file);
  StringRef theirs = sourceStem(clue.file);
  return report.ended || report.interrupted ||
         (!ours.empty() && !theirs.empty() && ours != theirs) || report.root.tool != clue.tool ||
         ((report.root.traits ^ clue.traits) & (AnyProgram | HostFault));
}

bool continues(const CompilerReport &report, size_t index, const Clue &clue) {
  size_t gap = index + 1 - report.span.end;
  if (gap > widestGap || index - report.span.begin > longestReport)
    return false;
  bool runtime = report.root.kind == FailureKind::Runtime;
  if (runtime || clue.kind == FailureKind::Runtime)
    return runtime == (clue.kind == FailureKind::Runtime)
               ? gap < nearby
               : runtime && gap < 3 && clue.weight == Weight::Death;
  // A library first says that compilation failed, and then prints the cause.
  if (report.root.weight <= Weight::Echo)
    return gap < nearby && !report.interrupted && !(report.ended && clue.weight == Weight::Cause);
  switch (clue.weight) {
  case Weight::Cause:
    return report.root.weight == Weight::Summary ? !report.ended && gap < nearby
                                                 : !fromAnotherRun(report, clue);
  case Weight::Death:
    return !report.ended && !report.interrupted;
  case Weight::Summary:
    return !report.ended;
  default:
    return clue.kind == FailureKind::Error || (!report.ended && !report.interrupted);
  }
}

/// Scores how well `report` matches `job`. A negative score rules the match out.
int fit(const CompilerReport &report, const BuildJob &job) {
  if ((report.job && !report.outerJob) || report.root.weight < Weight::Echo)
    return -1;
  StringRef stem = sourceStem(report.file);
  StringRef source = job.command ? job.command->source : job.source;
  if (!stem.empty() && (stem == stemOf(source) || stemOf(job.target).ends_with(stem)))
    return 100;
  // CMake names an object after its source.
  StringRef named = source.empty() ? baseName(job.target).rsplit('.').first : source;
  if (!stem.empty() && isSourceFile(named) &&
      (job.vendor() != vendorOfFile(report.file) || !job.vendor() ||
       job.index > report.span.end + 8))
    return -1;
  if (job.index > report.span.end + widestGap)
    return -1;
  bool killed = job.status.ending == Ending::Signalled || signalOfExitCode(job.status.code);
  int score = 20;
  score += job.vendor().has_value() == report.provesGpu ? 8 : 0;
  score += killed == (report.root.kind != FailureKind::Error) ? 4 : 0;
  score -= report.root.weight == Weight::Echo ? 10 : 0;
  score -= job.index > report.span.end + nearby ? 6 : 0;
  score -= !stem.empty() && isSourceFile(named) ? 9 : 0;
  // Any script can print `error:` and carry on, so such a report must be close to the job.
  if ((report.root.traits & AnyProgram) && report.root.weight == Weight::Cause)
    return job.index > report.span.end + nearby ? -1 : score - 5;
  return score;
}

} // namespace

CompilerReport *PendingReports::reportFor(size_t index, const Clue &clue,
                                          const BuildJob *enclosing) {
  if (waiting.empty())
    return nullptr;
  CompilerReport &last = waiting.back();
  if (enclosing && last.span.begin < enclosing->index)
    return nullptr;
  if (last.job && !last.outerJob)
    return last.job->output.contains(index) ? &last : nullptr;
  if (last.job && !last.job->output.contains(index))
    return nullptr;
  // Another job's errors may be interleaved with this source's errors.
  StringRef stem = sourceStem(clue.source.empty() ? clue.file : clue.source);
  if (!stem.empty() && stem != sourceStem(last.file))
    for (CompilerReport &report : llvm::reverse(waiting))
      if (!report.ended && !report.job && sourceStem(report.file) == stem &&
          index < report.span.end + nearby)
        return &report;
  return continues(last, index, clue) ? &last : nullptr;
}

void PendingReports::add(size_t index, const Clue &clue, const BuildJob *enclosing,
                         StringRef folder) {
  CompilerReport *report = reportFor(index, clue, enclosing);
  if (!report) {
    report = &waiting.emplace_back(
        CompilerReport{.span = {index, index}, .floor = lastEnd, .folder = folder.str()});
    if (enclosing) {
      report->job = *enclosing;
      report->outerJob = !enclosing->vendor() || !enclosing->compiler.empty();
    }
  }
  if (report == &waiting.back())
    report->span.end = index + 1;
  lastEnd = index + 1;
  if (clue.weight > report->root.weight) {
    report->root = clue;
    report->file = clue.file;
    report->ended = false;
  }
  if (!clue.source.empty())
    report->file = clue.source;
  report->provesGpu |= clue.vendor || vendorOfFile(clue.file);
  report->ended |= (clue.traits & EndsRun) != 0;
  report->interrupted = false;
}

void PendingReports::interrupt() {
  if (!waiting.empty())
    waiting.back().interrupted = true;
}

bool PendingReports::claim(const BuildJob &job) {
  auto best =
      std::ranges::max_element(waiting, {}, [&](const CompilerReport &it) { return fit(it, job); });
  if (best == waiting.end() || fit(*best, job) < 0)
    return false;
  best->job = job;
  best->outerJob = false;
  return true;
}

void PendingReports::addUnknown(BuildJob job, Span span) {
  waiting.push_back({.span = span,
                     .floor = span.begin,
                     .folder = job.folder,
                     .ended = true,
                     .job = std::move(job)});
  lastEnd = std::max(lastEnd, span.end);
}

std::optional<CompilerReport> PendingReports::takeStale(size_t index) {
  if (waiting.empty() || (waiting.size() <= mostWaiting && waiting.front().span.begin >= index))
    return std::nullopt;
  CompilerReport report = std::move(waiting.front());
  waiting.pop_front();
  return report;
}

} // namespace gpurepro
