// How a command runs, as data that names no machine. A replay fills the plan in for one toolchain,
// and `repro.sh` is the same plan printed as shell (script.h), so the two cannot drift apart.
//
// A word may use variables: each part of the toolchain (`${clang}`, `${hip_headers}`),
// `${cuda_root}`,
// `${rocm_root}`, `${paired}`, `${TRACE}`, and the plan's facts. For example:
//
//   fact   lld_folder=$([ "${lld%/*}" = "${clang%/*}" ] || echo "${lld%/*}")
//   words  ${clang}   -B${lld_folder} when lld_folder   -c   k.hip
#pragma once

#include "backends/support/text.h"
#include "backends/toolchain/toolchain.h"

namespace gpurepro {

/// Something that a plan must know of a toolchain. It is written once, as shell that prints it.
struct Fact {
  const char *name;
  const char *shell;
};

struct Word {
  std::string text;
  /// The word is left out when this variable is empty.
  const char *when = nullptr;
  /// True for the user's own words, in which `$` is only a character.
  bool isLiteral = false;
};

struct Plan {
  /// Of a command's plans, the first is taken whose variable is not empty, or that has none.
  const char *when = nullptr;
  std::vector<Fact> facts;
  std::vector<Word> environment;
  std::vector<Word> argv;

  void add(std::initializer_list<const char *> words, const char *when = nullptr);
  void addLiteral(const Strings &words, const char *when = nullptr);
};

using Plans = std::vector<Plan>;

/// `hip_headers` for the role `hip-headers`.
std::string variableOf(Role role);

/// The line of shell that sets a fact's variable.
std::string assignmentOf(const Fact &fact);

struct Invocation {
  Strings environment;
  Strings argv;
};

/// The plan for this toolchain, filled in. `helper` is the value of `${helper}`.
Expected<Invocation> instantiate(const Plans &plans, const Toolchain &toolchain,
                                 const Path &helper);

} // namespace gpurepro
