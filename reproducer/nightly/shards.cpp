#include "reproducer/nightly/shards.h"

#include "backends/support/json.h"
#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro::nightly {
namespace {

constexpr int shardFormatVersion = 1;
constexpr unsigned mostShards = 10'000;

struct ShardFile {
  int format = 0;
  std::string run;
  std::string plan;
  Results results;

  static void fields(auto &self, auto field) {
    field("format", self.format);
    field("run", self.run);
    field("plan", self.plan);
    field("results", self.results);
  }
};

std::optional<Shard> shardNamedBy(const Path &file) {
  static const LazyRE2 name = {R"(([1-9]\d{0,4})-of-([1-9]\d{0,4})\.json(?:\.\w+\.partial)?)"};
  Shard shard;
  return matches(file.filename().string(), *name, &shard.index, &shard.count) ? std::optional(shard)
                                                                              : std::nullopt;
}

Expected<Results> readShard(const Path &path, StringRef run, StringRef plan) {
  if (!isFile(path))
    return failed("it left no results", "see that shard's own output");
  ShardFile file = TRY(parseJson<ShardFile>(TRY(readFile(path))));
  if (file.format != shardFormatVersion)
    return failed("its results are in another version's format", "use one gpurepro for all shards");
  if (file.run != run)
    return failed("its results are from another run, '" + file.run + "'");
  if (file.plan != plan)
    return failed("it ran another configuration, or saw other cases");
  for (const Cell &cell : file.results.cells)
    if (cell.kind == CellKind::Log ||
        ((cell.result == Result::Fail || cell.result == Result::Refused) && !cell.evidence))
      return failed("its results are damaged");
  return std::move(file.results);
}

/// Drops the results of a toolchain if the shards saw different builds of it.
void dropMixedToolchains(Results &results) {
  std::map<std::pair<std::string, std::string>, std::string> contents;
  std::set<std::string> mixed;
  for (const Cell &cell : results.cells)
    if (cell.kind != CellKind::Case &&
        contents.try_emplace({cell.id.toolchain, cell.id.arch}, cell.content).first->second !=
            cell.content)
      mixed.insert(cell.id.toolchain);
  std::erase_if(results.cells, [&](const Cell &cell) { return mixed.contains(cell.id.toolchain); });
  for (const std::string &toolchain : mixed)
    results.missing.push_back({toolchain, "the shards saw different builds of it, or of gpurepro"});
}

} // namespace

Expected<Shard> parseShard(StringRef text) {
  auto [index, count] = text.split('/');
  Shard shard;
  if (index.getAsInteger(10, shard.index) || count.getAsInteger(10, shard.count) ||
      shard.index < 1 || shard.index > shard.count || shard.count > mostShards)
    return badInput("--shard " + text.str() + " is not a shard",
                    "write I/N, with I from 1 to N, and N at most " + std::to_string(mostShards));
  return shard;
}

ShardFolder::ShardFolder(const Path &output, const Config &config, const Rows &rows,
                         std::string run)
    : folder(output / "shards"), run(std::move(run)) {
  auto cases = llvm::make_first_range(rows.cases);
  plan = digest(printJson(toJson(std::vector<Strings>{
      config.toolchains, config.archs, config.kernels, {cases.begin(), cases.end()}})));
}

Path ShardFolder::fileOf(Shard shard) const {
  return folder / (std::to_string(shard.index) + "-of-" + std::to_string(shard.count) + ".json");
}

Error ShardFolder::write(Shard shard, Results results) const {
  return writeFile(fileOf(shard),
                   printJson(toJson(ShardFile{shardFormatVersion, run, plan, std::move(results)})));
}

std::vector<Path> ShardFolder::files() const {
  std::vector<Path> found = listFolder(folder);
  std::erase_if(found, [](const Path &file) { return !shardNamedBy(file); });
  return found;
}

Results ShardFolder::merge() const {
  std::vector<Path> found = files();
  if (found.empty())
    return {.missing = {{"every shard", "none left its results in " + folder.string()}}};
  // Take the shard count from the newest file, because an earlier night may have used another.
  unsigned count = shardNamedBy(*std::ranges::max_element(found, {}, [](const Path &file) {
                     std::error_code gone;
                     return std::filesystem::last_write_time(file, gone);
                   }))->count;
  Results all;
  for (unsigned index = 1; index <= count; ++index)
    if (Expected<Results> part = readShard(fileOf({index, count}), run, plan))
      all.append(std::move(*part));
    else
      all.missing.push_back({"shard " + std::to_string(index) + "/" + std::to_string(count),
                             toProblem(part.takeError()).text()});
  dropMixedToolchains(all);
  return all;
}

void ShardFolder::clear() const { llvm::for_each(files(), removeTree); }

} // namespace gpurepro::nightly
