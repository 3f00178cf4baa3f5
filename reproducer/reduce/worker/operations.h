// Free of Clang, so that the table compiles quickly.
#pragma once

#include "reproducer/reconstruct/includes.h"
#include "reproducer/reduce/source/syntax.h"

namespace gpurepro::reducer {

Expected<Parsed> answerParse(const ParseRequest &request);
Expected<Includes> answerIncludes(const IncludesRequest &request);
Expected<std::string> answerFormat(const FormatRequest &request);

} // namespace gpurepro::reducer
