#include "reproducer/explain/load_error.h"

#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MemoryBuffer.h"

namespace gpurepro {
namespace {

using llvm::support::endian::read16le;
using llvm::support::endian::read32le;
using llvm::support::endian::read64le;

/// A fat binary is a 16-byte header, then entries: kind, header size, payload size and, at 28, the
/// architecture. Bit 20 of the flags at 40 marks code for that architecture alone.
void readFatBinary(StringRef bytes, Strings &targets) {
  constexpr size_t headerBytes = 16, entryBytes = 48;
  constexpr unsigned ptx = 1, elf = 2;
  if (bytes.size() < headerBytes)
    return;
  StringRef entries = bytes.substr(headerBytes, read64le(bytes.data() + 8));
  while (entries.size() >= entryBytes) {
    unsigned kind = read16le(entries.data());
    uint64_t header = read32le(entries.data() + 4), payload = read64le(entries.data() + 8);
    if (header < entryBytes || payload > entries.size())
      return;
    if (kind == ptx || kind == elf)
      addOnce(targets, (kind == ptx ? "compute_" : "sm_") +
                           std::to_string(read32le(entries.data() + 28)) +
                           (read64le(entries.data() + 40) >> 20 & 1 ? "a" : ""));
    entries = entries.substr(header + payload);
  }
}

} // namespace

Strings targetsIn(StringRef binary) {
  static const LazyRE2 codeObject = {R"(amdgcn-amd-amdhsa--(gfx[0-9a-f]{3,4}))", RE2::Latin1};
  constexpr StringRef magic("\x50\xed\x55\xba\x01\x00\x10\x00", 8);
  Strings targets;
  for (size_t at = binary.find(magic); at != StringRef::npos; at = binary.find(magic, at + 1))
    readFatBinary(binary.drop_front(at), targets);
  for (std::string &target : allGroups(binary, *codeObject))
    addOnce(targets, std::move(target));
  return targets;
}

bool canLoad(StringRef gpu, StringRef target) {
  unsigned have = 0, built = 0;
  bool isPtx = target.consume_front("compute_");
  if (!gpu.consume_front("sm_") || (!isPtx && !target.consume_front("sm_")) ||
      gpu.consumeInteger(10, have) || target.consumeInteger(10, built))
    return gpu.split(':').first == target.split(':').first;
  if (target == "a")
    return built == have;
  // The driver compiles PTX for any later GPU; machine code runs only within its major version.
  return built <= have && ((isPtx && target.empty()) || built / 10 == have / 10);
}

Expected<Explanation> explainLoadError(const Failure &failure, const Path &binary,
                                       const Strings &given) {
  static const LazyRE2 loggedGpu = {R"((?:CUDA capability |\()(sm_\d+|gfx\w+))"};
  static const LazyRE2 loggedTargets = {R"(supports CUDA capabilities((?: (?:sm|compute)_\w+)+))"};
  Strings gpus = given.empty() ? allGroups(failure.output, *loggedGpu) : given;
  Strings targets = splitList(firstGroup(failure.output, *loggedTargets), ' ');
  if (!binary.empty()) {
    auto bytes =
        llvm::MemoryBuffer::getFile(binary.string(), false, /*RequiresNullTerminator=*/false);
    if (!bytes)
      return badInput("cannot read " + binary.string() + ": " + bytes.getError().message());
    targets = targetsIn((*bytes)->getBuffer());
    if (targets.empty())
      return failed(binary.string() + " holds no GPU code that can be read",
                    "name the library that has the kernels; compressed HIP bundles cannot be read");
  }
  Explanation explanation = {Nature::LoadError};
  if (!targets.empty())
    explanation.findings.push_back("The program holds code for " + llvm::join(targets, ", ") + ".");
  for (const std::string &gpu : gpus) {
    bool loads = llvm::any_of(targets, [&](StringRef target) { return canLoad(gpu, target); });
    if (!targets.empty())
      addOnce(loads ? explanation.unaffected : explanation.affected, gpu);
    addOnce(explanation.findings,
            "The GPU is " + gpu +
                (targets.empty() ? "."
                 : loads         ? ", which can load that: the failing kernel is in another file."
                                 : ", which can load none of that: build for " + gpu + " too."));
  }
  return explanation;
}

} // namespace gpurepro
