#include "reproducer/diagnostics/signature.h"

#include "backends/process/process.h"
#include "backends/support/regex.h"

#include "llvm/ADT/ArrayRef.h"

#include <csignal>

namespace gpurepro {
namespace {

struct Rewrite {
  LazyRE2 pattern;
  const char *replacement;
};

// clang-format off
/// The parts of a message that come from the code and folders around the failure.
const Rewrite surroundings[] = {
    {{R"(; did you mean .*)"}, ""},
    {{R"((?:[A-Za-z]:)?(?:[\w.+~@-]*[/\\])+([\w.+-]))"}, "\\1"},
};

const Rewrite rewrites[] = {
    {{"‘|’|`"}, "'"},
    {{R"( \[-W[^\]]*\]$)"}, ""},
    // The tool's own version.
    {{R"((current version is) '[\d.]+')"}, "\\1 N"},
    {{R"((unsupported \w+ version)!.*)"}, "\\1"},
    // File names and temporary names.
    {{R"([\w.+-]+\.(?:o|obj|a|cubin|fatbin|ptx|s|ll|bc|cu|hip|ii)\b(?::\d+)*)"}, "FILE"},
    {{R"(tmpxft_\w+|_INTERNAL_?\w+|_GLOBAL__N_\w+|__nv_static_\w+)"}, "TEMP"},
    // Lines, columns and counts.
    {{R"((\.\w+)(?::\d+)+|(\.\w+)\(\d+\))"}, "\\1\\2"},
    {{R"(\b(line|column) \d+)"}, "\\1 N"},
    {{R"(\b\d+ (errors?|warnings?|bytes)\b)"}, "N \\1"},
    {{R"((exceeds limit \(\d+\)) in (?:function )?)"}, "\\1 in "},
    // Addresses, and the numbering of values in IR and in selection graphs.
    {{R"(\b0x[0-9a-fA-F]{6,}\b|\bt\d+\b)"}, "NODE"},
    {{R"(%[a-z]*\d+\b)"}, "%N"},
    {{R"((Cannot select: NODE: [^=]*= [\w:]+).*)"}, "\\1"},
    {{R"(\s+)"}, " "},
};
// clang-format on

/// Which of nvcc's two copies of the front end meets an error first is a detail of the release.
bool sameStage(Stage left, Stage right, bool hasMessage) {
  auto frontEnd = [](Stage stage) { return stage == Stage::Cudafe || stage == Stage::Cicc; };
  // lld runs LLVM's code generator when it links bitcode.
  auto backEnd = [](Stage stage) { return stage == Stage::Lld || stage == Stage::LlvmCodegen; };
  return left == right ||
         (hasMessage && ((frontEnd(left) && frontEnd(right)) || (backEnd(left) && backEnd(right))));
}

/// Which of the two a wild pointer raises depends on where it happens to point.
bool sameSignal(int left, int right) {
  auto badAccess = [](int signal) { return signal == SIGSEGV || signal == SIGBUS; };
  return left == right || (badAccess(left) && badAccess(right));
}

/// LLVM 19 and later quote "sroa<modify-cfg>" where older ones had no such line or parameters.
StringRef passName(StringRef pass) { return pass.split('<').first; }

/// Inlining moves frames in and out of sight, so one shared frame near the top is enough.
bool shareTopFrame(const Strings &left, const Strings &right) {
  constexpr size_t top = 3;
  return llvm::any_of(llvm::ArrayRef(left).take_front(top), [&](const std::string &frame) {
    return llvm::is_contained(llvm::ArrayRef(right).take_front(top), frame);
  });
}

} // namespace

std::string essentialMessage(StringRef message) {
  std::string text = message.trim().str();
  for (const Rewrite &rewrite : surroundings)
    RE2::GlobalReplace(&text, *rewrite.pattern, rewrite.replacement);
  return text;
}

Signature essentialSignature(Signature signature) {
  signature.message = !signature.bare    ? essentialMessage(signature.message)
                      : signature.signal ? ExitStatus{Ending::Signalled, *signature.signal}.text()
                                         : spell(signature.kind);
  signature.file = signature.function = "";
  signature.line = 0;
  return signature;
}

std::string comparableMessage(StringRef message) {
  std::string text = essentialMessage(message);
  for (const Rewrite &rewrite : rewrites)
    RE2::GlobalReplace(&text, *rewrite.pattern, rewrite.replacement);
  return text;
}

bool sameFailure(const Signature &wanted, const Signature &seen) {
  // Whether a compiler dies after its message or exits does not make it another failure.
  auto kindOf = [](const Signature &one) {
    return one.kind == FailureKind::Crash && !one.bare ? FailureKind::Error : one.kind;
  };
  if (kindOf(wanted) != kindOf(seen) || wanted.bare != seen.bare)
    return false;
  if (wanted.stage && seen.stage && !sameStage(*wanted.stage, *seen.stage, !wanted.bare))
    return false;
  if (!wanted.bare)
    return wanted.message == seen.message ||
           comparableMessage(wanted.message) == comparableMessage(seen.message);
  if (wanted.signal && seen.signal && !sameSignal(*wanted.signal, *seen.signal))
    return false;
  if (!wanted.pass.empty() && !seen.pass.empty())
    return passName(wanted.pass) == passName(seen.pass);
  return wanted.frames.empty() || seen.frames.empty() || shareTopFrame(wanted.frames, seen.frames);
}

Signature completeSignature(Signature known, const Signature &seen) {
  if (seen.stage)
    known.stage = seen.stage;
  if (!known.signal)
    known.signal = seen.signal;
  if (known.pass.empty())
    known.pass = seen.pass;
  // Replays name frames alike, and their hints point into the case's files.
  known.frames = seen.frames;
  known.file = seen.file;
  known.line = seen.line;
  known.function = seen.function;
  return known;
}

} // namespace gpurepro
