// gpurepro-clang-worker: Clang's parser and formatter, kept apart from gpurepro.
#include "reproducer/steps/reduce/worker/operations.h"

int main() {
  using namespace gpurepro::reducer;
  return gpurepro::serve({answerParse, answerAnalysis, answerIncludes, answerFormat});
}
