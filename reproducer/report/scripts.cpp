#include "reproducer/report/scripts.h"

#include "backends/flags/options.h"
#include "backends/invocation.h"
#include "backends/rocm/hip.h"
#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace gpurepro {
namespace {

constexpr const char *reproOpening = R"sh(#!/bin/sh
# usage: sh repro.sh [ROOT...]
# Compiles the repro with the toolchain in ROOT (two folders for a paired one), or else the one on
# PATH. Prints what the compiler prints and exits with its status: 124 for a hang, 125 if it is missing.
first=${1:+$(cd "$1" && pwd)} && second=${2:+$(cd "$2" && pwd)} || exit 125
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# The first of these patterns that names a file under a root, the second root first.
part() {
  for root in "$second" "$first" "$own_llvm"; do
    for pattern do
      # shellcheck disable=SC2086 # The pattern is meant to expand.
      for path in "${root:-/nonexistent}"/$pattern; do
        [ -e "$path" ] && echo "$path" && return
      done
    done
  done
  [ -z "$first" ] && command -v "${1##*/}" && return
  echo "repro.sh: no ${1##*/} in ${first:-PATH} $second" >&2
  return 1
}
own_llvm=
)sh";

constexpr const char *findRocm = R"sh(rocm=${first:-$(dirname "$(dirname "$(command -v hipcc)")")}
export HIP_PLATFORM=amd ROCM_PATH="$rocm"
if [ -x "$rocm/bin/hipcc" ] && [ -z "$second" ]; then
  own_llvm=$(HIPCC_VERBOSE=1 "$rocm/bin/hipcc" --offload-arch=gfx900 --version 2>/dev/null |
    sed -n 's/^hipcc-cmd: "*\([^ "]*\).*/\1/p')
  own_llvm=$(dirname "$(dirname "$(readlink -f "$own_llvm")")")
  [ "$first" = /usr ] && second=$own_llvm && paired=
fi
)sh";

constexpr const char *clangOpening = R"sh(
# Runs clang on the system's C++ library, and the GPU headers and libraries of the roots.
clang() {
  [ -d "${clang%/bin/*}/conda-meta" ] &&
    set -- --no-default-config --sysroot=/ --gcc-toolchain=/usr --target="$(uname -m)-pc-linux-gnu" "$@"
)sh";

constexpr const char *clangForHip =
    R"sh(  version=$(sed -n 's/^#define HIP_VERSION_\(MAJOR\|MINOR\|PATCH\) //p' "$rocm/include/hip/hip_version.h" | paste -sd.)
  "$clang" --version | grep -q 'version \(2[2-9]\|[3-9][0-9]\)' && [ "${version%%.*}" -lt 7 ] &&
    set -- $wavefront_size "$@"
  "$clang" --version | grep -q 'version [2-9][0-9]' && [ ! -e "${device_libraries%/*}/oclc_abi_version_600.bc" ] &&
    set -- -mcode-object-version=5 "$@"
  set -- --rocm-path="$rocm" --hip-version="$version" --rocm-device-lib-path="${device_libraries%/*}" "$@"
)sh";

constexpr const char *clangForCuda =
    R"sh(  set -- --cuda-path="${cuda_headers%/include/*}" -B"${ptxas%/*}" "$@"
)sh";

std::string variableOf(Role role) {
  std::string name = spell(role);
  std::ranges::replace_if(name, [](char letter) { return !llvm::isAlnum(letter); }, '_');
  return name;
}

std::string lookUp(Role role) {
  if (role == Role::OwnGenerator)
    return "own_hlo_to_kernel=${HLO_TO_KERNEL:?set it to your hlo_to_kernel}\n"
           "[ -n \"$first\" ] && export PATH=\"$first/bin:$PATH\" "
           "XLA_FLAGS=\"--xla_gpu_cuda_data_dir=$first\"\n";
  const RoleFacts &facts = *factsOf(role);
  // Folders are not on PATH; they lie under the root of the program that is.
  std::string root = facts.depth == 0               ? ""
                     : facts.family == Family::Rocm ? "first=$rocm; "
                                                    : "first=${first:-${ptxas%/bin/*}}; ";
  return variableOf(role) + "=$(" + root + "part " +
         shellJoin({facts.places.begin(), facts.places.end()}) + ") || exit 125\n";
}

std::string callOf(const Command &command, const Toolchain &bad) {
  std::string args = shellJoin(command.args);
  if (command.role == Role::Clang)
    return "clang " + args + " -fno-crash-diagnostics";
  if (command.role != Role::Hipcc)
    return "run \"$" + variableOf(command.role) + "\" " + args;
  args += " -fno-crash-diagnostics";
  return "if [ -n \"$paired\" ]; then # hipcc cannot be made to run another clang.\n  clang " +
         shellJoin(hipccDefaults(command, bad)) + " " + args + "\nelse\n  run \"$hipcc\" " + args +
         "\nfi";
}

/// The pieces of the message that every run of this bug prints.
Strings stablePieces(const Signature &signature, StringRef output) {
  static const LazyRE2 placeholder = {R"(\b(?:FILE|TEMP|NODE|N)\b|%N|')"};
  constexpr size_t shortest = 3;
  std::string message = comparableMessage(signature.message);
  Strings pieces;
  if (output.contains(message))
    return {message};
  RE2::GlobalReplace(&message, *placeholder, "\n");
  for (StringRef piece : splitLines(message))
    if (piece = piece.trim(); piece.size() >= shortest && output.contains(piece))
      pieces.push_back(piece.str());
  return pieces;
}

std::string matchingTest(const Job &job, const Signature &signature, const Sample &seen) {
  auto prints = [](StringRef text) { return "prints " + shellQuote(text); };
  Strings tests;
  if (!signature.bare)
    llvm::append_range(tests, llvm::map_range(stablePieces(signature, seen.output), prints));
  else if (signature.kind == FailureKind::OutOfMemory)
    tests.emplace_back(
        "printf '%s\\n' \"$output\" | grep -qiE 'out of memory|bad_alloc|allocat|Killed'");
  else if (signature.kind == FailureKind::Crash && !signature.pass.empty())
    tests = {prints("Stack dump"), prints(StringRef(signature.pass).split('<').first)};
  else if (signature.kind == FailureKind::Crash && StringRef(seen.output).contains("Stack dump"))
    tests = {prints("Stack dump"), "! " + prints("error in backend"), "! " + prints("LLVM ERROR")};
  if (tests.empty())
    tests.push_back("[ \"$status\" = " + std::to_string(seen.status.shellCode()) + " ]");
  if (signature.bare && signature.stage == Stage::LlvmOpt && job.commands.back().role != Role::Opt)
    tests.push_back(prints("Optimizer"));
  if (signature.bare && job.commands.back().role == Role::Nvcc && signature.stage &&
      signature.stage < Stage::HostCompile && signature.stage > Stage::Preprocess)
    tests.push_back(
        "printf '%s\\n' \"$output\" | grep '^#[$] ' | tail -n 1 | cut -d' ' -f2 | grep -qF " +
        spell(*signature.stage));
  return llvm::join(tests, " &&\n    ");
}

} // namespace

std::string reproScript(const Job &job, StringRef inputs, const Signature &signature,
                        const Limits &limits, const Toolchain &bad) {
  Roles needs = needsOf(job), programs;
  for (const Command &command : job.commands)
    programs.insert(command.role);
  bool runsClang = programs.contains(Role::Clang) || programs.contains(Role::Hipcc);
  bool hip = needs.contains(Role::HipHeaders) || needs.contains(Role::DeviceLibraries);
  bool cuda = runsClang && (needs.contains(Role::CudaHeaders) || needs.contains(Role::Libdevice));
  std::string script = reproOpening;
  if (bad.version(Family::Rocm) || hip)
    script += std::string("paired=$second\n") + findRocm;
  if (runsClang)
    programs.merge(hip    ? Roles{Role::Clang, Role::DeviceLibraries}
                   : cuda ? Roles{Role::Ptxas, Role::CudaHeaders}
                          : Roles());
  for (Role role : programs)
    script += lookUp(role);
  script += "\nrun() {\n";
  if (signature.kind == FailureKind::OutOfMemory)
    script += "  # shellcheck disable=SC3045\n  ulimit -d " +
              std::to_string(limits.memoryBytes >> 10) + "\n";
  script += signature.kind == FailureKind::Hang
                ? "  timeout " + std::to_string(std::lround(std::ceil(limits.seconds))) +
                      " \"$@\" || exit\n}\n"
                : "  \"$@\" || exit\n}\n";
  if (runsClang && hip)
    script +=
        "wavefront_size=" + shellQuote(llvm::join(wavefrontSizeFlags(job.commands.back()), " ")) +
        "\n";
  if (runsClang)
    script += std::string(clangOpening) +
              (hip    ? clangForHip
               : cuda ? clangForCuda
                      : "") +
              "  run \"$clang\" \"$@\"\n}\n";
  script += "\ninputs=$(dirname \"$0\")/" + inputs.str() +
            "\n[ ! -d \"$inputs\" ] || cp -R \"$inputs/.\" \"$work\" || exit 125\n"
            "cd \"$work\" || exit 125\nexport TMPDIR=\"$work\"\n";
  for (const Command &command : job.commands)
    script += callOf(command, bad) + "\n";
  return script;
}

std::string checkScript(const Job &job, const Signature &signature, const Sample &seen) {
  unsigned runs = signature.kind == FailureKind::Crash ? runsToTrustAPass : 1;
  return R"sh(#!/bin/sh
# usage: sh check.sh [ROOT...]
# For `git bisect run`: exits 0 if the repro compiles, 1 if it fails as reported, and 125 otherwise.
prints() { printf '%s\n' "$output" | grep -v '^#[$] ' | grep -qF -- "$1"; }
# nvcc names the stage that it runs only when it is verbose.
export NVCC_APPEND_FLAGS=--verbose LLVM_DISABLE_SYMBOLIZATION=1 LC_ALL=C.UTF-8
runs=)sh" +
         std::to_string(runs) + R"sh( # A crash may not show in every run.
while [ $((runs -= 1)) -ge 0 ]; do
  output=$(sh "$(dirname "$0")/repro.sh" "$@" 2>&1)
  status=$?
  prints 'is not a recognized processor' && exit 125
  [ "$status" = 0 ] && continue
  printf '%s\n' "$output" | grep -v '^#' >&2
  [ "$status" != 125 ] && )sh" +
         matchingTest(job, signature, seen) + R"sh( && exit 1
  exit 125
done
exit 0
)sh";
}

std::string refusingScript(StringRef why) {
  return "#!/bin/sh\necho " + shellQuote(why) + " >&2\nexit 125\n";
}

} // namespace gpurepro
