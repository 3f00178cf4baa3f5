// A thin SQLite wrapper that returns errors as values.
#pragma once

#include "backends/support/files.h"

#include <memory>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace gpurepro::nightly {

class Database {
public:
  using Value = std::variant<int64_t, std::string>;

  class Row {
  public:
    explicit Row(sqlite3_stmt *statement) : statement(statement) {}
    int64_t number(int column) const;
    std::string text(int column) const;

  private:
    sqlite3_stmt *statement;
  };

  /// Makes the file if it is missing.
  static Expected<Database> open(const Path &file);

  /// Runs one statement, and gives each row of its result to `visit`.
  Error run(const char *sql, const std::vector<Value> &values = {},
            llvm::function_ref<Error(Row)> visit = {});
  /// The first column of a statement's one row.
  Expected<int64_t> number(const char *sql);
  /// Commits if `body` succeeds, and rolls back otherwise. `begin` is the opening statement.
  Error transaction(const char *begin, llvm::function_ref<Error()> body);

private:
  Database(Path file, sqlite3 *connection);
  Error trouble() const;

  Path file;
  std::unique_ptr<sqlite3, int (*)(sqlite3 *)> connection;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt *)>, std::less<>>
      prepared;
};

} // namespace gpurepro::nightly
