#include "kernels/catalog/catalog.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

#include <re2/re2.h>

namespace gpurepro::kernels {
namespace {

std::vector<Element> elementsOf(unsigned kinds) {
  std::vector<Element> elements;
  for (size_t index = 0; index < spellings(Element{}).size(); ++index)
    if (isOneOf(static_cast<Element>(index), kinds))
      elements.push_back(static_cast<Element>(index));
  return elements;
}

std::vector<Element> parseTypes(StringRef list) {
  static const std::map<std::string, Kinds> groups = {
      {"F", Floats}, {"C", Complexes}, {"S", Signed}, {"U", Unsigned}};
  std::vector<Element> elements;
  for (const std::string &word : splitList(list, ' '))
    if (groups.contains(word))
      llvm::append_range(elements, elementsOf(groups.at(word)));
    else
      elements.push_back(*parseEnum<Element>(word));
  return elements;
}

std::vector<Element> outputsOf(const Op &op, Element input) {
  std::vector<Element> outputs = elementsOf(Everything);
  std::erase_if(outputs, [&](Element output) {
    switch (op.result) {
    case Result::Same:
      return output != input;
    case Result::Bool:
      return output != Element::I1;
    case Result::Part:
      return output != factsOf(input).part;
    case Result::Complex:
      return !isOneOf(output, Complexes) || factsOf(output).part != input;
    case Result::Any:
      break;
    }
    return false;
  });
  return outputs;
}

std::optional<Kernel> makeKernel(const Op &op, Element input, Element output) {
  Mode mode = Mode::Ahead;
  for (Mode other : {Mode::AheadAndJit, Mode::Jit})
    if (llvm::is_contained(parseTypes(op.types[static_cast<size_t>(other)]), input))
      mode = other;
  for (const Formula &formula : op.formulas)
    if (isOneOf(input, formula.inputs) && isOneOf(output, formula.outputs))
      return Kernel{&op, &formula, input, output, mode};
  return std::nullopt;
}

/// Takes `ui64` or `dt_uint64` off the end of a name in lower case.
std::optional<Element> takeType(StringRef &name) {
  for (Element element : elementsOf(Everything))
    if (name.consume_back("_" + spell(element)) ||
        name.consume_back("_" + StringRef(factsOf(element).tensorflow).lower()))
      return element;
  return std::nullopt;
}

std::string withoutUnderscores(std::string name) {
  std::erase(name, '_');
  return name;
}

} // namespace

std::string Kernel::name() const {
  return std::string(op->name) + "_" + spell(input) + "_" + spell(output);
}

std::string Kernel::symbol() const {
  std::string capitalised;
  for (std::string word : splitList(op->name, '_')) {
    word.front() = llvm::toUpper(word.front());
    capitalised += word;
  }
  return capitalised + "_GPU_" + factsOf(input).tensorflow + "_" + factsOf(output).tensorflow +
         "_kernel";
}

std::string Kernel::stem() const {
  return std::string(op->name) + "_gpu_" + op->name + "_kernels_gpu_" + spell(input) + "_" +
         spell(output);
}

unsigned Kernel::unroll() const {
  if (!isOneOf(input, Floats | Complexes))
    return 1;
  switch (op->unroll) {
  case Unroll::None:
    break;
  case Unroll::Twice:
    return 2;
  case Unroll::Four:
    return 4;
  case Unroll::FourUnlessComplex:
    return isOneOf(input, Complexes) ? 1 : 4;
  case Unroll::SixteenBytes:
    return 16 / factsOf(input).bytes;
  }
  return 1;
}

std::vector<Element> Kernel::operands() const {
  if (op->operands == Operands::ConditionAndTwo)
    return {Element::I1, input, input};
  return std::vector(op->operands == Operands::One ? 1 : 2, input);
}

std::vector<Form> Kernel::forms() const {
  if (op->operands != Operands::Two)
    return {{symbol()}};
  return {{symbol(), 0}, {symbol() + "_0", 1}, {symbol() + "_1"}};
}

const std::vector<Kernel> &catalog() {
  static const std::vector<Kernel> kernels = [] {
    std::vector<Kernel> all;
    for (const Op &op : opTable())
      for (const char *types : op.types)
        for (Element input : parseTypes(types))
          for (Element output : outputsOf(op, input))
            all.push_back(*makeKernel(op, input, output));
    return all;
  }();
  return kernels;
}

std::optional<Kernel> findKernel(StringRef name) {
  static const RE2 wrapped(
      R"((?:.*[/:@])?(?:generate_|_mlir_ciface_)?(\w+?))"
      R"((?:_kernel|_generator|_gen_test|_mlir|_cubin|_hsaco|_\d+)*(?:\.\w+)*)");
  static const RE2 vendor(R"(_gpu(?:_\w+_kernels_gpu)?$)");
  std::string core;
  if (!RE2::FullMatch(name.trim(" '\"").lower(), wrapped, &core))
    return std::nullopt;
  StringRef rest = core;
  std::optional<Element> last = takeType(rest);
  // Early TensorFlow releases put only the input type in the name.
  std::optional<Element> first = takeType(rest);
  std::string opName = rest.str();
  RE2::Replace(&opName, vendor, "");
  auto op = llvm::find_if(opTable(), [&](const Op &row) {
    return withoutUnderscores(row.name) == withoutUnderscores(opName);
  });
  if (!last || op == opTable().end())
    return std::nullopt;
  std::vector<Element> outputs = outputsOf(*op, first.value_or(*last));
  if (first ? !llvm::is_contained(outputs, *last) : outputs.size() != 1)
    return std::nullopt;
  return makeKernel(*op, first.value_or(*last), first ? *last : outputs.front());
}

Expected<std::vector<Kernel>> selectKernels(const Strings &patterns) {
  std::vector<Kernel> selected;
  for (const std::string &pattern : patterns) {
    std::vector<Kernel> matches;
    if (std::optional<Kernel> named = findKernel(pattern))
      matches = {*named};
    else if (auto glob = llvm::expectedToStdOptional(llvm::GlobPattern::create(pattern)))
      llvm::copy_if(catalog(), std::back_inserter(matches),
                    [&](const Kernel &kernel) { return glob->match(kernel.name()); });
    if (matches.empty())
      return badInput("the catalog has no kernel '" + abbreviate(printable(pattern), 200) + "'",
                      "see the names with: gpurepro kernels list");
    for (const Kernel &match : matches)
      if (llvm::none_of(selected, [&](const Kernel &kernel) {
            return kernel.op == match.op && kernel.input == match.input &&
                   kernel.output == match.output;
          }))
        selected.push_back(match);
  }
  return selected;
}

} // namespace gpurepro::kernels
