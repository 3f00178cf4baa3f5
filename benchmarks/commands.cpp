// Times each command beside its peer. Started by benchmarks/commands.
#include "backends/process/process.h"
#include "backends/support/clock.h"
#include "backends/support/interrupt.h"
#include "backends/toolchain/toolchains.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace gpurepro {
namespace {

/// Each is a shell's command line. They run in one folder, in the table's order.
struct Row {
  const char *command;
  const char *input;
  const char *ours;
  const char *peerName = "";
  const char *peer = nullptr;
  /// Untimed, before each of our runs.
  const char *before = nullptr;
};

// `small` is the README's example. `large` is a Thrust program that crashes cicc.
constexpr const char *preamble = R"(
  tf=$REPO/examples/tensorflow-fatbinary.log thrust=$REPO/tests/data/cases/cicc-layout-ice-thrust
  small="$tf --toolchain cuda@12.9 --toolchain cuda@13.0"
  both="--toolchain cuda@12.6 --toolchain cuda@12.8"
  large="$thrust/build.log --source-dir $thrust $both"
  compile="-std=c++20 -arch=sm_80 -c $thrust/particles.cu"
  # A copy of a case as it is after the named steps.
  case_after() {
    log=$1 && shift && kept=kept-$(echo "$log $*" | cksum | tr -d ' ')
    if [ ! -d $kept ]; then
      gpurepro reconstruct $log -o $kept
      for step do gpurepro $step $kept/* --toolchain ${log#*--toolchain}; done
    fi
    rm -rf case && cp -r $kept/* case
  }
  copies() { cat $LOGS >piece && yes piece | head -n $(($1 / $(wc -c <piece) + 1)) | xargs cat; }
  nightly() { printf "toolchains = [$1]\narchs = [$2]\nkernels = [$3]\ngpu = 'none'\n" >nightly.toml; }
  echo '__global__ void kernel() {}' >empty.cu
)";

constexpr const char *emptyKernel = "`nvcc -c`, empty kernel",
                     *compileEmpty = "$CUDA_13_0/bin/nvcc -c empty.cu";
constexpr const char *failingCompile = "the failing `nvcc`",
                     *compileLarge = "! $CUDA_12_6/bin/nvcc $compile";

// clang-format off
const Row rows[] = {
    {"LOG", "the example", "gpurepro $small --no-cache", emptyKernel, compileEmpty},
    {"LOG", "Thrust crash", "gpurepro $large --no-cache", failingCompile, compileLarge},
    {"scan", "3 kB", "gpurepro scan $tf", "`grep -cE`", "grep -cE \"$WORDS\" $tf"},
    {"scan", "1 GB", "gpurepro scan big", "`grep -cE`", "grep -cE \"$WORDS\" big", "[ -e big ] || copies 1000000000 >big"},
    {"scan", "1 GB, from a pipe", "cat big | gpurepro scan -", "`grep -cE`", "cat big | grep -cE \"$WORDS\""},
    {"scan", "one line of 100 MB", "gpurepro scan line", "`grep -cE`", "grep -cE \"$WORDS\" line", "[ -e line ] || head -c 100000000 big | tr '\\n' ' ' >line"},
    {"scan", "100,000 distinct errors", "gpurepro scan errors", "", nullptr, "seq -f 'ptxas fatal   : Unresolved extern function f%g' 100000 >errors"},
    {"reconstruct", "the example", "gpurepro reconstruct $small --no-cache", emptyKernel, compileEmpty},
    {"reconstruct", "Thrust crash", "gpurepro reconstruct $large --no-cache", failingCompile, compileLarge},
    {"capture", "a command that passes", "gpurepro capture -- /bin/true", "the command alone", "/bin/true"},
    {"capture", "Thrust crash", "! gpurepro capture -- $CUDA_12_6/bin/nvcc $compile", failingCompile, compileLarge},
    {"replay", "the example", "gpurepro replay case --no-cache", emptyKernel, compileEmpty, "case_after \"$small\""},
    {"replay", "Thrust crash", "gpurepro replay case --no-cache", failingCompile, compileLarge, "case_after \"$large\""},
    {"bisect", "the example", "gpurepro bisect case --toolchain cuda@12.9 --toolchain cuda@13.0 --no-cache", emptyKernel, compileEmpty, "case_after \"$small\""},
    {"bisect", "Thrust crash", "gpurepro bisect case $both --no-cache", "`nvcc` once on each", "! $CUDA_12_6/bin/nvcc $compile && $CUDA_12_8/bin/nvcc $compile", "case_after \"$large\""},
    {"reduce", "the example", "gpurepro reduce case --no-cache", emptyKernel, compileEmpty, "case_after \"$small\" bisect"},
    {"reduce", "Thrust crash", "gpurepro reduce case --no-cache", failingCompile, compileLarge, "case_after \"$large\" bisect"},
    {"explain", "the example", "gpurepro explain case --no-cache", "", nullptr, "case_after \"$small\" bisect reduce"},
    {"explain", "Thrust crash", "gpurepro explain case --no-cache", "", nullptr, "case_after \"$large\" bisect reduce"},
    {"report", "the example", "gpurepro report case", "", nullptr, "case_after \"$small\" bisect reduce explain"},
    {"report", "Thrust crash", "gpurepro report case", "", nullptr, "case_after \"$large\" bisect reduce explain"},
    {"run", "1 kernel, on the CPU", "gpurepro run less_ui64_i1 --device cpu"},
    {"run", "630 kernels, on the CPU", "gpurepro run '*' --device cpu"},
    {"nightly", "1 cell, first night", "gpurepro nightly nightly.toml --no-cache", emptyKernel, compileEmpty, "rm -f history.db && nightly \"'cuda@13.0'\" \"'sm_80'\" \"'less_ui64_i1'\""},
    {"nightly", "1,260 cells, first night", "gpurepro nightly nightly.toml --no-cache", "", nullptr, "rm -f history.db && nightly \"'cuda@12.9', 'cuda@13.0'\" \"'sm_80'\" \"'*'\""},
    {"nightly", "1,260 cells, unchanged", "gpurepro nightly nightly.toml"},
    {"kernels list", "630 kernels", "gpurepro kernels list"},
    {"kernels show", "as PTX", "gpurepro kernels show less_ui64_i1 --as ptx", "`nvcc -ptx`", "$CUDA_13_0/bin/nvcc -ptx less.cu", "gpurepro kernels show less_ui64_i1 --as cuda >less.cu"},
    {"kernels case", "1 kernel", "gpurepro kernels case less_ui64_i1"},
    {"kernels compile", "1 kernel", "gpurepro kernels compile less_ui64_i1 --arch sm_80 --toolchain cuda@13.0 --no-cache", "`nvcc -cubin`", "$CUDA_13_0/bin/nvcc -arch=sm_80 -cubin less.cu", "gpurepro kernels show less_ui64_i1 --as cuda >less.cu"},
    {"kernels compile", "630 kernels", "gpurepro kernels compile '*' --arch sm_80 --toolchain cuda@13.0 --no-cache", "`nvcc -cubin` on each", "ls all/*.cu | xargs -P $(nproc) -n 1 $CUDA_13_0/bin/nvcc -arch=sm_80 -odir all -cubin",
     "[ -d all ] || { mkdir all && gpurepro kernels list | while read -r name rest; do gpurepro kernels show $name --as cuda >all/$name.cu; done; }"},
    {"toolchains list", "those installed", "gpurepro toolchains list", "`micromamba env list`", "micromamba env list"},
    {"toolchains install", "a CUDA, empty cache", "XDG_CACHE_HOME=$PWD/own gpurepro toolchains install cuda@12.8", "`micromamba create`", "rm -rf peer && HOME=$PWD/peer CONDA_PKGS_DIRS=$PWD/peer/packages micromamba create -qy -p $PWD/peer/cuda -c conda-forge cuda-nvcc-impl=12.8", "rm -rf own"},
    {"toolchains remove", "that CUDA", "XDG_CACHE_HOME=$PWD/own gpurepro toolchains remove cuda@12.8", "", nullptr, "XDG_CACHE_HOME=$PWD/own gpurepro toolchains install cuda@12.8"},
    {"toolchains add", "a CUDA", "XDG_CACHE_HOME=$PWD/own gpurepro toolchains add $CUDA_12_6"},
    {"doctor", "this machine", "gpurepro doctor"},
    {"cache show", "this machine's", "gpurepro cache show", "`du -s`", "du -s ${XDG_CACHE_HOME:-$HOME/.cache}/gpurepro"},
    {"cache prune", "20,000 outcomes", "XDG_CACHE_HOME=$PWD/full gpurepro cache prune", "", nullptr, "mkdir -p full/gpurepro/outcomes && cd full/gpurepro/outcomes && seq 20000 | xargs touch"},
};
// clang-format on

class Bench {
public:
  Bench(Path folder, Strings environment)
      : folder(std::move(folder)), environment(std::move(environment)) {}

  Error print(const Row &row) {
    Finished ours = TRY(median(row.ours, row.before));
    std::string beside = "| | |";
    if (row.peer) {
      double peer = TRY(median(row.peer, nullptr)).seconds;
      beside =
          llvm::formatv("{0} | {1} | {2:f2} |", row.peerName, duration(peer), ours.seconds / peer);
    }
    llvm::outs() << llvm::formatv("| `{0}` | {1} | {2} | {3}\n", row.command, row.input,
                                  duration(ours.seconds), beside);
    llvm::outs().flush();
    return Error::success();
  }

private:
  static std::string duration(double seconds) {
    return seconds < 1 ? llvm::formatv("{0:f0} ms", 1000 * seconds).str()
                       : llvm::formatv("{0:f1} s", seconds).str();
  }

  Expected<Finished> shell(const char *line) {
    Finished finished = TRY(runProcess({.argv = {"sh", "-ec", std::string(preamble) + line},
                                        .folder = folder,
                                        .environment = environment,
                                        .limits = {.outputBytes = 2000}}));
    if (!finished.status.ok())
      return failed(std::string(line) + " ended with " + finished.status.text() + ":\n" +
                    finished.output);
    return finished;
  }

  /// Of as many runs as fit into two seconds.
  Expected<Finished> median(const char *line, const char *before) {
    constexpr double enoughSeconds = 2;
    std::vector<Finished> runs;
    for (Stopwatch spent; runs.empty() || spent.seconds() < enoughSeconds;) {
      if (before)
        TRY(shell(before));
      if (runs.empty())
        spent = {};
      runs.push_back(TRY(shell(line)));
    }
    std::ranges::sort(runs, {}, &Finished::seconds);
    return runs[(runs.size() - 1) / 2];
  }

  Path folder;
  Strings environment;
};

Error run(const Strings &commands) {
  Strings environment = {"WORDS=error|fatal|FAILED|nvcc|hipcc|ptxas|hlo_to_kernel"};
  Toolchains toolchains(Network::Offline);
  for (std::string release : {"12.6", "12.8", "13.0"}) {
    Path root = TRY(toolchains.obtain("cuda@" + release, {Role::Nvcc})).roots[0];
    environment.push_back("CUDA_" + release.replace(2, 1, "_") + "=" + root.string());
  }
  ScratchFolder folder = TRY(ScratchFolder::create());
  Bench bench(folder.path(), environment);
  llvm::outs()
      << "| command | input | ours | peer | its time | ours / peer |\n|---|---|---|---|---|---|\n";
  for (const Row &row : rows)
    if (commands.empty() || llvm::is_contained(commands, StringRef(row.command).split(' ').first))
      TRY(bench.print(row));
  return Error::success();
}

} // namespace
} // namespace gpurepro

int main(int argc, char **argv) {
  gpurepro::catchInterrupts();
  llvm::ExitOnError("benchmark: ")(gpurepro::run({argv + 1, argv + argc}));
}
