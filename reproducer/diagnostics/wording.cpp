#include "reproducer/diagnostics/wording.h"

#include "backends/support/regex.h"

#include "llvm/Demangle/Demangle.h"

namespace gpurepro {
namespace {

template <class Meaning>
struct Wording {
  Meaning meaning;
  LazyRE2 pattern;
};

// clang-format off
const Wording<Refusal> refusals[] = {
    {Refusal::Architecture, {"Unsupported gpu architecture|is not defined for option 'gpu-(?:name|architecture)'|invalid target ID|"
                             "[Uu]nsupported (?:HIP|CUDA) gpu architecture|is not a recognized processor"}},
    {Refusal::Architecture, {"nvrtc: error: invalid value for --gpu-architecture"}},
    {Refusal::Other, {R"(is not defined for option 'std'|Unsupported \.version|unsupported (?:GNU|clang) version|)"
                      "cannot find ROCm device library|No available targets are compatible|unable to get target for|Unknown attribute kind"}},
    // IR in the syntax of another release.
    {Refusal::Other, {R"((?:llc|opt)[\w-]*: .*\.ll:\d+:\d+: error: )"}},
    {Refusal::Other, {R"(not refer to a registered pass|unregistered dialect|custom op '.*' is unknown|)"
                      R"(not found for custom op|no such option|\.mlir:\d+:\d+: error: expected )"}},
};

/// Each pattern has two groups.
const Wording<Complaint> complaints[] = {
    {Complaint::NewerPtx, {R"(Unsupported \.version (\d+\.\d+)())"}},
    {Complaint::MissingInstruction, {R"((?:Instruction|Feature|Modifier) '([\w.:]+)[^']*' (?:requires(?: \.target sm_(\d+))?|not supported))"}},
    {Complaint::SharedData, {R"(function '([\w$]+)' uses too much shared data \((\w+) bytes)"}},
    {Complaint::ConstantData, {R"(too much global constant data \((\w+) bytes())"}},
    {Complaint::ParameterSpace, {R"(parameter space overflowed \((\d+) bytes required.*?(?:function (\w+))?$)"}},
    {Complaint::LocalMemory, {R"(local memory \((\d+)\) exceeds limit \(\d+\)(?: in (?:function )?'?([\w$.]+))?)"}},
    {Complaint::StackFrame, {R"(stack frame size \((\d+)\) exceeds limit \(\d+\)(?: in (?:function )?'?([\w$.]+))?)"}},
    {Complaint::UndefinedPtxSymbol, {R"((?:Undefined reference to|Unresolved extern function) '([\w$]+)'())"}},
    {Complaint::UndefinedHipSymbol, {R"(undefined (?:hidden |protected )?symbol: ([\w:<>(), *&]+)())"}},
    {Complaint::UnselectedIntrinsic, {R"(Cannot select: intrinsic %(llvm\.[\w.]+)())"}},
    // A reserved name belongs to the toolchain. Any other name that is missing is the user's own.
    {Complaint::MissingBuiltin, {R"(['"](__\w+)['"] (?:needs target feature|is undefined)())"}},
    {Complaint::MissingBuiltin, {R"((?:undeclared identifier|unknown builtin) '(__\w+)'())"}},
    {Complaint::AssemblyConstraint, {R"(constraint '([=+&]*\w+)'())"}},
    {Complaint::UnknownOption, {R"([Uu]n(?:known|supported|recognized) (?:option|argument):? '(-?[\w=+-]+)'())"}},
    {Complaint::RefusedArchitecture, {R"(Unsupported gpu architecture '(compute|sm)_(\w+)')"}},
    {Complaint::RefusedHostCompiler, {R"(unsupported (clang|GNU) version(?:! gcc versions later than (\d+))?)"}},
};
// clang-format on

} // namespace

Refusal refusalIn(StringRef output) {
  for (const auto &[refusal, pattern] : refusals)
    if (!output.empty() && occurs(output, *pattern))
      return refusal;
  return Refusal::None;
}

bool reportsFullDisk(StringRef output) { return output.contains("No space left on device"); }

std::string linkedSymbol(StringRef message) {
  static const LazyRE2 symbol = {
      R"((?:(?:[Uu]ndefined reference to|[Mm]ultiple definition of) [`'‘]|(?:undefined|duplicate) (?:hidden |protected )?symbol: )([^'’\n]+))"};
  return llvm::demangle(firstGroup(message, *symbol));
}

std::string missingHeader(StringRef output) {
  static const LazyRE2 missing = {
      R"(fatal error: (?:(.+): No such file or directory|'(.+)' file not found))"};
  std::string byGcc, byClang;
  occurs(output, *missing, &byGcc, &byClang);
  return byGcc + byClang;
}

bool reportsAbsence(StringRef message) {
  static const LazyRE2 absence = {
      "[Uu]nsupported|[Uu]nknown (?:option|argument|type name)|not defined for option|no member|"
      "is undefined|undeclared|not supported|invalid target ID|No such file|file not found|"
      "requires \\.target"};
  return occurs(message, *absence);
}

std::string findDeprecation(const Signature &signature, StringRef output) {
  static const LazyRE2 warning = {R"((?im)^(.*warning.*(?:deprecated|will be removed).*)$)"};
  static const LazyRE2 quoted = {R"(['"]-*([\w:.]+)['"])"};
  Strings names = allGroups(signature.message, *quoted);
  if (StringRef(signature.message).contains("architecture"))
    names.emplace_back("architectures");
  for (const std::string &line : allGroups(output, *warning))
    if (!names.empty() && StringRef(line).contains(names.back()))
      return abbreviate(line, 300);
  return "";
}

std::string architectureBlamed(StringRef message, StringRef output) {
  static const LazyRE2 named = {
      R"((?:rchitecture|Value|for|target ID|\.target) '((?:sm|compute)_\d+[af]?|gfx\w+)')"};
  static const LazyRE2 compiledFor = {
      R"(when compiling for (sm_\w+|gfx\w+)|\.compute_(\d+[af]?)\.ptx)"};
  std::string arch = firstGroup(message, *named), number;
  if (arch.empty() && occurs(output, *compiledFor, &arch, &number) && arch.empty())
    arch = "sm_" + number;
  return arch;
}

Strings passesRun(StringRef output) {
  static const LazyRE2 ran = {R"(BISECT: running pass \(\d+\) (.*?) on )"};
  return allGroups(output, *ran);
}

Strings gpusNamed(StringRef output) {
  static const LazyRE2 gpu = {R"((?:CUDA capability |\()(sm_\d+|gfx\w+))"};
  return allGroups(output, *gpu);
}

Strings targetsNamed(StringRef output) {
  static const LazyRE2 targets = {R"(supports CUDA capabilities((?: (?:sm|compute)_\w+)+))"};
  return splitList(firstGroup(output, *targets), ' ');
}

std::map<size_t, Strings> ptxErrorsByLine(StringRef output) {
  static const LazyRE2 error = {R"(, line (\d+); error +: (.*))"};
  std::map<size_t, Strings> byLine;
  size_t number = 0;
  for (StringRef line : splitLines(output))
    if (std::string text; occurs(line, *error, &number, &text))
      byLine[number].push_back(text);
  return byLine;
}

std::string quotedAssembly(StringRef output) {
  static const LazyRE2 quoted = {
      R"(instantiated into assembly here\n(?:\s*\d+ \|)?\s*([\w .,:()\[\]+|-]+)\n)"};
  return firstGroup(output, *quoted);
}

std::vector<ComplaintFound> complaintsIn(StringRef message) {
  std::vector<ComplaintFound> found;
  for (const auto &[kind, pattern] : complaints)
    if (ComplaintFound one = {kind}; occurs(message, *pattern, &one.first, &one.second))
      found.push_back(one);
  return found;
}

bool wantsNewerIsa(StringRef message) { return message.contains("requires PTX ISA .version"); }

} // namespace gpurepro
