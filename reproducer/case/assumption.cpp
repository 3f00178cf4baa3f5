#include "reproducer/case/assumption.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

struct Wording {
  /// Stored cases hold this text, so it must not change. `{}` stands for the detail.
  StringRef full;
  /// Null where the detail is no secret.
  const char *shareable = nullptr;
};

// clang-format off
/// In the order of `Assumption::Kind`.
constexpr Wording wordings[] = {
    {"These flags were dropped, as unsafe, unknown or tied to another machine: {}",
     "Some flags were dropped, as unsafe, unknown or tied to another machine."},
    {"These include folders are outside the source and build folders, and were left out (each --source-dir adds one): {}",
     "Some include folders were not at hand, and were left out."},
    {"The response file {} was not found, so its flags are left out.",
     "A response file was not found, so its flags are left out."},
    {"The build's host compiler was not used, and one from /usr/bin stands in for it: {}",
     "Another host compiler stands in for the build's."},
    {"These variables were set in the build, and a replay does not apply them: {}"},
    {"The arguments that Bazel left out are restored from the target's name: {}",
     "The arguments that Bazel left out are restored from the target's name."},
    {"The replay's message differs from the log's in a path, count or version: {}",
     "The replay's message differs from the log's in a path, count or version."},
    {"The log names no toolchain version; {} is inferred, as a release that gives the same failure."},
    {"{} stands in for the log's {}."},
};
// clang-format on

} // namespace

Assumption::Assumption(Kind kind, StringRef detail, StringRef second) : kind(kind) {
  auto [before, rest] = wordings[static_cast<size_t>(kind)].full.split("{}");
  auto [between, after] = rest.split("{}");
  sentence = before.str() + detail.str() + between.str() + second.str() + after.str();
}

Assumption Assumption::parse(StringRef text) {
  Assumption assumption(text.str());
  for (auto [index, wording] : llvm::enumerate(wordings)) {
    auto [before, after] = wording.full.split("{}");
    if (before.empty() ? text.contains(after.split("{}").first) : text.starts_with(before)) {
      assumption.kind = static_cast<Kind>(index);
      break;
    }
  }
  return assumption;
}

Assumption Assumption::shareable() const {
  const char *plain =
      kind == Kind::General ? nullptr : wordings[static_cast<size_t>(kind)].shareable;
  return plain ? Assumption(plain) : *this;
}

bool Assumption::isAboutToolchain() const {
  return kind == Kind::OtherMessage || kind == Kind::InferredToolchain ||
         kind == Kind::StandInToolchain;
}

Strings textsOf(const Assumptions &assumptions) {
  Strings texts;
  for (const Assumption &assumption : assumptions)
    texts.push_back(assumption.text());
  return texts;
}

} // namespace gpurepro
