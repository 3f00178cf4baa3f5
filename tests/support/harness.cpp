#include "tests/support/harness.h"

namespace gpurepro::test {

void must(Error error) {
  if (error)
    throw std::runtime_error(toProblem(std::move(error)).text());
}

Path sourcePath(const Path &relative) { return GPUREPRO_SOURCE_DIR / relative; }

Path sharedPath(const Path &relative) { return realPath(sourcePath("../shared") / relative); }

Toolchain realToolchain(StringRef name, const Roles &needs) {
  static Toolchains toolchains(Network::Online);
  return must(toolchains.obtain(name.str(), needs));
}

std::vector<json::Value> Ran::lines() const {
  std::vector<json::Value> values;
  for (StringRef line : splitLines(out))
    values.push_back(must(json::parse(line)));
  return values;
}

std::string at(const json::Value &value, StringRef path) {
  const json::Value *current = &value;
  for (const std::string &step : splitList(path, '.')) {
    size_t index = 0;
    if (const json::Object *object = current->getAsObject())
      current = object->get(step);
    else if (const json::Array *array = current->getAsArray();
             array && !StringRef(step).getAsInteger(10, index) && index < array->size())
      current = &(*array)[index];
    else
      current = nullptr;
    if (!current)
      return "<absent>";
  }
  return current->getAsString() ? current->getAsString()->str() : printJson(*current);
}

Path FolderTest::write(const Path &relative, StringRef contents) const {
  must(writeFile(path(relative), contents));
  return path(relative);
}

std::string FolderTest::read(const Path &relative) const { return must(readFile(path(relative))); }

Ran FolderTest::run(const Strings &argv, const Strings &environment) const {
  Finished finished = must(runProcess({.argv = argv,
                                       .folder = path(),
                                       .environment = environment,
                                       .limits = {.seconds = 1100, .outputBytes = 256 << 20},
                                       .streams = Streams::Separate}));
  return {finished.status.shellCode(), finished.output, finished.errors};
}

Ran FolderTest::gpurepro(const Strings &args, const Strings &environment) const {
  Strings argv = {gpureproProgram()};
  argv.insert(argv.end(), args.begin(), args.end());
  return run(argv, environment);
}

Path gpureproProgram() { return ownProgram().parent_path() / "gpurepro"; }

} // namespace gpurepro::test
