// What to say about a file that does not compile, and how to avoid meeting the
// same error in each file that includes a header.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_FAILURES_H
#define UMGUARD_PASSES_FRONTEND_PARSE_FAILURES_H

#include "passes/frontend/parse/FileStore.h"
#include "passes/frontend/parse/Parser.h"

#include "llvm/ADT/ArrayRef.h"

#include <mutex>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace umguard::frontend {

/// Fills the gaps and the diagnostics of a unit that failed.
void explainFailure(llvm::ArrayRef<ParseError> Errors, bool HasToolkit,
                    Unit &Failed);

/// For a file that does not compile for `System`, and was read for this
/// machine: a gap for each branch of `#if` that went the other way and may
/// matter.
std::vector<Gap> explainFallback(const ParseResult &ForSystem,
                                 const ParseResult &ForThisMachine,
                                 TargetSystem System, FileStore &Files);

/// The errors in headers that no recovery could cure. Another file with the
/// same flags stops at such an error. Safe to share between threads.
class HopelessErrors {
public:
  void add(const CompileCommand &Command, const ParseError &Error);
  bool contains(const CompileCommand &Command, const ParseError &Error) const;

private:
  using Key =
      std::tuple<Location, std::string, Language, std::vector<std::string>>;

  mutable std::mutex Lock;
  std::set<Key> Known;
};

} // namespace umguard::frontend

#endif
