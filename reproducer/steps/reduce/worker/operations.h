// Free of Clang, so that the table compiles quickly.
#pragma once

#include "reproducer/steps/reduce/source/includes.h"
#include "reproducer/steps/reduce/source/syntax.h"

namespace gpurepro::reducer {

Expected<Parsed> answerParse(const ParseRequest &request);
Expected<Analysis> answerAnalysis(const AnalysisRequest &request);
Expected<Includes> answerIncludes(const IncludesRequest &request);
Expected<std::string> answerFormat(const FormatRequest &request);

} // namespace gpurepro::reducer
