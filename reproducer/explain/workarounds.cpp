#include "reproducer/explain/workarounds.h"

#include "backends/flags/options.h"
#include "backends/support/parallel.h"
#include "backends/support/progress.h"
#include "reproducer/bisect/bisect.h"
#include "reproducer/explain/culprit.h"
#include "reproducer/explain/known_issues.h"
#include "reproducer/replay/isolate.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <deque>

namespace gpurepro {
namespace {

/// Flags to add for a failure in one stage, mildest first.
struct FlagLadder {
  std::vector<Role> drivers;
  std::vector<Stage> stages;
  std::vector<const char *> steps;
  const char *caveat;
  /// These flags only allow what was refused, so a crash is not worth their compiles.
  bool forErrorsOnly = false;
};

constexpr const char *slower = "the device code is less optimized";

const std::vector<FlagLadder> &flagLadders() {
  using enum Role;
  static const std::vector<FlagLadder> table = {
      {{Nvcc}, {Stage::Ptxas}, {"-Xptxas -O2", "-Xptxas -O1", "-Xptxas -O0", "-G"}, slower},
      {{Nvcc}, {Stage::Cicc}, {"-Xcicc -O1", "-Xcicc -O0", "-G"}, slower},
      {{Nvcc},
       {Stage::Preprocess},
       {"-allow-unsupported-compiler"},
       "NVIDIA does not support the pairing"},
      {{Nvcc},
       {Stage::Cudafe, Stage::Cicc},
       {"--expt-relaxed-constexpr", "--extended-lambda"},
       "",
       /*forErrorsOnly=*/true},
      {{Clang}, {Stage::Ptxas}, {"-Xcuda-ptxas -O1", "-Xcuda-ptxas -O0"}, slower},
      {{Clang, Hipcc},
       {Stage::LlvmOpt, Stage::LlvmCodegen, Stage::Lld},
       {"-Xarch_device -O2", "-Xarch_device -O1", "-Xarch_device -O0"},
       slower},
  };
  return table;
}

struct Trial {
  std::string change;
  Job job;
  Toolchain toolchain;
  std::string caveat;
  std::string flag;
};

/// Trials of which only the first that passes is worth telling.
using Ladder = std::vector<Trial>;

class Search {
public:
  Search(Session &session, const Case &subject, const Toolchain &bad, const Explanation &found)
      : session(session), subject(subject), bad(bad), found(found), job(*subject.job),
        command(job.commands.back()) {}

  Expected<std::vector<Workaround>> run() {
    TRY(swapCulprit());
    TRY(wrapCulprit());
    changeArchitectures();
    if (!isGenerator())
      changeFlags();
    std::vector<std::optional<Workaround>> results(ladders.size());
    TRY(forEachIndex(ladders.size(), session.settings.jobs, [&](size_t index) -> Error {
      results[index] = TRY(climb(ladders[index]));
      return Error::success();
    }));
    std::vector<Workaround> verified;
    for (const std::optional<Workaround> &result : results)
      if (result)
        verified.push_back(*result);
    // A packager seldom chooses the whole toolkit; anyone else does.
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
  bool isGenerator() const {
    return command.role == Role::KernelGenerator || command.role == Role::OwnGenerator;
  }

  Expected<std::optional<Workaround>> climb(const Ladder &ladder) {
    for (const Trial &trial : ladder) {
      progress::status("trying: " + trial.change);
      Sample run = TRY(sample(session, trial.job, trial.toolchain, subject.signature,
                              confirmingRuns(session, subject)));
      if (run.verdict == Verdict::Pass)
        return Workaround{trial.change, trial.toolchain.name, trial.caveat, trial.flag};
    }
    return std::nullopt;
  }

  /// The bisection ran the original input on these.
  std::vector<Workaround> goodReleases() const {
    std::vector<Workaround> releases;
    std::set<Change> directions;
    for (const Boundary &boundary : subject.bisection->boundaries)
      if (directions.insert(boundary.change).second &&
          llvm::none_of(releases, [&](auto &known) { return known.verifiedOn == boundary.good; }))
        releases.push_back({"Build with " + boundary.good, boundary.good});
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
    for (const FlagLadder &row : flagLadders()) {
      if (!llvm::is_contained(row.drivers, command.role) ||
          !llvm::is_contained(row.stages, subject.signature.stage) ||
          (row.forErrorsOnly && subject.signature.kind != FailureKind::Error))
        continue;
      Ladder &ladder = ladders.emplace_back();
      for (std::string step : row.steps)
        ladder.push_back(
            withCommand("Add " + step, withFlags(command, splitCommand(step)),
                        step == "-G" ? "the device code is not optimized, and has debug information"
                                     : row.caveat));
    }
    if (command.role == Role::Ptxas || command.role == Role::Llc || command.role == Role::Opt) {
      Ladder &ladder = ladders.emplace_back();
      for (std::string level : {"-O2", "-O1", "-O0"})
        ladder.push_back(withCommand("Compile with " + level,
                                     withFlags(without(command, {FlagKind::Optimization}), {level}),
                                     slower));
    } else if (subject.signature.stage != Stage::Driver && factsOf(command.role) &&
               !factsOf(command.role)->stage) {
      Ladder &ladder = ladders.emplace_back();
      for (std::string standard : {"-std=c++20", "-std=c++17", "-std=c++14"})
        if (!llvm::is_contained(command.args, standard))
          ladder.push_back(
              withCommand("Compile with " + standard,
                          withFlags(without(command, {FlagKind::Standard}), {standard}),
                          "the whole file is compiled as another C++"));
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
};

} // namespace

Expected<std::vector<Workaround>> findWorkarounds(Session &session, const Case &subject,
                                                  const Toolchain &bad, const Explanation &found) {
  return Search(session, subject, bad, found).run();
}

} // namespace gpurepro
