// What `rewrite` shares with `check`, which suggests and applies repairs.

#ifndef UMGUARD_TOOL_COMMANDS_REPAIRS_H
#define UMGUARD_TOOL_COMMANDS_REPAIRS_H

#include "passes/rewrite/Rewriter.h"
#include "tool/commands/Session.h"

namespace umguard::tool {

/// With no passes yet, and with `umguard/hints.h` where the user's tree has it
/// or would get it. The request refers to the session.
rewrite::RewriteRequest makeRewriteRequest(Session &S);

/// Gives findings the syncs that repair them, as plain CUDA calls.
/// `Spent` is the effort of finding them, which must not be too great.
/// `Analysed` comes from `surveyPrograms`, and may be null.
void attachFixes(Session &S, std::vector<Finding> &Findings,
                 const Effort &Spent, std::shared_ptr<AnalysisResult> Analysed);

/// Applies the repair passes to the user's files.
llvm::Error repairInPlace(Session &S);

/// Clears up, beside all the sources, after an edit in place that was killed.
void removeAbandonedFiles(const Build &Compiled);

} // namespace umguard::tool

#endif
