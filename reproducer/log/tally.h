// Folds repeats, and puts together the result of a scan.
#pragma once

#include "reproducer/log/command_line.h"
#include "reproducer/log/versions.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace gpurepro {

/// Failures past this many distinct ones are counted together, so that memory stays bounded.
constexpr size_t mostDistinctFailures = 100000;

constexpr size_t mostUndecided = 16;

/// The failure's source file, joined to the command's folder if the log shows one. May be empty.
std::string fullSourcePath(const Failure &failure);

class Tally {
public:
  /// `laterErrors` are the messages that followed the root diagnostic.
  void addFailure(Failure failure);
  /// True if this message followed an earlier failure's root, so a summary is only repeating it.
  bool isLaterError(StringRef message) const { return later.contains(message); }
  bool hasFailures() const { return !result.failures.empty(); }
  /// Finding a host command is slow, so only a log's first failures are looked into.
  bool wantsUndecided() {
    return result.undecided.size() < mostUndecided && ++lookedInto < 16 * mostUndecided;
  }
  void addUndecided(Failure failure) { result.undecided.push_back(std::move(failure)); }
  void addCause(StringRef message) { causes.add(message); }
  /// Reported only for a log with no failure or cause.
  void addComplaint(StringRef message) { complaints.add(message); }
  void addCommand(CommandLine command);

  ScanResult finish();

  Versions versions;
  uint64_t gpuObjects = 0;

private:
  size_t lookedInto = 0;
  struct Counts {
    void add(StringRef message);

    std::vector<OtherFailure> list;
    llvm::StringMap<size_t> places;
  };

  ScanResult result;
  llvm::StringMap<size_t> places;
  llvm::StringSet<> later;
  llvm::StringSet<> commandDigests;
  Counts causes;
  Counts complaints;
  size_t keptBytes = 0;
};

} // namespace gpurepro
