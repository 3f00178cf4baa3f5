// The real program on real toolchains.
#pragma once

#include "tests/support/harness.h"

namespace gpurepro::test {

class NightlyJob : public FolderTest {
protected:
  void SetUp() override {
    for (const char *name : {"cuda@12.9", "cuda@13.0"})
      roots[name] = realToolchain(name, {Role::Ptxas, Role::Fatbinary, Role::Libdevice}).roots[0];
  }

  void configure(const std::string &toolchains, const std::string &rest) const {
    write("job/nightly.toml", "toolchains = [" + toolchains + "]\n" + rest + "\n");
  }

  void saveTensorFlowCase() const {
    ASSERT_EQ(gpurepro({"reconstruct", sourcePath("examples/tensorflow-fatbinary.log"),
                        "--toolchain", "cuda@13.0", "-o", "job/cases"})
                  .status,
              0);
  }

  /// Makes `job/toolkit` a release, as a nightly build would.
  void pointToolkitAt(const std::string &release) const {
    must(makeFolder(path("job")));
    std::filesystem::remove(path("job/toolkit"));
    std::filesystem::create_directory_symlink(roots.at(release), path("job/toolkit"));
  }

  static Strings command(const Strings &options = {}) {
    Strings argv = {gpureproProgram(), "nightly", "job/nightly.toml", "-o", "job/report",
                    "--offline",       "--json"};
    argv.insert(argv.end(), options.begin(), options.end());
    return argv;
  }

  /// "exit 1: 2 new 1 known".
  std::string night(const Strings &options = {}, const Strings &environment = {}) {
    Ran ran = run(command(options), environment);
    std::string text = "exit " + std::to_string(ran.status) + ":";
    if (ran.out.empty())
      return text + " " + ran.err;
    last = ran.lines().at(0);
    for (const char *key : {"new", "fixed", "known", "flaky", "lost"})
      if (const json::Array *list = last.getAsObject()->getArray(key); list && !list->empty())
        text += " " + std::to_string(list->size()) + " " + key;
    return text;
  }

  static constexpr const char *cases = "cases = ['cases/*']\n";
  static constexpr const char *kernels = "archs = ['sm_80']\nkernels = ['less_ui*']\n";
  std::map<std::string, Path> roots;
  json::Value last = nullptr;
};

} // namespace gpurepro::test
