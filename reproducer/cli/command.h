// What each subcommand's file provides, and gets. Only main.cpp includes the option parser, which
// is slow to compile: a subcommand describes its options as rows.
#pragma once

#include "reproducer/replay/session.h"

#include <variant>

namespace gpurepro::cli {

enum ExitCode { Done = 0, NotDone = 1, BadUsage = 2, LostToolchain = 3 };

/// The options that every subcommand takes.
struct Common {
  Settings settings;
  bool json = false;
};

struct OptionRow {
  /// `--flag`, `--option VALUE`, `NAME` for a required positional argument, or `[NAME]` for an
  /// optional one.
  const char *name;
  std::variant<bool *, std::string *, Strings *, unsigned *> value;
  const char *help;
};

struct Subcommand {
  /// `scan`, or `toolchains list` for one in a group.
  const char *name;
  const char *summary;
  const char *example;
  std::vector<OptionRow> options;
  /// Returns the exit status. Owns what `options` point to.
  std::function<Expected<int>(const Common &)> run;
};

/// One line of standard output.
void printLine(StringRef line);
void printJsonLine(const json::Value &value);

/// `text` and spaces up to `width`, at least one.
std::string padded(StringRef text, size_t width);

enum class Style { Bold, Dim, Red, Green, Yellow };
/// `text` made printable, and coloured when standard output is a terminal.
std::string styled(Style style, StringRef text);

} // namespace gpurepro::cli
