// The flags of clang, which are also hipcc's and a host compiler's.
#include "backends/drivers/clang/clang.h"

namespace gpurepro {

using enum FlagKind;
using enum FlagForm;

static const FlagTable &clangFrontendFlags() {
  static const FlagTable table = {
      {Unsafe, Value, "-load -plugin -add-plugin -mllvm -o -dependency-file -include-pch"},
      {Unsafe, Joined, "-fplugin -fpass-plugin -plugin-arg -fmodule"},
      {Plain, Value, "-target-feature"},
      {Plain, Bare, "-disable-llvm-passes -disable-O0-optnone -fallow-half-arguments-and-returns"},
      {Plain, Joined, "-fcuda- -fnative-half -mcode-object-version"},
  };
  return table;
}

const FlagTable &clangFlags() {
  // clang-format off
  static const FlagTable table = {
      {Action, Bare, "-c -S -E -fsyntax-only -emit-llvm --hip-link --genco -shared "
                     "--cuda-device-only|--offload-device-only --cuda-host-only|--offload-host-only"},
      {Architecture, Value, "--offload-arch|--cuda-gpu-arch|--amdgpu-target"},
      {Optimization, Joined, "-O"},
      {Standard, Joined, "-std=|--std="},
      {Language, Short, "-x"},
      {Define, Short, "-D -U"},
      {IncludeFolder, Short, "-I -isystem -iquote -idirafter"},
      {IncludeFile, Value, "-include|--include -imacros"},
      {Output, Short, "-o"},
      {ToolchainPath, Value, "--cuda-path --rocm-path --hip-path --hip-version --sysroot -isysroot "
                             "--rocm-device-lib-path|--hip-device-lib-path --gcc-toolchain "
                             "--gcc-install-dir -resource-dir --ptxas-path"},
      {Forward, Value, "-mllvm", flagsOfRole<Role::Llc>},
      {Forward, Value, "-Xclang", clangFrontendFlags},
      {Forward, Value, "-Xcuda-ptxas", flagsOfRole<Role::Ptxas>},
      {Forward, Value, "-Xcuda-fatbinary", flagsOfRole<Role::Fatbinary>},
      {Forward, Value, "-Xarch_device -Xarch_host", clangFlags},
      {Bookkeeping, Bare, "-M -MM -MD -MMD -MP -v -pipe -no-canonical-prefixes -rdynamic "
                          "-fcolor-diagnostics -fno-color-diagnostics -fno-canonical-system-headers"},
      {Bookkeeping, Short, "-MF -MT -MQ -MJ -L -l"},
      {Bookkeeping, Value, "-Xlinker -Xoffload-linker --serialize-diagnostics"},
      {Bookkeeping, Joined, "-Wl, -fdiagnostics- -frandom-seed -ffile-prefix-map -fmessage-length "
                            "-fdebug-prefix-map -fmacro-prefix-map -parallel-jobs --offload-jobs "
                            "-save-temps|--save-temps -ftime-trace -fcrash-diagnostics "
                            "-fdebug-compilation-dir -ferror-limit -fmax-errors --rtlib -unwindlib"},
      {Unsafe, Bare, "-### -cc1 -cc1as --version --help"},
      {Unsafe, Value, "-wrapper --config -Xassembler -Xpreprocessor -Xanalyzer -include-pch "
                      "-ccc-install-dir -ccc-gcc-name -working-directory -ivfsoverlay -aux-info "
                      "-dumpdir -dumpbase -Xopenmp-target -mmlir"},
      {Unsafe, Short, "-B -specs|--specs --prefix -iplugindir"},
      {Unsafe, Joined, "-fplugin -fpass-plugin -fuse-ld --ld-path -Wa, -Wp, -fmodule --config- "
                       "-fprofile -fdump- -fopt-info --driver-mode --hipcc- --offload-arch-tool "
                       "--amdgpu-arch-tool --nvptx-arch-tool --hipspv-pass-plugin -fcompare-debug"},
      {Plain, Bare, "-nogpuinc|-nocudainc -nogpulib|-nocudalib -w -pthread -pedantic -nostdinc "
                    "-nostdinc++ --no-gpu-bundle-output --gpu-bundle-output --offload-compress "
                    "--no-cuda-version-check --offload-new-driver --no-offload-new-driver "
                    "--cuda-noopt-device-debug -Qunused-arguments -ansi"},
      {Plain, Value, "-target|--target --cuda-feature --cuda-include-ptx --no-cuda-include-ptx "
                     "--gpu-max-threads-per-block --param --no-offload-arch"},
      {Plain, Joined, "-W -R -g -m -stdlib= -fvisibility= -ffp-contract= -fsanitize= -flto= "
                      "-ftemplate-depth -fconstexpr- -fgpu-default-stream= -fcf-protection "
                      "-fdenormal-fp-math -fgpu-inline-threshold= -ffp-model="},
      {Plain, Switch, "-f"},
  };
  // clang-format on
  return table;
}

} // namespace gpurepro
