#!/bin/sh
# Prints COUNT CUDA kernels. One has the endless wgmma loop on which ptxas 12.4 and later crash.
for n in $(seq "$1"); do
  ending=
  [ "$n" = $(($1 * 5 / 8)) ] && ending='asm volatile("wgmma.fence.sync.aligned;");
  for (;;) asm volatile("wgmma.commit_group.sync.aligned;");'
  cat <<KERNEL
extern "C" __global__ void filter_$n(const float *in, float *out, int size) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0, peak = 0;
  for (int tap = 0; tap < size % $((n + 2)); ++tap) {
    float sample = in[(i + tap * $n) % size];
    sum += sample * (tap + $n);
    peak = fmaxf(peak, sample);
  }
  out[i] = sum / (peak + 1);
  $ending
}
KERNEL
done
