// The CUDA headers that every source starts with, precompiled.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_PREAMBLE_H
#define UMGUARD_PASSES_FRONTEND_PARSE_PREAMBLE_H

#include "passes/frontend/parse/Arguments.h"
#include "passes/frontend/parse/Cache.h"
#include "passes/frontend/parse/Parser.h"

namespace umguard::frontend {

struct Preamble {
  /// Its inputs are known even if it failed.
  Artifact Precompiled;
  /// Without errors if it was built.
  ParseResult Failure;
};

/// Each preamble is built by one thread, and then serves the whole process. One
/// that fails is not tried again until its inputs change.
Preamble getPreamble(const CompileCommand &Command, const ParseTarget &Target,
                     FileStore &Files, Cache &Stored);

} // namespace umguard::frontend

#endif
