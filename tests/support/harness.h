// What the tests share: scratch folders, the real binary, and real toolchains.
#pragma once

#include "backends/support/json.h"
#include "reproducer/replay/session.h"

#include <gmock/gmock.h>

namespace gpurepro::test {

/// The value, or a failed test that names the cause.
template <class T>
T must(Expected<T> result) {
  if (!result)
    throw std::runtime_error(toProblem(result.takeError()).text());
  return std::move(*result);
}
void must(Error error);

/// A path in this repository.
Path sourcePath(const Path &relative);
/// A path in the `shared` folder beside this repository, which may be absent.
Path sharedPath(const Path &relative);

#define SKIP_WITHOUT_SHARED()                                                                      \
  if (!::gpurepro::isFolder(::gpurepro::test::sharedPath(".")))                                    \
  GTEST_SKIP() << "the public logs are in ../shared, which is absent"

/// Fetches the toolchain if it is missing. One that cannot be had fails the test.
Toolchain realToolchain(StringRef name, const Roles &needs);

struct Ran {
  int status = 0;
  std::string out;
  std::string err;

  /// Standard output as JSON Lines.
  std::vector<json::Value> lines() const;
};

/// The value at a dotted path such as `timeline.0.verdict`, as JSON text, or bare for a string.
std::string at(const json::Value &value, StringRef path);

/// A test with a scratch folder, in which it runs programs.
class FolderTest : public ::testing::Test {
protected:
  Path path(const Path &relative = "") const { return folder.path() / relative; }
  /// Returns the file's full path.
  Path write(const Path &relative, StringRef contents) const;
  std::string read(const Path &relative) const;
  Ran run(const Strings &argv, const Strings &environment = {}) const;
  Ran gpurepro(const Strings &args, const Strings &environment = {}) const;

private:
  ScratchFolder folder = must(ScratchFolder::create());
};

Path gpureproProgram();

} // namespace gpurepro::test
