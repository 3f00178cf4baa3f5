// Finds where lines began in a flattened log, whose newlines became spaces.
#include "reproducer/diagnostics/pattern.h"
#include "reproducer/log/command_line.h"
#include "reproducer/log/wrappers/wrappers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

enum class Confidence {
  Sure,      ///< Occurs only at a line's start, so finding it mid-line proves flattening.
  Likely,    ///< Marks a start only in a line that is known to be flattened.
  Command,   ///< As `Likely`, unless the word before it takes a program.
  AfterFile, ///< As `Likely`, if the word before it is a file's name.
};

/// A line starts where `pattern` matches, at the start of the cue's word or up to `words` before.
struct LineStart {
  const char *cues;
  Pattern pattern;
  unsigned words;
  Confidence confidence;
};

const PatternTable<LineStart> &lineStartTable() {
  using enum Confidence;
  // clang-format off
  static const PatternTable<LineStart> table = {
    // Build systems.
    {"] Building|] Linking|] Built|] Generating|] Compiling|] Performing|] compile|] [Prepa]", R"(\[ *[\d,]+(?:%| ?/ ?[\d,]+)\] )", 2, Sure},
    {"make[|make: ", R"((?:g|mingw32-)?make(?:\[\d+\])?: )", 0, Sure},
    {"ninja: ", "ninja: (?:build|Entering|error)", 0, Sure},
    {"FAILED: ", "FAILED: ", 0, Sure},
    {"ERROR: ", R"(ERROR: (?:/|[A-Z]:|Build did|Failed|process ))", 0, Sure},
    {"INFO: |WARNING: ", "(?:INFO|WARNING): ", 0, Likely},
    {"Target //|Use --verbose_f|Use --sandbox|# Configuration|# Execution pl", "Target //|Use --|# ", 0, Sure},
    {"-- The |-- Config|-- Check|-- Detect|-- Build|-- Found", "-- ", 0, Likely},
    {"CMake Error|CMake Warning|Call Stack (", "CMake |Call ", 0, Sure},
    {"Compiler: |Build flags:|Id flags:|The output was|Change Dir:|Run Build Command|# --error", "[A-Z#]", 0, Likely},
    {" #$ _| #$ \"| #$ g| #$ c| #$ p| #$ r| #$ P| #$ L", "#", 0, Likely},
    {"Compiling CUDA source|Done building|Build started|CUDACOMPILE|error occurred|cargo:|Caused by:|Repro command:|Failed to build", R"(\w)", 0, Likely},
    {"error MSB", R"([A-Z]:\\.*error MSB)", 8, Sure},
    {"Traceback (most", "Traceback", 0, Sure},
    {"File \"", R"(File "[^"]*", line )", 0, Sure},
    {"Error: |Exception: ", R"([\w.]+(?:Error|Exception): )", 0, Likely},
    {"[  FAILED  ]|[ RUN      ]|[       OK ]|========|##[error]", R"(\[|={8}|##)", 0, Likely},
    {".cc:1|.cc:2|.cc:3|.cc:4|.cc:5|.cc:6|.cc:7|.cc:8|.cc:9", R"((?:\d{4}-\d\d-\d\d [\d:.]+: [IWEF]|[IWEF]\d{4} [\d:.]+ +\d+|\d{10}\.\d+:) \S+\.cc:\d+[\]:])", 3, Sure},

    // Commands.
    {"nvcc |nvcc.exe|hipcc |clang|ptxas -|llc -|llc-1|llc-2|opt-1|opt-2|g++ -|/gcc | gcc |c++ -|/c++ |bin/cc |/cmake ",
     R"((?:\[\d+/\d+\] |\+ |\S+@\S+\$ |\$ )?(?:cd \S+ && |: && )?(?:\S*ccache )?(?:[^\s=-][^\s=]*[/-])?)"
     R"((?:nvcc|hipcc|(?:amd)?clang(?:\+\+)?|ptxas|llc|opt|[gc]\+\+|g?cc|cmake)(?:-\d+|\.exe)? +["']?(?:--?\w|\S+\.(?:cu|hip|cpp|ll) ))", 5, Command},

    // Diagnostics.
    {"ptxas ", R"(ptxas (?:(?:application ptx input|\S+), line \d+; )?(?:error|fatal|warning|info) *:)", 0, Likely},
    {"nvcc fatal|nvcc error|nvcc warning|nvlink |fatbinary ", R"(\w+ (?:error|fatal|warning|info) *:)", 0, Likely},
    {": error|: fatal error|: warning|: note|: remark|: catastrophic|: internal|: In |:   required", R"(\S+[\w)>+]: +(?:fatal |catastrophic |internal (?:compiler )?)?(?:(?:error|warning|note|remark)(?: [#C]\S+)? ?:|In |required))", 0, Likely},
    {"error: |fatal error: ", "(?:fatal )?error: (?:error in backend|Broken module|command '|failed to run|subprocess-|builder for)", 1, Likely},
    {" error: ", "error: ", 0, AfterFile},
    {"LLVM ERROR|In file included|Remark: |PLEASE |Stack dump|compilation terminated|Compilation terminated|terminate called|UNREACHABLE", R"(\w)", 0, Likely},
    {"detected in the comp| generated", R"(\d+ (?:catastrophic )?(?:error|warning)s? (?:detected|generated))", 3, Sure},
    {"Program arguments|Running pass|<eof> parser|Code generation|Optimizer", R"(\d+\.\s+\S)", 1, Sure},
    {" 0x0000", R"(#\d+ 0x|\d+ +\S+ +0x0000\w{12}\b)", 2, Likely},
    {"clang version|Target: |Thread model|InstalledDir", R"((?:Debian |Ubuntu |AMD )clang version \d|Target: |Thread|Inst)", 1, Likely},
    {"Segmentation fault|Aborted|Killed|Bus error|Illegal instr", R"(\w)", 0, Command},
    {"Global is |Global variable |<unnamed>: ", "Global|<unnamed>: ", 0, Likely},
    {"\"gpu.module\"|module attributes|#blocked = |; ModuleID|`ptxas` |please share|nvrtc compilation|CUDA kernel errors", R"(["#;`a-zA-Z])", 0, Likely},
  };
  // clang-format on
  return table;
}

size_t wordStart(StringRef text, size_t at) {
  size_t floor = at - std::min<size_t>(at, 400);
  while (at > floor && text[at - 1] != ' ' && text[at - 1] != '\t')
    --at;
  return at;
}

size_t previousWord(StringRef text, size_t start) {
  size_t floor = start - std::min<size_t>(start, 40);
  while (start > floor && (text[start - 1] == ' ' || text[start - 1] == '\t'))
    --start;
  return wordStart(text, start);
}

/// True if the word before `start` takes what follows as its value: `-ccbin g++`, `LLVM ERROR`.
bool belongsToPrevious(StringRef text, size_t start, Confidence confidence) {
  StringRef previous = text.slice(previousWord(text, start), start).rtrim();
  constexpr StringRef introducers[] = {"LLVM", "error:", "output:", "RuntimeError:", "command:"};
  constexpr StringRef takePrograms[] = {
      "-ccbin", "--compiler-bindir", "--", "\\", "&&", "time", "-x", "line"};
  if (llvm::is_contained(introducers, previous))
    return true;
  if (confidence == Confidence::AfterFile)
    return !previous.contains('.') || !llvm::isAlnum(previous.back());
  // A shell names the process that died, and then its command.
  if (confidence == Confidence::Command && text.take_front(start).take_back(60).contains(": line "))
    return true;
  bool label = previous.ends_with("]") &&
               (previous.starts_with("[") || llvm::any_of(previous, llvm::isDigit));
  return confidence == Confidence::Command &&
         (llvm::is_contained(takePrograms, previous) || label ||
          (previous.ends_with(":") && !previous.ends_with("):")));
}

struct Start {
  size_t offset;
  Confidence confidence;
};

std::vector<Start> startsIn(StringRef text) {
  const PatternTable<LineStart> &table = lineStartTable();
  std::vector<Start> starts;
  std::optional<std::pair<unsigned, size_t>> last;
  table.finder.search(text, [&](unsigned index, size_t at) {
    const LineStart &row = table.rows[index];
    std::optional<size_t> found;
    size_t start = wordStart(text, at + (text[at] == ' '));
    // A row of equals signs matches its cue at every offset, so check each word once.
    if (std::pair word(index, start); std::exchange(last, word) == word)
      return true;
    for (unsigned back = 0; back <= row.words; ++back, start = previousWord(text, start)) {
      // A match must reach the cue's word, or it belongs to an earlier line.
      size_t length = row.pattern.lengthAt(text.substr(start, 600));
      if (length && (back == 0 || start + length >= at))
        found = start;
      if (start == 0 || (found && row.confidence == Confidence::Sure))
        break;
    }
    if (found && !belongsToPrevious(text, *found, row.confidence))
      starts.push_back({*found, row.confidence});
    return true;
  });
  std::ranges::sort(starts, {}, &Start::offset);
  return starts;
}

/// Adds one recovered line. Two spaces after a message were a newline, so the text is split there.
void addPiece(std::vector<Line> &lines, StringRef text, uint64_t number) {
  static const Pattern message(
      R"((?:\S+ ){0,4}?(?:error|fatal|note|ERROR)(?: #[\w-]+)? *: +\S(?:[^ ]|\. +[A-Z]|:  +| +:| [^ ])*)");
  text = text.rtrim(' ');
  bool mayRunOn = text.take_front(400).contains(':') && text.take_front(4098).contains("  ");
  size_t length = mayRunOn ? message.lengthAt(text.take_front(4096)) : 0;
  if (length && text.substr(length).starts_with("  ")) {
    lines.push_back({text.take_front(length), number, true});
    text = text.drop_front(length + 1);
  }
  // A very long piece is many unrecognized lines. Split it into short pieces, so that each cue in
  // it costs only a short search.
  constexpr size_t longestLine = 4096;
  constexpr size_t piece = 512;
  if (text.size() > longestLine && !findProgram(text.take_front(piece)) &&
      !text.take_front(piece).contains("module"))
    for (size_t size = longestLine, end; (end = text.find(' ', size)) != StringRef::npos;
         size = piece) {
      lines.push_back({text.take_front(end), number, true});
      text = text.drop_front(end + 1);
    }
  lines.push_back({text, number, true});
}

} // namespace

std::vector<size_t> lineStartsIn(StringRef text) {
  std::vector<size_t> offsets;
  for (Start start : startsIn(text))
    if (offsets.empty() || offsets.back() != start.offset)
      offsets.push_back(start.offset);
  return offsets;
}

bool cutAtLineStarts(Block &block) {
  size_t shortest = block.isShort() ? 2 * narrowestWrap : 1000;
  bool alone = block.lines.size() <= 2 ||
               (block.lines.back().number == block.lines.front().number && block.mayContain('\r'));
  auto mayBeFlat = [&](const Line &line) {
    return !line.cut && (alone || line.text.size() >= shortest);
  };
  if (llvm::none_of(block.lines, mayBeFlat))
    return false;
  std::vector<Line> lines;
  for (const Line &line : block.lines) {
    std::vector<Start> starts = mayBeFlat(line) ? startsIn(line.text) : std::vector<Start>();
    size_t indent = starts.empty() ? 0 : line.text.find_first_not_of(' ');
    std::erase_if(starts, [&](Start start) { return start.offset <= indent; });
    if (!(alone && !starts.empty()) &&
        !llvm::is_contained(llvm::map_range(starts, [](Start start) { return start.confidence; }),
                            Confidence::Sure) &&
        starts.size() < 3) {
      lines.push_back(line);
      continue;
    }
    size_t from = 0;
    for (Start start : starts)
      if (start.offset > from)
        addPiece(lines, line.text.slice(std::exchange(from, start.offset), start.offset),
                 line.number);
    addPiece(lines, line.text.substr(from), line.number);
  }
  block.lines = std::move(lines);
  // Report no change: any wrapping detected in the pieces would be a coincidence.
  return false;
}

} // namespace gpurepro
