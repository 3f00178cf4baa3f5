// Reducing a link, one source at a time. The other sources are compiled once for each toolchain, so
// a test is one compile and the link:
//
//   nvcc -dc a.cu -o a.o                 nvcc -dc CANDIDATE -o a.o
//   nvcc -dc b.cu -o b.o          ->     nvcc -dlink a.o b.o          with b.o as an input file
//   nvcc -dlink a.o b.o
#pragma once

#include "reproducer/steps/reduce/search.h"

namespace gpurepro::reducer {

/// True for compiles of source files, followed by a command that reads their objects.
bool isLinkJob(const Job &job);

/// Leaves its result in `confirmed`, whose oracle runs the whole job.
Error reduceLink(Reduction &reduction, Search &confirmed);

} // namespace gpurepro::reducer
