#include "reproducer/nightly/history_file.h"

#include "backends/support/json.h"
#include "backends/support/progress.h"
#include "reproducer/nightly/database.h"

namespace gpurepro::nightly {
namespace {

using Row = Database::Row;

constexpr int64_t applicationId = 0x47505552; // "GPUR"

constexpr std::array tables = {
    "CREATE TABLE cells (name TEXT, arch TEXT, lane TEXT, key TEXT, release TEXT, result TEXT, "
    "seen INTEGER, reason TEXT, reusable INTEGER, standing TEXT, failure INTEGER, "
    "awaits_report INTEGER, last_good_release TEXT, first_night INTEGER, absent_since INTEGER, "
    "PRIMARY KEY (name, arch, lane)) WITHOUT ROWID",
    "CREATE TABLE failures (id INTEGER PRIMARY KEY, record TEXT)",
    "CREATE TABLE nights (id INTEGER PRIMARY KEY, record TEXT)",
};

/// False for an empty database.
Expected<bool> hasSchema(Database &database, const Path &file) {
  if (TRY(database.number("SELECT count(*) FROM sqlite_master")) == 0)
    return false;
  if (TRY(database.number("PRAGMA application_id")) != applicationId)
    return badInput(file.string() + " is not a gpurepro history", "name another `history`");
  if (int64_t version = TRY(database.number("PRAGMA user_version")); version > historyVersion)
    return badInput(file.string() + " has schema version " + std::to_string(version) +
                        ", and this gpurepro reads up to " + std::to_string(historyVersion),
                    "upgrade gpurepro");
  return true;
}

Error createSchema(Database &database) {
  for (const char *table : tables)
    TRY(database.run(table));
  TRY(database.run(("PRAGMA application_id = " + std::to_string(applicationId)).c_str()));
  return database.run(("PRAGMA user_version = " + std::to_string(historyVersion)).c_str());
}

Error loadCells(Database &database, History &history) {
  return database.run("SELECT * FROM cells", {}, [&](Row row) {
    history.cells.emplace_hint(
        history.cells.end(), CellId{row.text(0), row.text(1), row.text(2)},
        CellRecord{row.text(3), row.text(4),
                   parseEnum<Result>(row.text(5)).value_or(Result::Unavailable), row.number(6),
                   row.text(7), row.number(8) != 0,
                   parseEnum<LastResult>(row.text(9)).value_or(LastResult::Unknown), row.number(10),
                   row.number(11) != 0, row.text(12), row.number(13), row.number(14)});
    return Error::success();
  });
}

Error saveCells(Database &database, const History &before, const History &after) {
  for (const auto &[id, cell] : before.cells)
    if (!after.cells.contains(id))
      TRY(database.run("DELETE FROM cells WHERE name = ? AND arch = ? AND lane = ?",
                       {id.name, id.arch, id.toolchain}));
  for (const auto &[id, cell] : after.cells)
    if (auto old = before.cells.find(id); old == before.cells.end() || old->second != cell)
      TRY(database.run("REPLACE INTO cells VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       {id.name, id.arch, id.toolchain, cell.key, cell.release, spell(cell.result),
                        cell.seen, cell.reason, int64_t{cell.reusable}, spell(cell.lastResult),
                        cell.failure, int64_t{cell.awaitsReport}, cell.lastGoodRelease,
                        cell.firstNight, cell.absentSince}));
  return Error::success();
}

template <class Record>
Error loadRecords(Database &database, const std::string &table, std::map<int64_t, Record> &into) {
  return database.run(("SELECT id, record FROM " + table).c_str(), {}, [&](Row row) -> Error {
    into[row.number(0)] = TRY(parseJson<Record>(row.text(1)));
    return Error::success();
  });
}

template <class Record>
Error saveRecords(Database &database, const std::string &table,
                  const std::map<int64_t, Record> &before, const std::map<int64_t, Record> &after) {
  for (const auto &[id, record] : before)
    if (!after.contains(id))
      TRY(database.run(("DELETE FROM " + table + " WHERE id = ?").c_str(), {id}));
  for (const auto &[id, record] : after)
    if (json::Value value = toJson(record); !before.contains(id) || toJson(before.at(id)) != value)
      TRY(database.run(("REPLACE INTO " + table + " VALUES (?, ?)").c_str(),
                       {id, printJson(value)}));
  return Error::success();
}

Error checkReferences(const History &history, const Path &file) {
  for (const auto &[id, cell] : history.cells)
    for (FailureId failure : {cell.seen, cell.failure})
      if (failure && !history.failures.contains(failure))
        return badInput(file.string() + " is damaged: it lacks failure " + std::to_string(failure),
                        "restore it, or name another `history` to start a new baseline");
  return Error::success();
}

} // namespace

Expected<FileLock> lockHistory(const Path &file) {
  Path lock = realPath(file).string() + ".lock";
  if (std::optional<FileLock> held =
          llvm::expectedToStdOptional(FileLock::acquire(lock, FileLock::Wait::No)))
    return std::move(*held);
  if (isFile(lock))
    progress::note("waiting for another run on " + file.string());
  return FileLock::acquire(lock, FileLock::Wait::Yes);
}

Expected<History> loadHistory(const Path &file) {
  History history;
  if (isFolder(file))
    return badInput(file.string() + " is a folder", "name a file as `history`");
  if (!isFile(file))
    return history;
  Database database = TRY(Database::open(file));
  TRY(database.transaction("BEGIN", [&]() -> Error {
    if (!TRY(hasSchema(database, file)))
      return Error::success();
    TRY(loadCells(database, history));
    TRY(loadRecords(database, "failures", history.failures));
    return loadRecords(database, "nights", history.nights);
  }));
  TRY(checkReferences(history, file));
  return history;
}

Error saveHistory(const Path &file, const History &before, const History &after) {
  Database database = TRY(Database::open(file));
  return database.transaction("BEGIN IMMEDIATE", [&]() -> Error {
    if (!TRY(hasSchema(database, file)))
      TRY(createSchema(database));
    TRY(saveCells(database, before, after));
    TRY(saveRecords(database, "failures", before.failures, after.failures));
    return saveRecords(database, "nights", before.nights, after.nights);
  });
}

} // namespace gpurepro::nightly
