// The host side of one file after compiling, and its form in the cache.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_COMPILEDUNIT_H
#define UMGUARD_PASSES_FRONTEND_PARSE_COMPILEDUNIT_H

#include "passes/frontend/parse/Cache.h"
#include "passes/frontend/parse/Dialect.h"
#include "passes/frontend/parse/Unit.h"

#include <optional>
#include <string>

namespace umguard::frontend {

struct CompiledUnit {
  Unit Outcome;
  /// How the file turned out to be written. The device side follows it.
  Dialect Written;
  /// Absent if the file failed, and nothing of it was salvaged.
  std::optional<Artifact> Bitcode = {};
};

/// For `Artifact::Facts`: all of the unit but its command and its bitcode.
std::string saveFacts(const CompiledUnit &Compiled);

CompiledUnit restoreUnit(const CompileCommand &Command, Artifact Entry);

} // namespace umguard::frontend

#endif
