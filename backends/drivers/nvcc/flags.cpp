// The flags of nvcc and its stages.
#include "backends/drivers/nvcc/flags.h"

namespace gpurepro {

using enum FlagKind;
using enum FlagForm;

const FlagTable &nvccFlags() {
  // clang-format off
  static const FlagTable table = {
      {Action, Bare, "-c|--compile -dc|--device-c -dw|--device-w -ptx|--ptx -cubin|--cubin "
                     "-fatbin|--fatbin -cuda|--cuda -E|--preprocess -dlink|--device-link "
                     "-link|--link -lib|--lib -optix-ir|--optix-ir -ltoir|--ltoir -shared|--shared"},
      {Architecture, Value, "-arch|--gpu-architecture -code|--gpu-code -gencode|--generate-code"},
      {Optimization, Short, "-O|--optimize"},
      {Standard, Value, "-std|--std"},
      {Language, Value, "-x|--x"},
      {Define, Short, "-D|--define-macro -U|--undefine-macro"},
      {IncludeFolder, Short, "-I|--include-path -isystem|--system-include"},
      {IncludeFile, Value, "-include|--pre-include"},
      {Output, Value, "-o|--output-file"},
      {ResponseFile, Value, "--options-file|-optf"},
      {HostCompiler, Value, "-ccbin|--compiler-bindir"},
      {ToolchainPath, Value, "-ldir|--libdevice-directory -target-dir|--target-directory"},
      {Forward, Value, "-Xcompiler|--compiler-options", flagsOfRole<Role::HostCompiler>},
      {Forward, Value, "-Xptxas|--ptxas-options -Xnvlink|--nvlink-options", ptxasFlags},
      {Forward, Value, "-Xcudafe -Xcicc", edgFlags},
      {Forward, Value, "-Xfatbin|--fatbin-options", fatbinaryFlags},
      {Bookkeeping, Bare, "-M -MM -MD|--generate-dependencies-with-compile -MP -v|--verbose "
                          "-MMD|--generate-nonsystem-dependencies-with-compile -keep|--keep "
                          "-save-temps|--save-temps -objtemp|--objdir-as-tempdir -pipe "
                          "-use-local-env|--use-local-env -jobserver|--jobserver"},
      {Bookkeeping, Value, "-MF|--dependency-output -MT|--dependency-target-name -t|--threads "
                           "-keep-dir|--keep-dir -odir|--output-directory -time|--time "
                           "-Xlinker|--linker-options -cudart|--cudart -cudadevrt|--cudadevrt"},
      {Bookkeeping, Short, "-L|--library-path -l|--library -t"},
      {Bookkeeping, Joined, "-Wl, -fdiagnostics- -frandom-seed|--frandom-seed -ffile-prefix-map "
                            "-fdebug-prefix-map -fmacro-prefix-map"},
      {Unsafe, Bare, "-run|--run -clean|--clean-targets -noprof|--dont-use-profile "
                     "-dryrun|--dryrun -V|--version -h|--help"},
      {Unsafe, Value, "-run-args|--run-args -arbin|--archiver-binary -Xarchive|--archive-options "
                      "-fdevice-time-trace|--fdevice-time-trace -qpp-config|--qpp-config -wrapper "
                      "-Xclang -Xassembler -Xpreprocessor"},
      {Unsafe, Short, "-B"},
      {Unsafe, Joined, "-fplugin -fpass-plugin -specs|--specs -Wa, -Wp, -fuse-ld -fmodule"},
      {Plain, Bare, "-G|--device-debug -g|--debug -lineinfo|--generate-line-info -m64|--m64 "
                    "-w|--disable-warnings -use_fast_math|--use_fast_math -dlto|--dlink-time-opt "
                    "-lto|--lto -expt-relaxed-constexpr|--expt-relaxed-constexpr -pthread "
                    "-extended-lambda|--extended-lambda|-expt-extended-lambda|--expt-extended-lambda "
                    "-allow-unsupported-compiler|--allow-unsupported-compiler -restrict|--restrict "
                    "-forward-unknown-to-host-compiler|--forward-unknown-to-host-compiler "
                    "-forward-unknown-to-host-linker|--forward-unknown-to-host-linker "
                    "-forward-unknown-opts|--forward-unknown-opts -noeh|--no-exceptions "
                    "-extra-device-vectorization|--extra-device-vectorization -pedantic "
                    "-keep-device-functions|--keep-device-functions -src-in-ptx|--source-in-ptx "
                    "-res-usage|--resource-usage -ewp|--extensible-whole-program "
                    "-no-compress|--no-compress -err-no|--display-error-number"},
      {Plain, Value, "-rdc|--relocatable-device-code -maxrregcount|--maxrregcount -ftz|--ftz "
                     "-prec-div|--prec-div -prec-sqrt|--prec-sqrt -fmad|--fmad -m|--machine "
                     "-default-stream|--default-stream -Werror|--Werror -dopt|--dopt "
                     "-diag-suppress|--diag-suppress -diag-error|--diag-error "
                     "-diag-warn|--diag-warn -Ofc|--Ofast-compile -e|--entries "
                     "-ftemplate-depth|--ftemplate-depth -split-compile|--split-compile "
                     "-ftemplate-backtrace-limit|--ftemplate-backtrace-limit "
                     "-compress-mode|--compress-mode -jtd|--jump-table-density "
                     "-static-global-template-stub|--static-global-template-stub "
                     "-device-entity-has-hidden-visibility|--device-entity-has-hidden-visibility"},
      {Plain, Joined, "-W|--W -march= -mtune= -fvisibility="},
      {Plain, Switch, "-f"},
  };
  // clang-format on
  return table;
}

const FlagTable &edgFlags() {
  static const FlagTable table = {
      {Optimization, Joined, "-O"},
      {Output, Value, "-o"},
      {Plain, Value, "--diag_suppress --diag_warning --diag_error --diag_remark"},
      {Plain, Bare, "--display_error_number --promote_warnings"},
  };
  return table;
}

const FlagTable &ptxasFlags() {
  // clang-format off
  static const FlagTable table = {
      {Architecture, Value, "-arch|--gpu-name|--arch"},
      {Optimization, Short, "-O|--opt-level"},
      {Output, Value, "-o|--output-file"},
      {ResponseFile, Value, "--options-file|-optf"},
      {Bookkeeping, Short, "-L -l"},
      {Plain, Bare, "-c|--compile-only -v|--verbose -g|--device-debug -m64 -w|--disable-warnings "
                    "-lineinfo|--generate-line-info -warn-spills|--warn-on-spills "
                    "-warn-lmem-usage|--warn-on-local-memory-usage -Werror|--warning-as-error "
                    "-suppress-debug-info|--suppress-debug-info --dont-merge-basicblocks "
                    "--return-at-end -disable-optimizer-consts|--disable-optimizer-constants"},
      {Plain, Value, "-maxrregcount|--maxrregcount -fmad|--fmad -m|--machine "
                     "-dlcm|--def-load-cache -dscm|--def-store-cache "
                     "-allow-expensive-optimizations|--allow-expensive-optimizations "
                     "-regUsageLevel|--register-usage-level"},
  };
  // clang-format on
  return table;
}

const FlagTable &fatbinaryFlags() {
  static const FlagTable table = {
      {Output, Value, "--create|-create"},
      {ResponseFile, Value, "--options-file|-optf"},
      {Plain, Bare, "--64|-64 --link|-link --compress-all|-compress-all --cuda -g"},
      {Plain, Value, "--image|-im --image2 --image3 --cmdline --cicc-cmdline --compress|-compress"},
  };
  return table;
}

} // namespace gpurepro
