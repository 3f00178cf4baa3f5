#include "reproducer/explain/known_issues.h"

namespace gpurepro {
namespace {

constexpr const char *imageWrapper = R"(#!/bin/sh
# Runs fatbinary with each --image=profile= argument rewritten to --image3=.
# Link the real program beside this file as fatbinary.real, and put this folder first on PATH.
for argument do
  shift
  case $argument in
    --image=profile=sm_*) argument="--image3=kind=elf,sm=${argument#--image=profile=sm_}" ;;
    --image=profile=compute_*) argument="--image3=kind=ptx,sm=${argument#--image=profile=compute_}" ;;
  esac
  set -- "$@" "$argument"
done
exec "$0.real" "$@"
)";

constexpr const char *xlaFix = "Known, not measured here: XLA changed to --image3 in commit "
                               "475320424a66cf7e46bcada0236c8727a51d2ca7 (2025-08-21, "
                               "https://github.com/openxla/xla/commit/475320424a66). It is not "
                               "a clean backport: TensorFlow's blob pass changes with it.";

constexpr const char *rewritesImage = "rewrites --image= to --image3=";

const KnownIssue knownIssues[] = {
    {"Unknown option '-image'", Role::KernelGenerator, xlaFix, Role::Fatbinary, imageWrapper,
     rewritesImage},
    {"Unknown option '-image'", Role::OwnGenerator, xlaFix, Role::Fatbinary, imageWrapper,
     rewritesImage},
    {"Unknown option '-image'", Role::Clang,
     "Known, not measured here: clang's driver changed to --image3 in "
     "https://github.com/llvm/llvm-project/pull/151760 (2025-08-01)."},
};

} // namespace

const KnownIssue *findKnownIssue(const Case &subject) {
  for (const KnownIssue &issue : knownIssues)
    if (subject.job && subject.job->commands[0].role == issue.driver &&
        StringRef(subject.signature.message).contains(issue.message))
      return &issue;
  return nullptr;
}

std::string wrapperPath(const KnownIssue &issue) { return "workaround/" + spell(*issue.wrapped); }

} // namespace gpurepro
