// Reductions of jobs that the tests make, on real toolchains.
#pragma once

#include "reproducer/steps/reduce/reduce.h"
#include "tests/support/harness.h"

namespace gpurepro::test {

/// `commands` are lines such as "nvcc -c a.cu".
Job jobOf(const Strings &commands, const std::string &source, Files files);
/// The source of one of the real cases.
Files caseFile(const std::string &name, const std::string &source);

class ReduceTest : public FolderTest {
protected:
  /// With the signature that `job` gives on `bad`. An empty `good` is none.
  ReduceRequest requestFor(const Job &job, StringRef bad, StringRef good);
  /// Reduces, and checks on the real toolchains that the result fails on one and passes on the
  /// other.
  Job reduced(const ReduceRequest &request);
  Job reduced(const Job &job, StringRef bad, StringRef good) {
    return reduced(requestFor(job, bad, good));
  }

  Settings settings = {.jobs = 2, .useCache = false};
};

inline const std::string &textOf(const Job &job) { return job.files.at(job.source); }

} // namespace gpurepro::test
