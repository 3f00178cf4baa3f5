// The files that clang and MLIR leave after a crash. They hold the input but not the diagnostic,
// so the first run that fails supplies it.
#include "backends/support/regex.h"
#include "reproducer/case/storage.h"
#include "reproducer/diagnostics/wording.h"
#include "reproducer/replay/series.h"
#include "reproducer/steps/reconstruct/logged_command.h"
#include "reproducer/steps/reconstruct/reconstruct.h"
#include "reproducer/steps/reconstruct/reproduce.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

/// The script is never run: only its comments and its last word are read.
Expected<Draft> fromClangScript(const Path &path, StringRef script, Failure &failure) {
  static const LazyRE2 release = {R"(clang version (\d+))"};
  static const LazyRE2 driverArgs = {R"(# Driver args: (.*))"};
  static const LazyRE2 target = {R"re("-target-cpu" "((?:sm_|gfx)\w+)")re"};
  std::string arch = firstGroup(script, *target);
  if (arch.empty())
    return badInput(path.string() + " is the script of a crash in host code, not GPU code");
  Strings words = splitCommand(splitLines(script.rtrim()).back());
  Path source = realPath(path).parent_path() / Path(words.empty() ? "" : words.back()).filename();
  if (std::filesystem::is_symlink(source) || !isFile(source) ||
      !llvm::is_contained({Language::Cuda, Language::Hip}, languageOfFile(source.string())))
    return badInput(path.string() + " needs " + source.filename().string() + " beside it",
                    "copy both of the files that clang named");
  failure.vendor = vendorOf(arch);
  failure.driver = failure.tool = Tool::Clang;
  failure.source = source.filename();
  failure.archs = {arch};
  failure.toolchains = {"llvm@" + firstGroup(script, *release)};
  failure.command = splitCommand("clang++ " + firstGroup(script, *driverArgs));
  // The source has every header in it already.
  Command flags =
      withFlags(replaceArchitectures(
                    without(flagsOnly(failure, sourceRoleOf(failure)), {FlagKind::Action}), {arch}),
                {"--cuda-device-only", "-nogpuinc", "-S"});
  return Draft{Origin::Exact, jobOf(flags, "crash" + extensionOf(sourceLanguageOf(failure.vendor)),
                                    TRY(readFile(source)))};
}

Draft fromMlirReproducer(const Path &path, const std::string &text, Failure &failure) {
  failure.vendor = StringRef(text).contains("rocdl") ? Vendor::Rocm : Vendor::Cuda;
  failure.driver = failure.tool = Tool::MlirOpt;
  failure.source = path.filename();
  failure.dumps = {{DumpKind::MlirReproducer, text}};
  Drafts drafts;
  draftDumped(failure, drafts);
  failure.dumps.clear();
  drafts.list[0].origin = Origin::Exact;
  return drafts.list[0];
}

/// A reproducer that does not even parse here shows nothing of its own failure.
bool isItsOwnFailure(const Failure &failure, const Outcome &outcome) {
  if (outcome.passed() || !outcome.unavailable.empty())
    return false;
  return diagnose(outcome).root.kind == FailureKind::Crash ||
         (failure.tool == Tool::MlirOpt && refusalIn(outcome.output) == Refusal::None);
}

Error learnSignature(Session &session, Case &subject, Draft draft) {
  constexpr unsigned tries = 4; // The crash may be flaky.
  Failure &failure = subject.failure;
  sanitizeJob(draft.job, session.isolation, draft.assumptions);
  Roles needs = needsOf(draft.job);
  Strings names;
  Series series = TRY(seriesFor(session, needs, {}));
  for (const ListedToolchain &candidate : llvm::reverse(series.candidates))
    if (candidate.installed)
      names.push_back(candidate.name);
  if (!failure.toolchains.empty() && session.settings.toolchains.empty())
    names.insert(names.begin(), completeName(session, failure.toolchains[0], needs, {}));
  subject.missing = "no toolchain that can run it is installed";
  for (const std::string &name : names) {
    std::optional<Toolchain> toolchain =
        TRY(obtainIfAvailable(session, name, needs, subject.missing));
    for (unsigned run = 0; toolchain && run < tries; ++run) {
      Outcome outcome = TRY(replay(session, draft.job, *toolchain, {Freshness::Fresh}));
      if (isItsOwnFailure(failure, outcome)) {
        subject.signature = failure.signature = diagnose(outcome).root;
        failure.toolchains = {name};
        draft.assumptions.emplace_back(
            "The file holds no diagnostic; the failure is the one that " + name + " gives.");
        return reproduce(session, subject, {{draft}});
      }
      subject.missing =
          "it does not crash on any installed release; " + name + " gives: " +
          (outcome.passed() ? "a pass" : abbreviate(outcome.output + outcome.unavailable, 200));
    }
  }
  return Error::success();
}

} // namespace

Expected<std::optional<Case>> reconstructCrashFile(Session &session, const Path &path) {
  if (path.extension() != ".sh" && path.extension() != ".mlir")
    return std::nullopt;
  std::string text = TRY(readFile(path));
  std::erase(text, '\r');
  Case subject;
  subject.signature =
      subject.failure.signature = {.kind = FailureKind::Crash, .message = "crash", .bare = true};
  if (StringRef(text).split('\n').first.contains("# Crash reproducer for"))
    TRY(learnSignature(session, subject, TRY(fromClangScript(path, text, subject.failure))));
  else if (path.extension() == ".mlir" && StringRef(text).contains("mlir_reproducer"))
    TRY(learnSignature(session, subject, fromMlirReproducer(path, text, subject.failure)));
  else
    return std::nullopt;
  return subject;
}

} // namespace gpurepro
