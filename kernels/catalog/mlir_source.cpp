#include "kernels/catalog/sources.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <re2/re2.h>

namespace gpurepro::kernels {
namespace {

std::string constant(Element element, int value) {
  std::string number = std::to_string(value);
  if (isOneOf(element, Complexes))
    return "complex.constant [" + number + ".0 : $P, 0.0 : $P] : $T";
  return "arith.constant " + number + (isOneOf(element, Floats) ? ".0" : "");
}

/// The body's lines, then the store of its result.
Strings computation(const Kernel &kernel) {
  const Body &body = kernel.formula->body;
  ElementFacts input = factsOf(kernel.input);
  std::string text = body.text ? body.text : body.write(kernel.input, kernel.output);
  for (const auto &[name, value] : {std::pair<std::string, int>{"%bits", 8 * input.bytes},
                                    {"%minusOne", -1},
                                    {"%one", 1},
                                    {"%zero", 0}})
    if (StringRef(text).contains(name))
      text = name + " = " + constant(kernel.input, value) + ";" + text;
  Strings lines;
  std::string result;
  for (StringRef statement : llvm::split(text, ';')) {
    statement = statement.trim();
    if (statement.empty())
      continue;
    result = statement.split(' ').first;
    if (statement == result && statement != "}")
      continue;
    std::string line = statement.str();
    if (!statement.contains(" : ") && statement != "}")
      line += " : $T";
    static const RE2 type(R"(\$T)"), part(R"(\$P)"), integer(R"(\$I)");
    RE2::GlobalReplace(&line, type, input.mlir);
    RE2::GlobalReplace(&line, part, factsOf(input.part).mlir);
    RE2::GlobalReplace(&line, integer, "i" + std::to_string(8 * input.bytes));
    lines.push_back(line);
  }
  lines.push_back(llvm::formatv("memref.store {0}, %out[%index] : memref<?x{1}>", result,
                                factsOf(kernel.output).mlir));
  return lines;
}

/// MLIR that computes a thread's element index and opens the bounds check.
Strings indexing(const Kernel &kernel) {
  Strings lines = {
      llvm::formatv("%tile = arith.constant {0} : index", kernel.op->tile * kernel.unroll()),
      "%block = gpu.block_id x", "%thread = gpu.thread_id x",
      "%start = arith.muli %block, %tile : index", "%left = arith.subi %count, %start : index"};
  std::string offset = "%thread";
  if (kernel.unroll() > 1) {
    offset = "%offset";
    llvm::append_values(lines, "%c0 = arith.constant 0 : index", "%c1 = arith.constant 1 : index",
                        llvm::formatv("%unroll = arith.constant {0} : index", kernel.unroll()),
                        "%first = arith.muli %thread, %unroll : index",
                        "scf.for %lane = %c0 to %unroll step %c1 {",
                        "%offset = arith.addi %first, %lane : index");
  }
  llvm::append_values(lines, "%inside = arith.cmpi slt, " + offset + ", %left : index",
                      "scf.if %inside {", "%index = arith.addi %start, " + offset + " : index");
  return lines;
}

void appendFunction(Strings &lines, const Kernel &kernel, const Form &form) {
  std::string parameters;
  Strings loads;
  std::vector<Element> operands = kernel.operands();
  for (auto [index, element] : llvm::enumerate(operands)) {
    bool scalar = form.scalarOperand == index;
    std::string type = llvm::formatv("memref<{0}{1}>", scalar ? "" : "?x", factsOf(element).mlir);
    parameters += llvm::formatv(", %{0}s: {1}", "xyz"[index], type);
    loads.push_back(llvm::formatv("%{0} = memref.load %{0}s[{1}] : {2}", "xyz"[index],
                                  scalar ? "" : "%index", type));
  }
  std::string attributes =
      llvm::formatv("known_block_size = array<i32: {0}, 1, 1>", kernel.op->tile);
  if (kernel.unroll() > 1)
    attributes += llvm::formatv(", {0} = {1}", unrollAttribute, kernel.unroll());
  lines.push_back(llvm::formatv(
      "gpu.func @{0}(%count: index{1}, %out: memref<?x{2}>) kernel attributes {{{3}} {{",
      form.symbol, parameters, factsOf(kernel.output).mlir, attributes));
  llvm::append_range(lines, indexing(kernel));
  llvm::append_range(lines, loads);
  llvm::append_range(lines, computation(kernel));
  lines.insert(lines.end(), kernel.unroll() > 1 ? 2 : 1, "}");
  llvm::append_values(lines, "gpu.return", "}");
}

std::string printModule(const std::string &name, const Strings &lines) {
  std::string text = "gpu.module @" + name + " {\n";
  size_t depth = 1;
  for (const std::string &line : lines) {
    depth -= line == "}";
    text += std::string(2 * depth, ' ') + line + "\n";
    depth += line.ends_with("{");
  }
  return text + "}\n";
}

} // namespace

std::string mlirSource(const std::vector<Kernel> &kernels) {
  Strings lines;
  for (const Kernel &kernel : kernels)
    for (const Form &form : kernel.forms())
      appendFunction(lines, kernel, form);
  return printModule(kernels.size() == 1 ? kernels.front().symbol() : "kernels", lines);
}

std::string mlirSource(const Kernel &kernel, const Form &form) {
  Strings lines;
  appendFunction(lines, kernel, form);
  return printModule(form.symbol, lines);
}

} // namespace gpurepro::kernels
