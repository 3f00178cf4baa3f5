#include "reproducer/nightly/database.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"

#include <sqlite3.h>

namespace gpurepro::nightly {

int64_t Database::Row::number(int column) const { return sqlite3_column_int64(statement, column); }

std::string Database::Row::text(int column) const {
  return StringRef(reinterpret_cast<const char *>(sqlite3_column_text(statement, column))).str();
}

Database::Database(Path file, sqlite3 *connection)
    : file(std::move(file)), connection(connection, sqlite3_close_v2) {}

Expected<Database> Database::open(const Path &file) {
  constexpr int waitMilliseconds = 60'000;
  sqlite3 *connection = nullptr;
  int status = sqlite3_open(file.c_str(), &connection);
  Database database(file, connection);
  if (status != SQLITE_OK)
    return database.trouble();
  sqlite3_busy_timeout(connection, waitMilliseconds);
  return database;
}

Error Database::trouble() const {
  std::string cause = file.string() + ": " + sqlite3_errmsg(connection.get());
  int code = sqlite3_errcode(connection.get());
  if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT)
    return badInput(cause, "restore it, or name another `history` to start a new baseline");
  return failed(cause, code == SQLITE_FULL ? "free some disk space and run again" : "");
}

Error Database::run(const char *sql, const std::vector<Value> &values,
                    llvm::function_ref<Error(Row)> visit) {
  auto known = prepared.find(sql);
  if (known == prepared.end()) {
    sqlite3_stmt *made = nullptr;
    if (sqlite3_prepare_v2(connection.get(), sql, -1, &made, nullptr) != SQLITE_OK)
      return trouble();
    known = prepared.try_emplace(sql, made, sqlite3_finalize).first;
  }
  sqlite3_stmt *statement = known->second.get();
  llvm::scope_exit reset([&] { sqlite3_reset(statement); });
  for (int index = 0; const Value &value : values)
    if (const std::string *text = std::get_if<std::string>(&value))
      sqlite3_bind_text(statement, ++index, text->c_str(), -1, SQLITE_STATIC);
    else
      sqlite3_bind_int64(statement, ++index, std::get<int64_t>(value));
  int status = SQLITE_OK;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW)
    if (visit)
      TRY(visit(Row(statement)));
  return status == SQLITE_DONE ? Error::success() : trouble();
}

Expected<int64_t> Database::number(const char *sql) {
  int64_t found = 0;
  TRY(run(sql, {}, [&](Row row) {
    found = row.number(0);
    return Error::success();
  }));
  return found;
}

Error Database::transaction(const char *begin, llvm::function_ref<Error()> body) {
  TRY(run(begin));
  llvm::scope_exit undo([&] {
    if (!sqlite3_get_autocommit(connection.get()))
      llvm::consumeError(run("ROLLBACK"));
  });
  TRY(body());
  return run("COMMIT");
}

} // namespace gpurepro::nightly
