#include "reproducer/steps/report/findings.h"

#include "backends/support/regex.h"
#include "reproducer/symptoms/symptom.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

namespace gpurepro {
namespace {

std::string boundarySentence(const Boundary &boundary) {
  bool regression = boundary.change == Change::Regression;
  std::string sentence =
      regression ? "Broke after " + boundary.good + " (good): " + boundary.bad + " is bad."
                 : "Fixed after " + boundary.bad + " (bad): " + boundary.good + " is good.";
  if (!boundary.between.empty())
    sentence += " This is a range: " + llvm::join(boundary.between, ", ") + " gave no verdict.";
  ToolchainId good(boundary.good), bad(boundary.bad);
  if (good.family() == Family::Rocm && bad.family() == Family::Rocm && good.isRelease() &&
      bad.isRelease() && good.releases()[0] == bad.releases()[0])
    sentence += " Only LLVM differs, so the change is LLVM's, not ROCm's.";
  return sentence;
}

std::string newestSentence(const Sample &newest) {
  std::string start = "The newest release tried, " + newest.toolchain + ", ";
  return start +
         (isBad(newest.verdict)             ? "still fails"
          : newest.verdict == Verdict::Pass ? "passes"
                                            : "cannot tell: it fails for another reason") +
         (newest.onReduced ? " on the reduced input." : ".");
}

std::string axisSentence(const Bisection &bisection) {
  if (bisection.otherAxis.empty() || bisection.boundaries.empty() ||
      bisection.otherAxis[0].stoppedEarly)
    return "";
  const Bisection &other = bisection.otherAxis[0];
  auto nameOf = [](const Bisection &axis) {
    constexpr std::array names = {"CUDA", "ROCm", "LLVM", "GCC"};
    return std::string(names[static_cast<size_t>(axis.varied.value_or(Family::Cuda))]);
  };
  if (other.boundaries.empty())
    return nameOf(bisection) + " decides it: the other " + nameOf(other) +
           " releases tried do not help.";
  return "The pairing is at fault: another " + nameOf(bisection) + " passes, and so does another " +
         nameOf(other) + ".";
}

const char *natureSentence(Nature nature) {
  switch (nature) {
  case Nature::CompilerBug:
    return "This looks like a compiler bug.";
  case Nature::Removal:
    return "This looks like a deliberate removal, not a compiler bug: the build uses something "
           "that is gone.";
  case Nature::NotYetSupported:
    return "This is no compiler bug: the release is too old for what the build asks of it.";
  case Nature::Rejected:
    return "No release tried accepts it, so the fault is likely in the input or its flags.";
  case Nature::LoadError:
    return "The program has no code that this GPU can load.";
  default:
    return "With one release, a compiler bug cannot be told from a fault in the input.";
  }
}

} // namespace

std::string headline(const Case &subject) {
  const Signature &signature = subject.signature;
  std::string who = signature.stage && signature.stage != Stage::Driver
                        ? spell(*signature.stage)
                        : spell(subject.failure.tool);
  std::string text = who + " " + symptomOf(signature).verb();
  if (signature.message.empty() || (signature.bare && symptomOf(signature).isLimit()))
    return text;
  static const LazyRE2 mangled = {R"(\b(_Z\w{1,1000}))"};
  return text + ": " +
         abbreviate(rewriteGroups(StringRef(subject.failure.message()).split('\n').first, *mangled,
                                  [](StringRef name) { return llvm::demangle(name); }),
                    200);
}

std::string describe(const Sample &entry, const Signature &signature) {
  std::string verdict = spell(entry.verdict) + (entry.onReduced ? " on the reduced input" : "");
  if (entry.verdict == Verdict::Flaky)
    return verdict + " (" + std::to_string(entry.failures) + " of " + counted(entry.runs, "run") +
           " fail)";
  if (entry.verdict == Verdict::Pass && signature.bare && symptomOf(signature).mayBeFlaky())
    return verdict + " (" + counted(entry.runs, "run") +
           (entry.runs < runsToTrustAPass ? ", all that the time allowed)" : ")");
  if (!isBad(entry.verdict) && entry.verdict != Verdict::Pass && !entry.output.empty())
    return verdict + ": " + abbreviate(entry.complaint(), 120);
  return verdict;
}

Strings historySentences(const Bisection &bisection) {
  Strings sentences;
  for (const Boundary &boundary : bisection.boundaries)
    sentences.push_back(boundarySentence(boundary));
  if (bisection.stoppedEarly)
    sentences.emplace_back("The search was stopped before its end.");
  else if (bisection.boundaries.empty())
    sentences.emplace_back("No release tried passes, so there is no boundary.");
  if (bisection.reducedDiffers)
    sentences.emplace_back("The reduced input has another history, so the original was searched.");
  if (!bisection.timeline.empty() && !bisection.stoppedEarly)
    sentences.push_back(newestSentence(bisection.timeline.back()));
  if (!bisection.notTried.empty())
    sentences.push_back("Not tried: " + llvm::join(bisection.notTried, ", ") + ".");
  for (const std::string &gap : bisection.gaps)
    sentences.push_back("Note: " + gap + ".");
  llvm::append_range(sentences, bisection.borrowed);
  return sentences;
}

Strings findingSentences(const Case &subject) {
  const Explanation &found = *subject.explanation;
  Strings sentences = found.findings;
  if (!found.namesakes.empty())
    sentences.push_back(found.namesakes);
  if (const Boundary *boundary = nearestBoundary(subject); boundary && !found.deprecation.empty())
    sentences.insert(sentences.begin(), boundary->good + " already warns: " + found.deprecation);
  return sentences;
}

Strings causeSentences(const Case &subject) {
  const Explanation &found = *subject.explanation;
  Strings sentences = {natureSentence(found.nature)};
  if (subject.bisection && !axisSentence(*subject.bisection).empty())
    sentences.push_back(axisSentence(*subject.bisection));
  if (!found.culprits.empty())
    sentences.push_back(
        "What changed: " + llvm::join(llvm::map_range(found.culprits, spell<Role>), " and ") +
        ", found by swapping one component at a time.");
  else if (nearestBoundary(subject))
    sentences.emplace_back("No single component, swapped alone, moves the failure.");
  if (!found.pass.empty())
    sentences.push_back("The failing pass is '" + found.pass + "'.");
  if (!found.affected.empty() && found.nature != Nature::LoadError)
    sentences.push_back("Affected: " + llvm::join(found.affected, ", ") + "." +
                        (found.unaffected.empty()
                             ? ""
                             : " Not affected: " + llvm::join(found.unaffected, ", ") + "."));
  else if (found.unaffected.size() > 1 && found.nature != Nature::LoadError)
    sentences.push_back("Each of " + llvm::join(found.unaffected, ", ") +
                        " builds alone; together they fail.");
  llvm::append_range(sentences, findingSentences(subject));
  return sentences;
}

std::string typed(const Command &command) {
  const RoleFacts *facts = factsOf(command.role);
  return (!facts ? "hlo_to_kernel"
          : StringRef(facts->places[0]).starts_with("bin/")
              ? Path(facts->places[0]).filename().string()
              : spell(command.role)) +
         " " + shellJoin(command.args);
}

const Reduction *standaloneReduction(const Case &subject) {
  const std::optional<Reduction> &chosen =
      hasBuiltInRole(*subject.job) ? subject.isolated : subject.reduction;
  return chosen ? &*chosen : nullptr;
}

} // namespace gpurepro
