#include "backends/support/problem.h"

namespace gpurepro {
namespace {

struct ProblemError : llvm::ErrorInfo<ProblemError> {
  static inline char ID = 0;
  Problem problem;

  explicit ProblemError(Problem problem) : problem(std::move(problem)) {}
  void log(llvm::raw_ostream &out) const override { out << problem.text(); }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }
};

} // namespace

std::string Problem::text() const { return nextStep.empty() ? cause : cause + "; " + nextStep; }

Error raise(Problem problem) { return llvm::make_error<ProblemError>(std::move(problem)); }

Error failed(std::string cause, std::string nextStep) {
  return raise({ProblemKind::Failed, std::move(cause), std::move(nextStep)});
}

Error badInput(std::string cause, std::string nextStep) {
  return raise({ProblemKind::BadInput, std::move(cause), std::move(nextStep)});
}

Error unavailable(std::string cause, std::string nextStep) {
  return raise({ProblemKind::Unavailable, std::move(cause), std::move(nextStep)});
}

Problem toProblem(Error error) {
  Problem result;
  llvm::handleAllErrors(
      std::move(error), [&](const ProblemError &ours) { result = ours.problem; },
      [&](const llvm::ErrorInfoBase &other) { result.cause = other.message(); });
  return result;
}

Expected<std::string> takeUnavailable(Error error) {
  Problem problem = toProblem(std::move(error));
  if (problem.kind != ProblemKind::Unavailable)
    return raise(problem);
  return problem.text();
}

} // namespace gpurepro
