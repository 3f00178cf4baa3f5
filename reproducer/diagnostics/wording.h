// What a compiler's words say beyond the failure's Signature. No other folder matches such text.
#pragma once

#include "backends/drivers/workspace.h"
#include "reproducer/diagnostics/signature.h"

namespace gpurepro {

Refusal refusalIn(StringRef output);

bool reportsFullDisk(StringRef output);

/// The symbol that a linker says is undefined or defined twice, demangled. Empty for another
/// message.
std::string linkedSymbol(StringRef message);

/// The header that a preprocessor could not find, as the source spells it. Empty if none.
std::string missingHeader(StringRef output);

/// True for a message that says that an option, a name or a feature does not exist.
bool reportsAbsence(StringRef message);

/// The warning in a good release's `output` that announces the failure: it shares a name with the
/// diagnostic, or speaks of the architectures that the diagnostic refuses. Empty if there is none.
std::string findDeprecation(const Signature &signature, StringRef output);

/// The architecture that the message names, or that the output says it was compiling for.
std::string architectureBlamed(StringRef message, StringRef output);

/// The passes that LLVM lists under `-opt-bisect-limit`, in order.
Strings passesRun(StringRef output);

/// From a load error: the GPUs that it names, and the targets that it says the program has.
Strings gpusNamed(StringRef output);
Strings targetsNamed(StringRef output);

/// ptxas's errors, by the line that each points at.
std::map<size_t, Strings> ptxErrorsByLine(StringRef output);

/// The line of inline assembly that an assembler's error quotes. Empty if none.
std::string quotedAssembly(StringRef output);

/// The kinds of message from which an input can be made.
enum class Complaint {
  NewerPtx,            ///< The version.
  MissingInstruction,  ///< The instruction, and the oldest `sm_` number that has it.
  SharedData,          ///< The kernel, and its bytes.
  ConstantData,        ///< The bytes.
  ParameterSpace,      ///< The bytes, and the kernel.
  LocalMemory,         ///< The bytes, and the kernel.
  StackFrame,          ///< The bytes, and the kernel.
  UndefinedPtxSymbol,  ///< The symbol.
  UndefinedHipSymbol,  ///< The symbol.
  UnselectedIntrinsic, ///< The intrinsic.
  MissingBuiltin,      ///< Its name.
  AssemblyConstraint,  ///< Its letters.
  UnknownOption,       ///< The option.
  RefusedArchitecture, ///< `compute` or `sm`, and the number.
  RefusedHostCompiler, ///< `clang` or `GNU`, and the newest GCC that is accepted.
};

struct ComplaintFound {
  Complaint kind;
  /// What the message names, as listed at each kind. Either may be empty.
  std::string first, second;
};

std::vector<ComplaintFound> complaintsIn(StringRef message);

/// True when ptxas wants a newer `.version` for an instruction, and not a newer target.
bool wantsNewerIsa(StringRef message);

} // namespace gpurepro
