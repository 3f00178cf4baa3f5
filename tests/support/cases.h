// Helpers for tests that take the real binary through real compiler failures.
#pragma once

#include "tests/support/harness.h"

namespace gpurepro::test {

class CaseTest : public FolderTest {
protected:
  /// The one JSON line of a command that must exit with `status`.
  json::Value line(Strings args, int status = 0, const Strings &environment = {}) const {
    args.insert(std::ranges::find(args, "--"), "--json");
    Ran ran = gpurepro(args, environment);
    std::vector<json::Value> lines = ran.lines();
    if (ran.status != status || lines.size() != 1)
      throw std::runtime_error("exit " + std::to_string(ran.status) + "\n" + ran.out + ran.err);
    return lines[0];
  }

  static Path stored(const std::string &name) { return sourcePath("tests/data/cases") / name; }

  /// `subcommand`, which may be empty, on a stored failure's log and source.
  json::Value fromLog(const std::string &subcommand, const std::string &name,
                      const Strings &toolchains, Strings more = {}) const {
    more.insert(more.begin(), {stored(name) / "build.log", "--source-dir", stored(name)});
    if (!subcommand.empty())
      more.insert(more.begin(), subcommand);
    for (const std::string &toolchain : toolchains)
      more.insert(more.end(), {"--toolchain", toolchain});
    return line(more);
  }

  static std::string rootOf(const char *release) {
    return realToolchain(release, {Role::Nvcc, Role::Clang}).roots[0];
  }

  /// Unzips a result's bundle into `bundle/`, and gives the text of all its files.
  std::string unzip(const json::Value &result) const {
    EXPECT_EQ(run({"unzip", "-qo", at(result, "bundle"), "-d", "bundle"}).status, 0);
    return textUnder("bundle");
  }

  std::string textUnder(const Path &folder) const {
    std::string all;
    for (const auto &[name, contents] : must(readFiles(path(folder))))
      all += name + "\n" + contents;
    return all;
  }
};

} // namespace gpurepro::test
