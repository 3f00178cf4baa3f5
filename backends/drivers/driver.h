// All that gpurepro knows of one compiler. The steps ask a Driver, and never which compiler it is.
// A compiler is one folder here, which registers its drivers with `RegisterDriver`.
#pragma once

#include "backends/drivers/flag_table.h"
#include "backends/drivers/language.h"
#include "backends/drivers/plan.h"
#include "backends/drivers/workspace.h"

#include <functional>

namespace gpurepro {

/// Flags that may get around a failure, the mildest first.
struct FlagLadder {
  struct Step {
    const char *flags;
    /// How the flags change what gets built.
    const char *caveat = "";
  };

  /// Empty for any stage after the driver's own.
  std::vector<Stage> stages;
  std::vector<Step> steps;
  /// The command's own flags of this kind are dropped first.
  std::optional<FlagKind> replaces;
  /// True when the flags only allow what was refused, so they are not tried on a crash.
  bool forErrorsOnly = false;
};

constexpr const char *lessOptimized = "the device code is less optimized";

/// An environment variable that a driver reads as more flags.
struct FlagVariable {
  const char *name;
  /// Put before each item of the value. When null, the value holds whole flags.
  const char *flag = nullptr;
  char separator = ':';
  bool comesFirst = false;
};

/// What is on public record about a failure. It is cited, and never taken for a measurement.
struct KnownIssue {
  const char *message; ///< A piece of the diagnostic.
  const char *fact;
  /// A script that stands in for `wrapped`, and calls the real one as `<its own name>.real`.
  std::optional<Role> wrapped;
  const char *wrapper = nullptr;
  const char *wrapperDoes = nullptr;
};

struct DriverFacts {
  Role role;
  const FlagTable &(*flags)() = builtInFlags;
  /// Put before the architecture. Null when the program takes none.
  const char *architectureFlag = nullptr;
  /// The languages for which this is the usual compiler.
  std::vector<Language> languages;
  /// True when a log's or a capture's command may start with this program.
  bool isTyped = false;
  /// True when it hands its arguments to a shell.
  bool usesShell = false;
  /// True when a forwarded value is a list, as in `-Xcompiler -a,-b`.
  bool forwardsLists = false;
  /// True when it runs the job's code. Such an outcome is never stored.
  bool runsCode = false;
  /// True for TensorFlow's kernel generator, which looks for each of its tools on PATH.
  bool isGenerator = false;
  /// The stage of an error that points at a line, where its text does not name one.
  std::optional<Stage> frontEnd = Stage::ClangFrontend;
  /// The roles that it uses where the toolchain has them.
  Roles alsoUses;
  /// The program of ours that drives it, where it is a library.
  const char *helper = nullptr;
  /// For a program that the first root never supplies: shell that gives its path.
  const char *shellDefault = nullptr;
  std::vector<FlagLadder> ladders;
  std::vector<FlagVariable> flagVariables;
  /// Variables that change what it does, and that no flag can replace.
  std::vector<const char *> otherVariables;
  std::vector<KnownIssue> knownIssues;
};

/// Text to compile that has no command of its own.
struct Input {
  Language language;
  Vendor vendor;
  std::string text;
};

/// The runs that a driver may ask for while it isolates a stage.
struct Experiments {
  /// Runs a job, and brings back the files that match a glob.
  std::function<Expected<Outcome>(const Job &, const char *glob)> keeping;
  std::function<Expected<bool>(const Job &)> failsAlike;
  Isolation isolation;
};

/// The defaults describe a program that is one stage, and is started with the command's arguments.
class Driver {
public:
  explicit Driver(DriverFacts facts) : facts(std::move(facts)) {}
  virtual ~Driver() = default;

  /// The roles that a toolchain must fill to run `command`, which is one of `job`'s.
  virtual Roles needs(const Command &command, const Job &) const { return {command.role}; }
  /// Nothing for a command that compiles host code, or that does not tell.
  virtual std::optional<Vendor> vendor(const Command &command) const;
  virtual Strings architectureFlags(const Strings &archs) const;
  /// The jobs that would compile `input` under `flags`, the likeliest first.
  virtual std::vector<Job> jobsFor(const Command &flags, const Input &input) const;

  virtual Plans plan(const Command &command) const;
  /// Leaves the result in `workspace.outcome`.
  virtual Error run(Workspace &workspace, const Command &command) const;
  /// Adds to `outcome` what a user would have seen of the program's output, and the stage that ran
  /// last.
  virtual void read(const Command &command, StringRef output, Outcome &outcome) const;
  /// True when gpurepro carries it out itself, so that it has no plan.
  virtual bool isBuiltIn() const { return false; }

  /// The failing stage's input, with the commands that run that stage alone where it can be.
  /// Nothing when the job is one stage already.
  virtual Expected<std::optional<Job>> isolate(const Job &, std::optional<Stage>,
                                               const Experiments &) const {
    return std::nullopt;
  }
  /// `command` stopping after each stage at which it can, the earliest first.
  virtual std::vector<std::pair<Stage, Command>> stops(const Command &) const { return {}; }
  /// `command` with one more option for LLVM's passes.
  virtual Command withLlvmOption(const Command &command, const std::string &option) const {
    return withFlags(command, {option});
  }
  /// Shell that succeeds when `$output`, from a run with TRACE=1, stopped in that stage.
  virtual std::string stageCheck(Stage) const { return ""; }

  const DriverFacts facts;
};

/// A compiler of CUDA or HIP source, which starts stages of its own. The reducer runs those alone.
class SourceDriver : public Driver {
public:
  using Driver::Driver;

  /// The file that `preprocessor` writes, and that `stageJob` reads.
  static constexpr const char *preprocessedFile = "preprocessed.ii";

  /// The flags of GCC or `clang -cc1` that mean the same to this driver.
  virtual Command translate(const Strings &args, Vendor vendor) const;
  /// `command` listing its stages' commands instead of running them, and how to read the list.
  virtual Command listing(const Command &command) const = 0;
  virtual std::vector<Command> readListing(const Outcome &listed) const = 0;
  /// Preprocesses as for the failing stage, and keeps the `#define` and `#include` lines.
  virtual std::optional<Command> preprocessor(const Command &command,
                                              const std::vector<Command> &stages,
                                              std::optional<Stage> failing) const = 0;
  /// The commands from preprocessed text up to the failing stage. Nothing where it cannot run
  /// alone.
  virtual std::optional<Job> stageJob(const std::vector<Command> &stages,
                                      std::optional<Stage> failing) const = 0;
};

/// A role that gpurepro carries out itself. Its arguments may come from a stranger's case, so `run`
/// checks them, and lets none reach a program or name a file outside the workspace.
class BuiltInDriver : public Driver {
public:
  using Needs = Roles (*)(const Command &, const Job &);
  using Run = Error (*)(Workspace &, const Command &);

  BuiltInDriver(DriverFacts facts, Needs findNeeds, Run perform)
      : Driver(std::move(facts)), findNeeds(findNeeds), perform(perform) {}

  Roles needs(const Command &command, const Job &job) const override {
    return findNeeds(command, job);
  }
  Error run(Workspace &workspace, const Command &command) const override {
    return perform(workspace, command);
  }
  bool isBuiltIn() const override { return true; }
  /// The toolchain's programs that it ran, and the files that it made for them.
  Expected<std::optional<Job>> isolate(const Job &job, std::optional<Stage>,
                                       const Experiments &experiments) const override;

private:
  Needs findNeeds;
  Run perform;
};

void addDriver(const Driver &driver);

/// A constant of this type, at namespace scope, makes a driver known.
template <class Kind = Driver>
class RegisterDriver : public Kind {
public:
  explicit RegisterDriver(DriverFacts facts, auto... more) : Kind(std::move(facts), more...) {
    addDriver(*this);
  }
};

const Driver &driverOf(Role role);

/// Null for a driver that does not compile source.
inline const SourceDriver *sourceDriverOf(Role role) {
  return dynamic_cast<const SourceDriver *>(&driverOf(role));
}

/// The usual compiler of a language. Where there are several, it is the one for that stage.
const Driver &driverFor(Language language, std::optional<Stage> stage = {});

/// `command` with the flags that the caller's environment adds to it, such as `NVCC_APPEND_FLAGS`.
Command withEnvironmentFlags(Command command);

/// The ladder over C++'s standards, which every source driver has.
FlagLadder standardsLadder();
/// The ladder over `-O` levels, for a program that is one stage.
FlagLadder levelsLadder();

} // namespace gpurepro
