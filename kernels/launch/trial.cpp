#include "kernels/launch/trial.h"

#include "kernels/drivers/worker_stage.h"
#include "kernels/launch/inputs.h"

#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

#include <set>

namespace gpurepro {
namespace {

using namespace kernels;
using launcher::Argument;

/// TensorFlow's kernels assume 16.
constexpr uint64_t alignment = 16;
/// A kernel that forgets its bounds check stays inside the buffers, where it is caught.
constexpr uint64_t slack = 1 << 18;
/// For a kernel that the catalog does not have.
constexpr Tolerance unknownTolerance = {16};

bool sameInMemory(Element left, Element right) {
  auto isWhole = [](Element element) { return isOneOf(element, Bools | Integers); };
  return left == right ||
         (isWhole(left) && isWhole(right) && factsOf(left).bytes == factsOf(right).bytes);
}

/// The operands' types, then the result's.
std::vector<Element> typesOf(const Kernel &kernel) {
  std::vector<Element> types = kernel.operands();
  types.push_back(kernel.output);
  return types;
}

std::optional<Kernel> catalogKernel(const Interface &interface) {
  std::optional<Kernel> kernel = findKernel(interface.symbol);
  bool fits =
      kernel && std::ranges::equal(interface.buffers, typesOf(*kernel),
                                   [](const Buffer &buffer, Element type) {
                                     return sameInMemory(buffer.element.value_or(type), type);
                                   });
  return fits ? kernel : std::nullopt;
}

Scalar operandAt(const Trial &trial, const TrialOperand &operand, size_t index) {
  return loadElement(operand.element, StringRef(trial.inputs).substr(operand.offset),
                     operand.isScalar ? 0 : index);
}

/// Adds one kernel's launches to a trial.
class Planner {
public:
  Planner(Trial &trial, const Interface &interface, uint64_t seed)
      : trial(trial), interface(interface), kernel(catalogKernel(interface)),
        engine(seed ^ llvm::xxh3_64bits(interface.symbol)) {
    for (const Buffer &buffer : interface.buffers)
      types.push_back(buffer.element.value_or(Element::I8));
    if (kernel)
      types = typesOf(*kernel);
    block = interface.block ? interface.block : kernel ? kernel->op->tile : 0;
  }

  Error addLaunches() {
    if (block == 0)
      return unavailable("the module does not say how many threads a block of " + interface.symbol +
                         " has");
    uint64_t tile = block * interface.unroll;
    std::set<uint64_t> sizes = {1,        block - 1, block,    block + 1,
                                tile - 1, tile,      tile + 1, 2 * tile + 3};
    sizes.erase(0);
    constexpr uint64_t shortSize = 48;
    size_t scalarEdges = 0;
    for (unsigned index = 0; index + 1 < types.size(); ++index) {
      const InputValues &made = values.emplace_back(types[index], kernel);
      bool isScalar = interface.buffers[index].isScalar;
      operands.push_back({types[index], 0, isScalar});
      if (isScalar)
        scalarEdges = std::max(scalarEdges, made.edges().size());
      else
        operands.back().offset =
            addInput(made.array(std::max(*sizes.rbegin(), shortSize), index, engine));
    }
    for (size_t edge = 0; edge < scalarEdges; ++edge)
      addLaunch(shortSize, edge);
    for (uint64_t size : sizes)
      addLaunch(size, std::nullopt);
    return Error::success();
  }

private:
  uint64_t addInput(const std::string &bytes) {
    uint64_t offset = llvm::alignTo(trial.inputs.size(), alignment);
    trial.inputs.resize(offset);
    trial.inputs += bytes;
    return offset;
  }

  launcher::Comparison comparison() const {
    ElementFacts result = factsOf(types.back());
    Tolerance tolerance = kernel ? kernel->formula->tolerance : unknownTolerance;
    return {isOneOf(types.back(), Floats | Complexes), factsOf(result.part).bytes,
            result.kind == Complexes ? 2U : 1U, tolerance.ulps, tolerance.floor};
  }

  /// Scalar operands take their `edge`th edge value, or else a random one.
  void addLaunch(uint64_t count, std::optional<size_t> edge) {
    launcher::Plan &plan = trial.plan;
    launcher::KernelLaunch launch = {
        .symbol = interface.symbol,
        .grid = static_cast<unsigned>(llvm::divideCeil(count, block * interface.unroll)),
        .block = static_cast<unsigned>(block),
        .output = llvm::alignTo(plan.outputBytes + launcher::guardBytes, alignment),
        .count = count,
        .comparison = comparison()};
    plan.outputBytes = launch.output + count * launch.comparison.bytes() + launcher::guardBytes;
    Argument::Kind index = interface.indexBits == 32 ? Argument::Int32 : Argument::Int64;
    auto addMemref = [&](Argument pointer, bool isScalar) {
      llvm::append_values(launch.arguments, pointer, pointer, Argument{index, 0});
      if (!isScalar)
        llvm::append_values(launch.arguments, Argument{index, count}, Argument{index, 1});
    };
    launch.arguments = {{index, count}};
    for (auto [operand, made] : llvm::zip(operands, values)) {
      if (operand.isScalar)
        operand.offset =
            addInput(bytesOf(operand.element, edge ? made.edges()[*edge % made.edges().size()]
                                                   : made.random(engine)));
      addMemref({Argument::Input, operand.offset}, operand.isScalar);
    }
    addMemref({Argument::Output, launch.output}, false);
    plan.launches.push_back(launch);
    trial.launches.push_back({operands, types.back(), kernel});
  }

  Trial &trial;
  const Interface &interface;
  std::optional<Kernel> kernel;
  std::mt19937_64 engine;
  uint64_t block = 0;
  std::vector<Element> types;
  std::vector<InputValues> values;
  std::vector<TrialOperand> operands;
};

} // namespace

Expected<Trial> planTrial(Workers &workers, const std::string &mlir, const std::string &arch,
                          uint64_t seed) {
  Expected<std::vector<Interface>> interfaces =
      workers.call(mlirWorker(), InspectRequest{mlir, arch});
  if (!interfaces)
    return cannotTell(interfaces.takeError());
  constexpr size_t mostKernels = 128;
  if (interfaces->size() > mostKernels)
    return unavailable("the module has more than " + counted(mostKernels, "kernel"));
  Trial trial;
  for (const Interface &interface : *interfaces)
    TRY(Planner(trial, interface, seed).addLaunches());
  trial.inputs.append(slack, '\0');
  trial.plan.outputBytes += slack;
  return trial;
}

Expected<std::string> catalogOutputs(const Trial &trial) {
  std::string outputs(trial.plan.outputBytes, launcher::guardByte);
  for (auto [launch, meaning] : llvm::zip(trial.plan.launches, trial.launches)) {
    if (!meaning.kernel)
      return unavailable("the catalog has no kernel " + launch.symbol +
                         " with these arguments, so there is nothing to compare its results with");
    for (size_t index = 0; index < launch.count; ++index) {
      std::array<Scalar, 3> values;
      for (auto [value, operand] : llvm::zip(values, meaning.operands))
        value = operandAt(trial, operand, index);
      std::string result =
          bytesOf(meaning.result, meaning.kernel->formula->evaluate(meaning.kernel->input, values));
      result.copy(&outputs[launch.output + index * result.size()], result.size());
    }
  }
  return outputs;
}

std::string judgeOutputs(const Trial &trial, StringRef expected, StringRef actual,
                         StringRef referenceName) {
  std::optional<launcher::Mismatch> mismatch = firstMismatch(trial.plan, expected, actual);
  if (!mismatch)
    return "";
  std::string text = mismatch->describe(trial.plan);
  if (mismatch->inGuard)
    return text;
  const launcher::KernelLaunch &launch = trial.plan.launches[mismatch->launch];
  const TrialLaunch &meaning = trial.launches[mismatch->launch];
  auto resultIn = [&](StringRef outputs) {
    return printScalar(
        loadElement(meaning.result, outputs.substr(launch.output), mismatch->element));
  };
  for (auto [index, operand] : llvm::enumerate(meaning.operands))
    text += std::string("  ") + "xyz"[index] + " = " +
            printScalar(operandAt(trial, operand, mismatch->element)) + "\n";
  text += "  got " + resultIn(actual) + ", expected " + resultIn(expected);
  if (launch.comparison.floating)
    text += " within " + std::to_string(launch.comparison.ulps) + " ULP";
  return text + ", by " + referenceName.str() + "\n";
}

} // namespace gpurepro
