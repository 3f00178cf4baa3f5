#include "reproducer/nightly/config.h"

#include "kernels/catalog/catalog.h"
#include "reproducer/nightly/toolchains.h"
#include "reproducer/run/device.h"

#include "llvm/ADT/StringExtras.h"

#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

namespace gpurepro::nightly {
namespace {

constexpr const char *starterText =
    R"(# Run with `gpurepro nightly FILE`. Paths are relative to this file.
history = "history.db"

# Releases, "cuda@latest", a range such as "cuda@12.6..13.0", or a folder that you rebuild.
toolchains = ["cuda@12.9", "cuda@latest"]

# Each catalog kernel is compiled for each architecture. See `gpurepro kernels list`.
archs = ["sm_80", "sm_90"]
kernels = ["less_*"]

# Saved cases keep their own architectures. Save one: gpurepro reconstruct build.log -o cases
# cases = ["cases/*"]

# Last night's build logs.
# logs = ["logs"]

# gpu = "auto"        # or "none", or one that must be there: "cuda:0"
# budget = 3600       # seconds to bisect, reduce and bundle the new failures
# keep_nights = 400
)";

Error checkArch(const std::string &name) { return kernels::Architecture::parse(name).takeError(); }

Error checkKernels(const std::string &glob) { return kernels::selectKernels({glob}).takeError(); }

using Check = Error (*)(const std::string &);

Expected<std::string> textOf(const toml::node &node, Check check = nullptr) {
  std::string text = node.value_exact<std::string>().value_or("");
  if (text.empty() || printable(text) != text)
    return badInput("expected some text here", "write it in quotes, without control characters");
  if (check)
    TRY(check(text));
  return text;
}

Expected<double> numberOf(const toml::node &node, int64_t least) {
  constexpr int64_t most = 1'000'000;
  double number = node.value<double>().value_or(-1);
  if (number >= least && number <= most)
    return number;
  return badInput("expected a number from " + std::to_string(least) + " to " + std::to_string(most),
                  "write it without quotes or a unit");
}

class Reader {
public:
  explicit Reader(const Path &file) : file(file) {
    config.folder = realPath(std::filesystem::absolute(file).parent_path());
    config.history = config.locate("history.db");
  }

  Expected<Config> read() {
    std::string text = TRY(readFile(file));
    toml::parse_result parsed = toml::parse(text);
    if (!parsed)
      return at(parsed.error().source(),
                badInput(std::string(parsed.error().description()),
                         R"(the file is TOML in UTF-8, with lines like archs = ["sm_80"])"));
    for (const auto &[name, node] : parsed.table()) {
      place = name.source();
      if (Error error = readKey(name.str(), node))
        return at(place, std::move(error));
    }
    return config;
  }

private:
  Error at(const toml::source_region &where, Error error) const {
    Problem problem = toProblem(std::move(error));
    return badInput(file.string() + ":" + std::to_string(where.begin.line) + ": " + problem.cause,
                    problem.nextStep);
  }

  Expected<Strings> listOf(StringRef key, const toml::node &node, Check check = nullptr) {
    if (!node.is_array())
      return badInput("'" + key.str() + "' is a list",
                      "write " + key.str() + " = [\"" + node.value_or(std::string("...")) + "\"]");
    Strings items;
    for (const toml::node &item : *node.as_array()) {
      place = item.source();
      addOnce(items, TRY(textOf(item, check)));
    }
    return items;
  }

  Error readKey(StringRef key, const toml::node &node) {
    if (key == "history")
      config.history = config.locate(TRY(textOf(node)));
    else if (key == "output")
      config.output = config.locate(TRY(textOf(node)));
    else if (key == "toolchains")
      config.toolchains = TRY(listOf(key, node, checkToolchainEntry));
    else if (key == "archs")
      config.archs = TRY(listOf(key, node, checkArch));
    else if (key == "kernels")
      config.kernels = TRY(listOf(key, node, checkKernels));
    else if (key == "cases")
      config.cases = TRY(listOf(key, node));
    else if (key == "logs")
      config.logs = TRY(listOf(key, node));
    else if (key == "gpu")
      config.gpu = TRY(textOf(node, checkGpu));
    else if (key == "budget")
      config.budget = TRY(numberOf(node, 1));
    else if (key == "keep_nights")
      config.keepNights = static_cast<int64_t>(TRY(numberOf(node, 1)));
    else
      return unknownKey(key, node);
    return Error::success();
  }

  static Error unknownKey(StringRef key, const toml::node &node) {
    if (node.is_table())
      return badInput("the file has no sections", "remove [" + key.str() + "]");
    const Strings known = {"history", "output", "toolchains", "archs",  "kernels",
                           "cases",   "logs",   "gpu",        "budget", "keep_nights"};
    auto distance = [&](StringRef name) { return name.edit_distance_insensitive(key); };
    const std::string &nearest = *std::ranges::min_element(known, {}, distance);
    return badInput("there is no key '" + abbreviate(key, 60) + "'",
                    distance(nearest) <= 2 ? "did you mean '" + nearest + "'?"
                                           : "the keys are " + llvm::join(known, ", "));
  }

  const Path &file;
  Config config;
  /// The position of the key or list item being read.
  toml::source_region place;
};

} // namespace

Path Config::locate(StringRef written) const {
  Path base = written.consume_front("~/") ? Path(environmentValue("HOME")) : folder;
  return (base / written.str()).lexically_normal();
}

Error checkGpu(const std::string &name) {
  if (name == anyGpu || name == noGpu ||
      (name != "cpu" && llvm::expectedToStdOptional(DeviceChoice::parse(name))))
    return Error::success();
  return badInput("'" + name + "' is not a GPU", R"(write "auto", "none", "cuda:0" or "rocm:0")");
}

Expected<Config> readConfig(const Path &file) {
  if (!isFile(file))
    return badInput(file.string() + " is not a file",
                    "start one with: gpurepro nightly --init " + shellQuote(file.string()));
  return Reader(file).read();
}

Error writeStarterConfig(const Path &file) {
  if (isFile(file) || isFolder(file))
    return badInput(file.string() + " exists already", "name another file");
  return writeFile(file, starterText);
}

} // namespace gpurepro::nightly
