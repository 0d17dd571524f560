// The entry point of `rewrite`: plans edits, and keeps those that a second
// analysis bears out. It writes no file.

#ifndef UMGUARD_PASSES_REWRITE_REWRITER_H
#define UMGUARD_PASSES_REWRITE_REWRITER_H

#include "passes/rewrite/passes/Change.h"
#include "passes/rewrite/program/Request.h"

namespace umguard::rewrite {

/// Every location refers to the files as they were saved.
struct RewriteResult {
  Draft Files;
  /// By location.
  std::vector<Decision> Decisions;
  /// What the edited program still has, of the wanted findings.
  std::vector<Finding> Remaining;
  std::vector<Gap> Gaps;
};

/// Needs a stack that is large enough for `analyze`. Changes nothing if a file
/// does not compile.
RewriteResult rewriteProject(const RewriteRequest &Request);

struct Suggestions {
  Draft Files;
  /// The edits that were made to `Files`.
  std::vector<Decision> Edits;
};

/// Only syncs, as plain CUDA calls that need no header, for a report's fix-its.
Suggestions suggestSyncs(RewriteRequest Request);

} // namespace umguard::rewrite

#endif
