#include "backends/drivers/script.h"

#include "backends/drivers/driver.h"
#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

constexpr const char *opening = R"sh(#!/bin/sh
# usage: sh repro.sh [ROOT...]
# Compiles the repro with the toolchain in ROOT (two folders for a paired one), or else the one on
# PATH. Prints what the compiler prints and exits with its status: 124 for a hang, 125 if it is missing.
# With TRACE=1, it also prints each command.
first=${1:+$(cd "$1" && pwd)} && second=${2:+$(cd "$2" && pwd)} || exit 125
paired=$second own_llvm=
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# Prints the file that the first of these patterns names under a root.
part() {
  for root in "$second" "$own_llvm" "$first"; do
    for pattern do
      found=
      # shellcheck disable=SC2086 # The pattern is meant to expand.
      for path in "${root:-/nonexistent}"/$pattern; do
        [ -f "$path" ] && found=$path
      done
      [ -n "$found" ] && echo "$found" && return
    done
  done
  [ -z "$first" ] && command -v "${1##*/}" && return
  echo "repro.sh: no ${1##*/} in ${first:-PATH} $second" >&2
  return 1
}
)sh";

/// ROCm's own LLVM is wherever its hipcc looks.
constexpr const char *findRocm = R"sh(if [ -x "$rocm_root/bin/hipcc" ] && [ -z "$second" ]; then
  own_llvm=$(env -i PATH=/usr/bin:/bin HIPCC_VERBOSE=1 HIP_PLATFORM=amd ROCM_PATH="$rocm_root" \
    "$rocm_root/bin/hipcc" --offload-arch=gfx900 --version 2>/dev/null | sed -n 's/^hipcc-cmd: "*\([^ "]*\).*/\1/p')
  own_llvm=$(readlink -f "${own_llvm:-$rocm_root/llvm/bin/clang}") && own_llvm=${own_llvm%/bin/*}
fi
)sh";

std::string shellWords(const std::vector<Word> &words) {
  std::string line;
  for (const Word &word : words) {
    bool isPlain = word.isLiteral || !StringRef(word.text).contains('$');
    std::string text = isPlain ? shellQuote(word.text) : "\"" + word.text + "\"";
    line += word.when ? std::string(" ${") + word.when + ":+" + text + "}" : " " + text;
  }
  return line;
}

/// The line that sets a part's variable.
std::string lookUp(Role role, bool isNeeded) {
  std::string name = variableOf(role);
  const RoleFacts *facts = factsOf(role);
  const char *fallback = driverOf(role).facts.shellDefault;
  if (!facts)
    return name + "=" + fallback + "\n";
  std::string search = "part " + shellJoin({facts->places.begin(), facts->places.end()});
  if (fallback)
    return name + "=$(first=/nonexistent; " + search + " 2>/dev/null) || " + name + "=" + fallback +
           "\n";
  // Only programs are on PATH. Any other part lies under the root of the programs.
  bool isProgram = StringRef(facts->places[0]).starts_with("bin/");
  std::string line = name + "=$(" +
                     (isProgram ? "" : "first=$" + spell(facts->family) + "_root; ") + search +
                     (isNeeded ? ") || exit 125\n" : " 2>/dev/null)\n");
  if (facts->depth > 0)
    line += name + "=${" + name + "%" + llvm::join(Strings(facts->depth, "/*"), "") + "}\n";
  return line;
}

/// Runs one plan, after setting the variables that it uses and that are not in `known` yet.
std::string linesOf(const Plan &plan, const Roles &needs, Roles &known) {
  static const LazyRE2 variable = {R"(\$\{?(\w+))"};
  std::string lines, lookUps;
  for (const Fact &fact : plan.facts)
    lines += assignmentOf(fact);
  lines += "run" + shellWords(plan.environment) + shellWords(plan.argv) + "\n";
  Strings used = allGroups(lines, *variable);
  for (size_t index = 0; index < spellings(Role{}).size(); ++index)
    if (auto role = static_cast<Role>(index); llvm::is_contained(used, variableOf(role)) &&
                                              known.insert(role).second &&
                                              (factsOf(role) || driverOf(role).facts.shellDefault))
      lookUps += lookUp(role, needs.contains(role));
  return lookUps + lines;
}

std::string rootsOf(const Roles &needs) {
  std::string lines;
  if (usesFamily(needs, Family::Cuda))
    lines += "cuda_root=$(part bin/ptxas 2>/dev/null) && cuda_root=${cuda_root%/bin/*} || "
             "cuda_root=$first\n";
  if (usesFamily(needs, Family::Rocm))
    lines += "rocm_root=${first:-$(dirname \"$(dirname \"$(command -v hipcc)\")\")}\n";
  else if (usesFamily(needs, Family::Llvm))
    lines += "rocm_root=${first:-/nonexistent}\n";
  return lines + (StringRef(lines).contains("rocm_root") ? findRocm : "");
}

} // namespace

Expected<std::string> scriptOf(const Job &job, StringRef inputs, StringRef guard) {
  Roles needs = needsOf(job), known;
  std::string script =
      opening + ("\nrun() {\n  [ -z \"$TRACE\" ] || printf '#$ %s\\n' \"$*\" >&2\n  " +
                 guard.str() + "env \"$@\" || exit\n}\n\n");
  script += "inputs=$(dirname \"$0\")/" + inputs.str() +
            "\n[ ! -d \"$inputs\" ] || cp -R \"$inputs/.\" \"$work\" || exit 125\n"
            "cd \"$work\" || exit 125\nexport TMPDIR=\"$work\"\n" +
            rootsOf(needs);
  for (const Command &command : job.commands) {
    const Driver &driver = driverOf(command.role);
    if (driver.facts.helper)
      script += "helper=$work/helper\n\"${CXX:-c++}\" -x c++ -o \"$helper\" - -ldl <<'END' || exit "
                "125\n" +
                TRY(readFile(helperProgram(driver.facts.helper + std::string(".cpp")))) + "END\n";
    Plans plans = driver.plan(command);
    for (const Plan &plan : llvm::drop_end(plans)) {
      Roles knownInBranch = known;
      script += (&plan == &plans.front() ? "if" : "elif") + std::string(" [ -n \"$") + plan.when +
                "\" ]; then\n" + linesOf(plan, needs, knownInBranch);
    }
    Roles knownInBranch = known;
    script += plans.size() > 1 ? "else\n" + linesOf(plans.back(), needs, knownInBranch) + "fi\n"
                               : linesOf(plans.back(), needs, known);
  }
  return script;
}

} // namespace gpurepro
