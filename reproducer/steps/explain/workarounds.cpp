#include "reproducer/steps/explain/workarounds.h"

#include "backends/drivers/hybrid.h"
#include "backends/support/parallel.h"
#include "backends/support/progress.h"
#include "reproducer/steps/isolate/isolate.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <deque>

namespace gpurepro {
namespace {

struct Trial {
  std::string change;
  Job job;
  Toolchain toolchain;
  std::string caveat;
  std::string flag;
};

/// Changes of one kind, the mildest first. Only the first that works is reported.
using Ladder = std::vector<Trial>;

class WorkaroundFinder {
public:
  WorkaroundFinder(Session &session, const Case &subject, const Job &job, const Toolchain &bad,
                   const Explanation &found)
      : session(session), subject(subject), bad(bad), found(found), job(job),
        command(job.commands.back()) {}

  Expected<std::vector<Workaround>> run() {
    TRY(swapCulprit());
    TRY(wrapCulprit());
    changeArchitectures();
    if (!isGenerator())
      changeFlags();
    if (std::optional<Job> reduced =
            isGenerator() ? std::nullopt : TRY(quickerJob(session, subject))) {
      WorkaroundFinder other(session, subject, *reduced, bad, found);
      other.changeFlags();
      for (const Ladder &ladder : other.ladders)
        for (const Trial &trial : ladder)
          reducedTrials[trial.change] = trial.job;
    }
    std::vector<std::optional<Workaround>> results(ladders.size());
    TRY(forEachIndex(ladders.size(), session.settings.jobs, [&](size_t index) -> Error {
      results[index] = TRY(climb(ladders[index]));
      return Error::success();
    }));
    std::vector<Workaround> verified;
    for (const std::optional<Workaround> &result : results)
      if (result)
        verified.push_back(*result);
    // Another release is listed first, except for TensorFlow, whose toolkit is usually pinned.
    llvm::append_range(verified, goodReleases());
    if (!isGenerator())
      std::rotate(verified.begin(), verified.end() - goodReleases().size(), verified.end());
    for (Workaround &workaround : verified)
      if (subject.origin != Origin::Exact)
        workaround.caveat +=
            (workaround.caveat.empty() ? "" : "; ") +
            std::string(isGenerator() ? "verified on the replayed stage"
                                      : "verified on the " + spell(*subject.origin) + " input") +
            ", not in your build";
    return verified;
  }

private:
  bool isGenerator() const { return driverOf(command.role).facts.isGenerator; }

  Expected<std::optional<Workaround>> climb(const Ladder &ladder) {
    for (const Trial &trial : ladder) {
      progress::status("trying: " + trial.change);
      // A change that does not help the reduced input is not worth a slow compile of the original.
      if (auto reduced = reducedTrials.find(trial.change);
          reduced != reducedTrials.end() &&
          isBad(TRY(sample(session, reduced->second, bad, subject.signature,
                           samplingFor(session, subject, Rigor::Search)))
                    .verdict))
        continue;
      Sample run = TRY(sample(session, trial.job, trial.toolchain, subject.signature,
                              samplingFor(session, subject, Rigor::Confirm)));
      if (run.verdict == Verdict::Pass)
        return Workaround{trial.change, trial.toolchain.name, trial.caveat, trial.flag};
    }
    return std::nullopt;
  }

  /// The bisection ran the original input on these.
  std::vector<Workaround> goodReleases() const {
    std::vector<Workaround> releases;
    for (const Bisection *axis : subject.bisection->axes()) {
      std::set<Change> directions;
      for (const Boundary &boundary : axis->boundaries)
        if (directions.insert(boundary.change).second &&
            llvm::none_of(releases, [&](auto &known) { return known.verifiedOn == boundary.good; }))
          releases.push_back({"Build with " + boundary.good, boundary.good});
    }
    return releases;
  }

  /// The generator looks for each of its tools on PATH, so one of them can be changed alone.
  Error swapCulprit() {
    const Boundary *boundary = nearestBoundary(subject);
    if (!isGenerator() || !boundary || found.culprits.size() != 1 ||
        !factsOf(found.culprits[0])->stage)
      return Error::success();
    Role role = found.culprits[0];
    std::optional<Toolchain> good = installedToolchainOf(session, subject, boundary->good);
    if (!good)
      return Error::success();
    const Hybrid &hybrid = hybrids.emplace_back(TRY(swapPart(bad, role, TRY(good->part(role)))));
    ladders.push_back({{"Put the " + spell(role) + " of " + good->name +
                            " first on the action's PATH "
                            "(bazel build --action_env=PATH=DIR:$PATH)",
                        job, hybrid.toolchain}});
    return Error::success();
  }

  Error wrapCulprit() {
    const KnownIssue *issue = findKnownIssue(subject);
    if (!issue || !issue->wrapped)
      return Error::success();
    Path real = TRY(bad.part(*issue->wrapped));
    const Hybrid &hybrid = hybrids.emplace_back(TRY(swapPart(bad, *issue->wrapped, real)));
    Path wrapper = hybrid.toolchain.parts.at(*issue->wrapped);
    std::error_code why;
    std::filesystem::rename(wrapper, wrapper.string() + ".real", why);
    TRY(writeScript(wrapper, issue->wrapper));
    ladders.push_back({{"Put the generated wrapper " + wrapperPath(*issue) + ", which " +
                            issue->wrapperDoes + ", first on the action's PATH",
                        job, hybrid.toolchain}});
    return Error::success();
  }

  void changeArchitectures() {
    Strings archs = architecturesOf(job), kept, others;
    for (const std::string &arch : found.unaffected)
      (llvm::is_contained(archs, arch) ? kept : others).push_back(arch);
    Ladder ladder;
    if (!kept.empty() && kept.size() < archs.size())
      ladder.push_back(
          {"Build only for " + llvm::join(kept, ", "), keepArchitectures(job, kept), bad,
           "the result lacks code for " +
               llvm::join(llvm::make_filter_range(
                              archs, [&](auto &arch) { return !llvm::is_contained(kept, arch); }),
                          ", ")});
    if (archs.size() > 1 && kept.size() == archs.size())
      ladder.push_back({"Build for one architecture, such as " + archs[0],
                        keepArchitectures(job, {archs[0]}), bad,
                        "the result has code for that one only"});
    for (const std::string &arch : others)
      ladder.push_back({"Build for " + arch + " instead", replaceArchitectures(job, {arch}), bad,
                        "the result is for other GPUs"});
    ladders.push_back(ladder);
  }

  Trial withCommand(std::string change, Command changed, std::string caveat) const {
    Job other = job;
    other.commands.back() = std::move(changed);
    return {std::move(change), other, bad, std::move(caveat)};
  }

  void changeFlags() {
    std::optional<Stage> stage = subject.signature.stage;
    for (const FlagLadder &row : driverOf(command.role).facts.ladders) {
      if ((row.stages.empty() ? stage == Stage::Driver : !llvm::is_contained(row.stages, stage)) ||
          (row.forErrorsOnly && subject.signature.kind != FailureKind::Error))
        continue;
      Ladder &ladder = ladders.emplace_back();
      Command base = row.replaces ? without(command, {*row.replaces}) : command;
      for (const auto &[flags, caveat] : row.steps)
        if (!llvm::is_contained(command.args, flags))
          ladder.push_back(
              withCommand((row.replaces ? "Compile with " : "Add ") + std::string(flags),
                          withFlags(base, splitCommand(flags)), caveat));
    }
    dropFlags();
  }

  /// A flag that the reduction could not drop may be all that the failure needs.
  void dropFlags() {
    constexpr size_t maxDrops = 8;
    const Strings &needed = subject.smallestJob().commands.back().args;
    std::vector<Option> options = parseOptions(command);
    size_t drops = 0;
    for (const auto &[index, option] : llvm::enumerate(options)) {
      if (!llvm::is_contained(
              {FlagKind::Plain, FlagKind::Forward, FlagKind::Unknown, FlagKind::HostCompiler},
              option.kind) ||
          !llvm::is_contained(needed, option.words.back()) || ++drops > maxDrops)
        continue;
      std::vector<Option> rest = options;
      rest.erase(rest.begin() + index);
      ladders.push_back(
          {withCommand("Drop " + shellJoin(option.words), makeCommand(command.role, rest),
                       "what that flag did is lost")});
      ladders.back()[0].flag = shellJoin(option.words);
    }
  }

  Session &session;
  const Case &subject;
  const Toolchain &bad;
  const Explanation &found;
  const Job &job;
  const Command &command;
  std::deque<Hybrid> hybrids;
  std::vector<Ladder> ladders;
  /// By change: the reduced job with that change made.
  std::map<std::string, Job> reducedTrials;
};

} // namespace

const KnownIssue *findKnownIssue(const Case &subject) {
  for (const KnownIssue &issue : driverOf(subject.job->commands[0].role).facts.knownIssues)
    if (StringRef(subject.signature.message).contains(issue.message))
      return &issue;
  return nullptr;
}

std::string wrapperPath(const KnownIssue &issue) { return "workaround/" + spell(*issue.wrapped); }

Expected<std::vector<Workaround>> findWorkarounds(Session &session, const Case &subject,
                                                  const Toolchain &bad, const Explanation &found) {
  return WorkaroundFinder(session, subject, *subject.job, bad, found).run();
}

} // namespace gpurepro
