#include "reproducer/nightly/results.h"

namespace gpurepro::nightly {

Evidence Evidence::of(const Outcome &outcome, bool quotesSource) {
  Diagnosis diagnosis = diagnose(outcome);
  Evidence evidence = {outcome.status, diagnosis.root.stage, outcome.output, {}, quotesSource};
  constexpr size_t keptBytes = 16 << 10;
  if (outcome.output.size() <= keptBytes)
    return evidence;
  // If many warnings precede the root diagnostic, start at the diagnostic.
  std::vector<StringRef> lines = splitLines(outcome.output);
  size_t root =
      lines[std::min(diagnosis.lineIndex, lines.size() - 1)].data() - outcome.output.data();
  size_t start = root < keptBytes / 2 ? 0 : root;
  evidence.output = abbreviate(StringRef(outcome.output).substr(start), keptBytes);
  return evidence;
}

Signature Evidence::signature() const {
  return logged ? *logged
                : diagnose(Outcome{.status = status, .stage = stage, .output = output}).root;
}

static std::string lineOf(const Signature &root, ExitStatus status) {
  return (root.kind == FailureKind::Error ? "" : spell(root.kind) + ": ") +
         (root.message.empty() ? status.text() : root.message);
}

std::string Evidence::message() const { return lineOf(signature(), status); }

std::string Evidence::shareableMessage() const {
  return lineOf(essentialSignature(signature()), status);
}

Error recordAsMissing(Error error, const std::string &what, std::vector<MissingInput> &missing) {
  if (!error)
    return error;
  Problem problem = toProblem(std::move(error));
  if (problem.kind == ProblemKind::Interrupted)
    return raise(problem);
  missing.push_back({what, problem.text()});
  return Error::success();
}

} // namespace gpurepro::nightly
