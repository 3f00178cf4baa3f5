// gpurepro-clang-worker: Clang's parser and formatter, kept apart from gpurepro.
#include "reproducer/reduce/worker/operations.h"

int main() { return gpurepro::serve({gpurepro::answerParse, gpurepro::answerFormat}); }
