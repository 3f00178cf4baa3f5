#include "reproducer/steps/reconstruct/ptx_probe.h"

#include "reproducer/diagnostics/wording.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

namespace gpurepro {
namespace {

constexpr std::array carriersOfModifiers = {"cvt.rn", "add", "fma.rn", "atom.add", "ld"};
constexpr std::array modifiers = {"",
                                  ".sync",
                                  ".aligned",
                                  ".sync.aligned",
                                  ".approx",
                                  ".rn",
                                  ".add",
                                  ".sync.add",
                                  ".shared",
                                  ".global",
                                  ".ca.shared.global",
                                  ".sync.aligned.m8n8.x1",
                                  ".init.shared"};
constexpr std::array types = {"",     ".b16", ".b32", ".b64",    ".u32",
                              ".f16", ".f32", ".f64", ".u32.u32"};
constexpr std::array operands = {
    "",           "1",        "%r",           "%r, %r",       "%r, %r, %r",   "%r, %r, %r, %r",
    "%h, %h",     "%h, %r",   "%h, %h, %h",   "%d, %d, %d",   "%r|%p, %r",    "%r, [%d]",
    "{%r}, [%d]", "[%d], %r", "%r, [%d], %r", "%d, [%d], %d", "[%r], [%d], 4"};

} // namespace

const char *const guessRegisters =
    "  .reg .pred %p;\n  .reg .b16 %h;\n  .reg .b32 %r;\n  .reg .b64 %d;\n";

std::string ptxModule(StringRef version, StringRef target, StringRef declarations, StringRef kernel,
                      StringRef body) {
  return (".version " + version + "\n.target " + target + "\n.address_size 64\n\n" + declarations +
          ".visible .entry " + kernel + "(.param .u64 out)\n{\n" + body + "  ret;\n}\n")
      .str();
}

Strings guessStatements(StringRef feature) {
  Strings opcodes = {feature.str()}, statements;
  if (feature.starts_with(".")) {
    opcodes.clear();
    for (const char *carrier : carriersOfModifiers)
      opcodes.push_back(carrier + feature.str());
  }
  for (const std::string &opcode : opcodes)
    for (const char *modifier : modifiers)
      for (const char *type : types)
        for (const char *list : operands)
          if (opcodes.size() == 1 || !*modifier)
            statements.push_back("  " + opcode + modifier + type + (*list ? " " : "") + list + ";");
  return statements;
}

std::optional<std::string> statementThatDraws(StringRef probe, StringRef output,
                                              StringRef message) {
  std::vector<StringRef> lines = splitLines(probe);
  std::optional<std::string> best;
  size_t fewest = SIZE_MAX;
  for (const auto &[number, messages] : ptxErrorsByLine(output)) {
    if (messages[0] == message && messages.size() < fewest && number - 1 < lines.size()) {
      fewest = messages.size();
      best = lines[number - 1].str();
    }
  }
  return best;
}

} // namespace gpurepro
