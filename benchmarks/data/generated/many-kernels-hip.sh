#!/bin/sh
# Prints COUNT HIP kernels. One has the computed goto on which LLVM 22's AMDGPU back end crashes.
for n in $(seq "$1"); do
  ending='state[i] = peak > sum;'
  [ "$n" = $(($1 * 5 / 8)) ] && ending='void *handlers[] = {&&set, &&mark, &&stop};
  goto *handlers[state[i]];
set:
  state[1] = peak;
  goto *handlers[state[5]];
mark:
  state[2] = 2;
stop:
  state[3] = sum;'
  cat <<KERNEL
extern "C" __attribute__((global)) void filter_$n(const float *in, float *out, int *state, int size) {
  int i = __builtin_amdgcn_workitem_id_x();
  float sum = 0, peak = 0;
  for (int tap = 0; tap < size % $((n + 2)); ++tap) {
    float sample = in[(i + tap * $n) % size];
    sum += sample * (tap + $n);
    if (sample > peak) peak = sample;
  }
  out[i] = sum / (peak + 1);
  $ending
}
KERNEL
done
