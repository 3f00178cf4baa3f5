#include "reproducer/nightly/config.h"

#include "kernels/catalog/catalog.h"
#include "kernels/launch/device.h"
#include "reproducer/nightly/toolchains.h"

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

Error checkArch(const std::string &name) { return Architecture::parse(name).takeError(); }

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

Expected<double> numberOf(const toml::node &node) {
  if (double number = node.value<double>().value_or(0); number >= 1 && number <= 1'000'000)
    return number;
  return badInput("expected a number from 1 to 1000000", "write it without quotes or a unit");
}

Error atLine(const Path &file, const toml::source_region &where, Error error) {
  Problem problem = toProblem(std::move(error));
  return badInput(file.string() + ":" + std::to_string(where.begin.line) + ": " + problem.cause,
                  problem.nextStep);
}

Error unknownKey(StringRef key, const toml::node &node) {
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

/// Moves `where` to each list item as it is read, so that an error names the item's line.
Error readKey(Config &config, StringRef key, const toml::node &node, toml::source_region &where) {
  auto list = [&](Check check = nullptr) -> Expected<Strings> {
    if (!node.is_array())
      return badInput("'" + key.str() + "' is a list",
                      "write " + key.str() + " = [\"" + node.value_or(std::string("...")) + "\"]");
    Strings items;
    for (const toml::node &item : *node.as_array()) {
      where = item.source();
      addOnce(items, TRY(textOf(item, check)));
    }
    return items;
  };
  if (key == "history")
    config.history = config.locate(TRY(textOf(node)));
  else if (key == "output")
    config.output = config.locate(TRY(textOf(node)));
  else if (key == "toolchains")
    config.toolchains = TRY(list(checkToolchainEntry));
  else if (key == "archs")
    config.archs = TRY(list(checkArch));
  else if (key == "kernels")
    config.kernels = TRY(list(checkKernels));
  else if (key == "cases" || key == "logs")
    (key == "cases" ? config.cases : config.logs) = TRY(list());
  else if (key == "gpu")
    config.gpu = TRY(textOf(node, checkGpu));
  else if (key == "budget")
    config.budget = TRY(numberOf(node));
  else if (key == "keep_nights")
    config.keepNights = static_cast<int64_t>(TRY(numberOf(node)));
  else
    return unknownKey(key, node);
  return Error::success();
}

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
  Config config = {.folder = realPath(std::filesystem::absolute(file).parent_path())};
  config.history = config.locate("history.db");
  toml::parse_result parsed = toml::parse(TRY(readFile(file)));
  if (!parsed)
    return atLine(file, parsed.error().source(),
                  badInput(std::string(parsed.error().description()),
                           R"(the file is TOML in UTF-8, with lines like archs = ["sm_80"])"));
  for (const auto &[name, node] : parsed.table())
    if (toml::source_region where = name.source();
        Error error = readKey(config, name.str(), node, where))
      return atLine(file, where, std::move(error));
  return config;
}

Error writeStarterConfig(const Path &file) {
  if (isFile(file) || isFolder(file))
    return badInput(file.string() + " exists already", "name another file");
  return writeFile(file, starterText);
}

} // namespace gpurepro::nightly
