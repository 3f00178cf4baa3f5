#include "reproducer/cli/outline.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro::cli {
namespace {

constexpr const char *description = R"(.SH DESCRIPTION
.B gpurepro
finds the failing hlo_to_kernel, nvcc, hipcc or clang invocation in a build log,
and reproduces it on real CUDA, ROCm and LLVM toolchains.
It then finds the release that broke it, reduces the input,
tries workarounds, and writes
.I issue.md
with a
.I repro.zip
to attach.
Nothing is ever posted.
.PP
With no command it does that whole job,
and leaves a case folder for each failure.
After an interrupt, the same command goes on where it stopped.
)";

constexpr const char *closing = R"(.SH EXIT STATUS
.TP
.B 0
Done; also for a log with no GPU failure.
.TP
.B 1
It could not be done: not reproduced, or for nightly a new failure.
.TP
.B 2
Bad usage or unreadable input.
.TP
.B 3
nightly found nothing new, but lost a toolchain or GPU.
.SH FILES
.TP
.I $XDG_CACHE_HOME/gpurepro
Fetched toolchains and stored outcomes; by default under
.IR ~/.cache .
.SH SEE ALSO
The manual and the examples, in
.I share/doc/gpurepro
beside the folder that holds the program.
)";

/// One line that roff takes as text.
std::string escaped(StringRef text) {
  std::string line = "\\&";
  for (char letter : text)
    line += letter == '-'    ? "\\-"
            : letter == '\\' ? "\\e"
            : letter == '\'' ? "\\(aq"
                             : std::string(1, letter);
  return line + "\n";
}

std::string optionList(const CommandOutline &command, bool common) {
  std::string list;
  for (const OptionOutline &option : command.options)
    if (option.isCommon == common)
      list += ".TP\n.B\n" +
              escaped(StringRef(llvm::join(option.names, ", ") + " " + option.value).trim()) +
              escaped(option.help);
  return list;
}

std::string exampleOf(const CommandOutline &command) {
  return ".PP\n.EX\n" + escaped(command.example) + ".EE\n";
}

std::string commandSections(const CommandOutline &parent, const std::string &prefix) {
  std::string text;
  for (const CommandOutline &command : parent.subcommands)
    text += command.subcommands.empty()
                ? ".SS " + prefix + command.name + "\n" + escaped(command.summary + ".") +
                      optionList(command, /*common=*/false) + exampleOf(command)
                : commandSections(command, command.name + " ");
  return text;
}

} // namespace

std::string manualPage(const CommandOutline &program, StringRef version) {
  return ".TH GPUREPRO 1 \"\" \"gpurepro " + version.str() + "\"\n" +
         ".SH NAME\ngpurepro \\- reproduce, bisect and reduce the failure in a GPU build's log\n"
         ".SH SYNOPSIS\n.B gpurepro\n.RI [ OPTIONS ] \" LOG\" | CASE ...\n.br\n"
         ".B gpurepro\n.IR COMMAND \" [\" OPTIONS \"] [\" ARGUMENTS ]\n" +
         description + optionList(program, /*common=*/false) + exampleOf(program) +
         ".SH COMMANDS\n" + commandSections(program, "") +
         ".SH OPTIONS\nEvery command takes these.\n" + optionList(program, /*common=*/true) +
         closing;
}

} // namespace gpurepro::cli
