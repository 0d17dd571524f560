// Notes which of the user's files, branches and macros a parse goes through.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_PREPROCESSORWATCH_H
#define UMGUARD_PASSES_FRONTEND_PARSE_PREPROCESSORWATCH_H

#include "passes/frontend/parse/Parser.h"

namespace umguard::frontend {

/// Fills `UserFiles` and `Preprocessed` of the result as the parse goes on, and
/// passes over the absent headers of the job.
void watchPreprocessor(clang::Preprocessor &Lexer, const ParseJob &Job,
                       ParseResult &Result);

} // namespace umguard::frontend

#endif
