#include "reproducer/nightly/measure.h"

#include "backends/support/json.h"
#include "backends/support/memo.h"
#include "backends/support/parallel.h"
#include "backends/support/progress.h"
#include "backends/toolchain/fingerprint.h"
#include "kernels/catalog/sources.h"
#include "kernels/drivers/kernel_compiler.h"
#include "kernels/drivers/worker_stage.h"
#include "kernels/launch/launch.h"
#include "reproducer/diagnostics/wording.h"
#include "reproducer/kernel_jobs/catalog_jobs.h"
#include "reproducer/nightly/confirm.h"
#include "reproducer/nightly/toolchains.h"
#include "reproducer/replay/series.h"
#include "reproducer/steps/report/share.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace gpurepro::nightly {
namespace {

using kernels::Kernel;

std::string shortDigest(StringRef text) { return digest(text).substr(0, 16); }

/// A digest of gpurepro itself. It contains the catalog and runs some stages, so a new build
/// invalidates earlier results.
std::string ownContent() {
  std::string digests;
  for (const Path &program : {ownProgram(), helperProgram("gpurepro-worker")})
    digests += remembered("content " + fileStamp(program),
                          [&] { return digest(readFileIfAny(program).value_or("")); });
  return digests;
}

/// Names the first program in `needs` that the toolchain lacks, or returns "".
std::string lacking(const Toolchain &toolchain, const Roles &needs) {
  for (Role role : needs)
    if (!toolchain.has(role))
      return "the toolchain has no " + spell(role);
  return "";
}

struct KernelRow {
  Kernel kernel;
  bool callsLibrary = false;
};

/// The kernels of one architecture on one toolchain.
struct Column {
  const TrackedToolchain &tracked;
  Architecture arch;
  CellKind kind = CellKind::Compile;

  Job jobFor(const std::vector<Kernel> &group) const {
    return kind == CellKind::Launch
               ? launchJob(kernels::mlirSource(group), arch.vendor, 0)
               : catalogJob(group, {arch.name}, tracked.toolchain.releases[0].family);
  }
};

class Measurer {
public:
  Measurer(Session &session, const Config &config, const Rows &rows, const History &history,
           Shard shard)
      : session(session), config(config), rows(rows), history(history) {
    size_t row = 0;
    for (const Kernel &kernel : rows.kernels)
      if (shard.takes(row++))
        kernelRows.push_back({kernel, kernels::callsDeviceLibrary(kernels::mlirSource({kernel}))});
    for (const auto &[name, subject] : rows.cases)
      if (shard.takes(row++))
        caseNames.push_back(name);
    for (const auto &[id, record] : history.cells)
      if (record.reusable && session.settings.useCache)
        reusable[record.key] = &record;
  }

  Expected<Results> run() {
    Results all = {.missing = rows.missing};
    std::vector<Architecture> archs;
    for (const std::string &name : config.archs)
      archs.push_back(TRY(Architecture::parse(name)));
    std::vector<TrackedToolchain> toolchains =
        TRY(resolveToolchains(session, config, allNeeds(archs), all.missing));
    std::optional<Architecture> gpu;
    TRY(recordAsMissing(findGpuArch(archs, gpu), "GPU " + config.gpu, all.missing));
    for (const TrackedToolchain &tracked : toolchains) {
      for (const Architecture &arch : archs)
        planColumn({tracked, arch});
      // A launch needs machine code, which LLVM alone cannot make for NVIDIA.
      if (gpu && lacking(tracked.toolchain, kernelNeeds(gpu->vendor, "")).empty())
        planColumn({tracked, *gpu, CellKind::Launch});
      for (const std::string &name : caseNames)
        tasks.push_back(
            {tracked.label, [&](Results &into) { return runCase(tracked, name, into); }});
    }
    TRY(forEachIndex(tasks.size(), session.settings.jobs, [&](size_t index) {
      Task &task = tasks[index];
      return recordAsMissing(task.run(task.results), task.toolchain, task.results.missing);
    }));
    for (Task &task : tasks)
      all.append(std::move(task.results));
    return all;
  }

private:
  struct Task {
    std::string toolchain;
    std::function<Error(Results &)> run;
    Results results;
  };

  Roles allNeeds(const std::vector<Architecture> &archs) const {
    Roles needs;
    if (!rows.kernels.empty()) {
      needs = {Role::Opt, Role::Llc};
      std::string mlir = kernels::mlirSource(rows.kernels);
      for (const Architecture &arch : archs)
        needs.merge(kernelNeeds(arch.vendor, mlir));
    }
    for (const auto &[name, subject] : rows.cases)
      needs.merge(needsOf(*subject.job));
    return needs;
  }

  /// Having no GPU is an error only if the configuration names one.
  Error findGpuArch(const std::vector<Architecture> &archs, std::optional<Architecture> &found) {
    if (!session.settings.device || (config.gpu == anyGpu && rows.kernels.empty()))
      return Error::success();
    Expected<Gpu> gpu = findGpu(TRY(DeviceChoice::parse(*session.settings.device)),
                                archs.empty() ? Vendor::Cuda : archs.front().vendor);
    if (gpu) {
      found = TRY(Architecture::parse(gpu->arch));
      return Error::success();
    }
    Problem problem = toProblem(gpu.takeError());
    return config.gpu == anyGpu && problem.kind == ProblemKind::Unavailable ? Error::success()
                                                                            : raise(problem);
  }

  void planColumn(const Column &column) {
    if (!kernelRows.empty() &&
        llvm::all_of(column.tracked.toolchain.releases,
                     [&](Release release) { return compilesFor(release.family, column.arch); }))
      tasks.push_back({column.tracked.label,
                       [this, column](Results &into) { return runColumn(column, into); }});
  }

  /// A cell with only its toolchain's fields filled in.
  Cell blankCell(const TrackedToolchain &tracked, const Toolchain &toolchain, Roles used) const {
    used.insert(optionalKernelTools.begin(), optionalKernelTools.end());
    std::string release = toolchain.releaseId().name();
    const Settings &settings = session.settings;
    return {.id = {.toolchain = tracked.name},
            .label = ToolchainId(tracked.name).isRelease() ? toolchain.name : tracked.label,
            .release = release,
            .location = toolchain.name,
            .content = shortDigest(own + release + fingerprint(toolchain, used) +
                                   printJson(toJson(settings.timeout)) +
                                   printJson(toJson(settings.memoryMebibytes)))};
  }

  /// True when the cell needs no run: it is unchanged, or the toolchain lacks a program for it.
  bool answerWithoutRunning(Cell &cell, const Toolchain &toolchain, const Roles &needs) const {
    if (const CellRecord *record = reusable.lookup(cell.key)) {
      cell.result = record->result;
      cell.reason = record->reason;
      if (record->seen)
        cell.evidence = history.failures.at(record->seen).evidence;
      return cell.reusable = cell.reused = true;
    }
    cell.reason = lacking(toolchain, needs);
    return cell.reusable = !cell.reason.empty();
  }

  Expectation expectationOf(const Cell &cell) const {
    auto found = history.cells.find(cell.id);
    if (found == history.cells.end())
      return {};
    const CellRecord &record = found->second;
    Expectation expected = {.wasFlaky = record.result == Result::Flaky,
                            .sameKey = record.key == cell.key};
    if (record.failure)
      expected.failing = history.failures.at(record.failure).evidence.signature();
    return expected;
  }

  /// Runs each kernel once. If the first kernel shows that the architecture is unknown, the rest
  /// share its outcome without running.
  Expected<std::vector<Outcome>> firstRuns(const Column &column, const std::vector<Kernel> &stale) {
    const Toolchain &toolchain = column.tracked.toolchain;
    Outcome probe = TRY(replay(session, column.jobFor({stale.front()}), toolchain));
    if (stale.size() == 1 || refusesArchitecture(probe))
      return std::vector(stale.size(), probe);
    auto jobFor = [&](const std::vector<Kernel> &group) { return column.jobFor(group); };
    std::vector<Outcome> outcomes =
        TRY(replayKernels(session, {stale.begin() + 1, stale.end()}, jobFor, toolchain));
    outcomes.insert(outcomes.begin(), probe);
    return outcomes;
  }

  Error runColumn(const Column &column, Results &into) {
    const Toolchain &toolchain = column.tracked.toolchain;
    Roles plain = needsOf(column.jobFor({})), withLibrary = plain;
    withLibrary.insert(libraryRole(column.arch.vendor));
    Cell blank = blankCell(column.tracked, toolchain, withLibrary);
    blank.kind = column.kind;
    blank.id.arch = (column.kind == CellKind::Launch ? launchPrefix : "") + column.arch.name;
    std::vector<Cell> cells(kernelRows.size(), blank);
    std::vector<Kernel> stale;
    std::vector<Cell *> staleCells;
    for (auto [cell, row] : llvm::zip(cells, kernelRows)) {
      cell.id.name = row.kernel.name();
      cell.key = shortDigest(cell.content + cell.id.arch + cell.id.name);
      if (answerWithoutRunning(cell, toolchain, row.callsLibrary ? withLibrary : plain))
        continue;
      stale.push_back(row.kernel);
      staleCells.push_back(&cell);
    }
    if (!stale.empty()) {
      progress::note(blank.label + ", " + blank.id.arch + ": " + counted(stale.size(), "kernel"));
      std::vector<Outcome> outcomes = TRY(firstRuns(column, stale));
      TRY(forEachIndex(stale.size(), session.settings.jobs, [&](size_t index) -> Error {
        Cell &cell = *staleCells[index];
        TRY(confirmResult(cell, outcomes[index], expectationOf(cell), [&] {
          return replay(session, column.jobFor({stale[index]}), toolchain, {Freshness::Fresh});
        }));
        cell.reusable &= column.kind != CellKind::Launch;
        return Error::success();
      }));
    }
    into.cells = std::move(cells);
    return Error::success();
  }

  /// The tracked toolchain's name, paired with any other toolchain that the case needs. Returns ""
  /// if the case does not use this toolchain.
  std::string nameForCase(const TrackedToolchain &tracked, const Case &subject,
                          const Roles &needs) {
    const Toolchain &toolchain = tracked.toolchain;
    for (const Release &release : toolchain.releases)
      if (completeName(session, release.name(), needs, {}).empty())
        return "";
    ToolchainId own(toolchain.name);
    if (own.isPair())
      return toolchain.name;
    ToolchainId id(
        completeName(session, toolchain.releases[0].name(), needs, subject.failure.toolchains));
    // A ROCm is named alone when its LLVM has this release, but the tracked LLVM is under test.
    id.parts.resize(id.family() == toolchain.releases[0].family ? id.parts.size() : 2);
    id.parts[id.family() == toolchain.releases[0].family ? 0 : 1] = own.parts[0];
    return id.name();
  }

  Error runCase(const TrackedToolchain &tracked, const std::string &name, Results &into) {
    const Case &subject = rows.cases.at(name);
    const Job &job = *subject.job;
    Roles needs = needsOf(job);
    std::string paired = nameForCase(tracked, subject, needs), why;
    // A saved case may be untrusted, so its code runs only on an explicitly named GPU.
    if (paired.empty() || (runsCode(job) && (config.gpu == anyGpu || config.gpu == noGpu)))
      return Error::success();
    Toolchain toolchain =
        TRY(obtainIfAvailable(session, paired, needs, why)).value_or(tracked.toolchain);
    Cell cell = blankCell(tracked, toolchain, needs);
    cell.kind = CellKind::Case;
    cell.id = {name, llvm::join(subject.failure.archs, ","), tracked.name};
    Limits limits = limitsFor(session, subject);
    cell.privateNames = privateNamesOf(subject);
    // The outcome cache answers at once unless a header has changed, and says which were read.
    Outcome first;
    if (lacking(toolchain, needs).empty())
      first = TRY(replay(session, job, toolchain, {Freshness::Cached, limits}));
    cell.key = shortDigest(cell.content + name + digestOf(job) + digestHeaders(first.headers) +
                           missingHeader(first.output) + printJson(toJson(subject.signature)));
    if (!answerWithoutRunning(cell, toolchain, needs)) {
      progress::note(cell.label + ": " + name);
      Expectation expected = expectationOf(cell);
      expected.saved = subject.signature;
      expected.quotesSource = true;
      TRY(confirmResult(cell, first, expected, [&] {
        return replay(session, job, toolchain, {Freshness::Fresh, limits});
      }));
      cell.reusable &= !runsCode(job);
    }
    into.cells = {cell};
    return Error::success();
  }

  Session &session;
  const Config &config;
  const Rows &rows;
  const History &history;
  const std::string own = ownContent();
  std::vector<KernelRow> kernelRows;
  Strings caseNames;
  llvm::StringMap<const CellRecord *> reusable;
  std::vector<Task> tasks;
};

} // namespace

Expected<Results> measure(Session &session, const Config &config, const Rows &rows,
                          const History &history, Shard shard) {
  return Measurer(session, config, rows, history, shard).run();
}

} // namespace gpurepro::nightly
