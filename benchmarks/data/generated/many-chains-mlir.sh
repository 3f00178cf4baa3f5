#!/bin/sh
# Prints a gpu.module of COUNT functions, each a chain of 40 operations. One chain has an
# LLVM intrinsic, which the conversion to NVVM cannot legalize.
echo 'gpu.module @kernels {'
for n in $(seq "$1"); do
  echo "  func.func @chain_$n(%v0: f32, %step: f32) -> f32 {"
  for op in $(seq 40); do
    last=%v$((op - 1))
    case $n.$op in
    $(($1 * 5 / 8)).20) echo "    %v$op = llvm.intr.exp($last) : (f32) -> f32" ;;
    *[0369]) echo "    %v$op = arith.mulf $last, %step : f32" ;;
    *[147]) echo "    %v$op = math.sqrt $last : f32" ;;
    *) echo "    %v$op = arith.addf $last, %v0 : f32" ;;
    esac
  done
  printf '    return %%v40 : f32\n  }\n'
done
echo '}'
