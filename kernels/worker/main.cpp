// gpurepro-worker: MLIR and LLVM's code generators, kept apart from gpurepro.
#include "kernels/edits.h"
#include "kernels/worker/operations.h"

int main() {
  using namespace gpurepro::kernels;
  return gpurepro::serve(
      {answerLower, answerInspect, answerRunOnCpu, answerEditMlir, answerIntrinsicCall});
}
