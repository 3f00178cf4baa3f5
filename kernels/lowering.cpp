#include "kernels/lowering.h"

#include "backends/support/regex.h"
#include "backends/toolchain/sources/conda.h"
#include "kernels/worker_spec.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

namespace gpurepro::kernels {
namespace {

/// A cache entry. Its lock makes concurrent callers wait for the first caller's result.
struct Answer {
  std::mutex mutex;
  std::optional<Lowered> lowered;
};

std::shared_ptr<Answer> answerTo(const LowerRequest &request) {
  constexpr size_t capacity = 256;
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<Answer>> answers;
  std::string key = digest(printJson(toJson(request)));
  std::lock_guard guard(mutex);
  if (answers.size() >= capacity)
    answers.clear();
  return answers.try_emplace(key, std::make_shared<Answer>()).first->second;
}

Expected<Lowered> ask(Workers &workers, LowerRequest request) {
  // Let the worker read every fetched toolchain, so that one worker serves all of them.
  Path fetched = realPath(CondaSource::folder());
  std::set<Path> readable = {fetched};
  for (std::string &library : request.libraries) {
    library = realPath(library);
    if (!isInside(library, fetched))
      readable.insert(Path(library).parent_path());
  }
  if (request.libraries.empty())
    readable.clear();
  Lowered lowered = TRY(workers.call(mlirWorker({readable.begin(), readable.end()}), request));
  if (request.emit == Emit::Object) {
    std::vector<char> bytes;
    TRY(llvm::decodeBase64(lowered.code, bytes));
    lowered.code.assign(bytes.begin(), bytes.end());
  }
  return lowered;
}

} // namespace

Expected<Lowered> lower(Workers &workers, const LowerRequest &request) {
  std::shared_ptr<Answer> answer = answerTo(request);
  std::lock_guard guard(answer->mutex);
  if (!answer->lowered)
    answer->lowered = TRY(ask(workers, request));
  return *answer->lowered;
}

bool callsDeviceLibrary(StringRef mlir) {
  // On AMD, the block and grid sizes also come from a device library.
  constexpr std::array signs = {"__nv_",        "__ocml_",   "__ockl_",     "math.",
                                "arith.remf",   "sreg.ntid", "sreg.nctaid", "gpu.block_dim",
                                "gpu.grid_dim", "numf"};
  static const LazyRE2 complexOperation = {R"(complex\.(\w+))"};
  constexpr std::array plain = {"re",  "im",  "create", "constant", "add",
                                "sub", "neg", "conj",   "eq",       "neq"};
  return llvm::any_of(signs, [&](const char *sign) { return mlir.contains(sign); }) ||
         llvm::any_of(allGroups(mlir, *complexOperation),
                      [&](const std::string &name) { return !llvm::is_contained(plain, name); });
}

std::string devicePipeline(const Architecture &arch) {
  std::string toDevice = arch.vendor == Vendor::Rocm
                             ? "convert-gpu-to-rocdl{chipset=" + arch.processor + "}"
                             : "convert-gpu-to-nvvm{index-bitwidth=32}";
  return "builtin.module(gpu.module(convert-complex-to-standard,convert-scf-to-cf," + toDevice +
         ",reconcile-unrealized-casts,canonicalize))";
}

std::string libraryControls(const Architecture &arch) {
  // The last two digits are the minor version and the stepping, in hexadecimal.
  StringRef digits = StringRef(arch.processor).drop_front(3);
  unsigned major = 0;
  digits.drop_back(2).getAsInteger(10, major);
  unsigned version = major * 1000 + llvm::hexDigitValue(digits.take_back(2).front()) * 100 +
                     llvm::hexDigitValue(digits.back());
  const std::tuple<const char *, unsigned, unsigned> controls[] = {
      {"finite_only_opt", 8, 0},          {"daz_opt", 8, 0},
      {"unsafe_math_opt", 8, 0},          {"correctly_rounded_sqrt32", 8, 1},
      {"wavefrontsize64", 8, major < 10}, {"ABI_version", 32, 500},
      {"ISA_version", 32, version}};
  std::string text;
  for (auto [name, bits, value] : controls)
    text += llvm::formatv("@__oclc_{0} = linkonce_odr addrspace(4) constant i{1} {2}\n", name, bits,
                          value);
  return text;
}

std::string workerRelease() { return "LLVM " + std::to_string(LLVM_VERSION_MAJOR); }

} // namespace gpurepro::kernels
