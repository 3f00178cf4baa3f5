// Errors as values: every one has a cause, and a next step where the user has one.
#pragma once

#include "llvm/Support/Error.h"

#include <string>
#include <utility>

namespace gpurepro {

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

enum class ProblemKind {
  Failed,      ///< The job could not be done.
  BadInput,    ///< Bad usage or unreadable input.
  Unavailable, ///< A toolchain, program or device cannot be had.
  Interrupted,
};

struct Problem {
  ProblemKind kind = ProblemKind::Failed;
  std::string cause;
  std::string nextStep;

  /// The cause, then the next step.
  std::string text() const;
};

Error raise(Problem problem);
Error failed(std::string cause, std::string nextStep = "");
Error badInput(std::string cause, std::string nextStep = "");
Error unavailable(std::string cause, std::string nextStep = "");

/// Consumes `error`, which must be a failure. LLVM's own errors count as `Failed`.
Problem toProblem(Error error);

/// Turns an `Unavailable` error into its text, so that the caller can continue. Passes on any other
/// error.
Expected<std::string> takeUnavailable(Error error);

namespace detail {
inline Error takeFailure(Error &error) { return std::move(error); }
template <class T>
Error takeFailure(Expected<T> &result) {
  return result.takeError();
}
inline void takeValue(Error &) {}
template <class T>
T takeValue(Expected<T> &result) {
  return std::move(*result);
}
} // namespace detail

} // namespace gpurepro

/// The value of an `Expected` or `Error`; returns from the calling function when it is a failure.
#define TRY(...)                                                                                   \
  __extension__({                                                                                  \
    auto tried = (__VA_ARGS__);                                                                    \
    if (::llvm::Error triedError = ::gpurepro::detail::takeFailure(tried))                         \
      return triedError;                                                                           \
    ::gpurepro::detail::takeValue(tried);                                                          \
  })
