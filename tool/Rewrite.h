// What `rewrite` shares with `check`, and its ways of handing edits over.

#ifndef UMGUARD_TOOL_REWRITE_H
#define UMGUARD_TOOL_REWRITE_H

#include "passes/rewrite/Rewriter.h"
#include "tool/Files.h"
#include "tool/Session.h"

namespace umguard {

/// With no passes yet, and with `umguard/hints.h` where the user's tree has it
/// or would get it. The request refers to the session.
rewrite::RewriteRequest makeRewriteRequest(Session &S);

/// Gives findings the syncs that repair them, as plain CUDA calls.
void attachFixes(Session &S, const Build &Compiled,
                 std::vector<Finding> &Findings);

/// Applies the repair passes to the user's files.
llvm::Error repairInPlace(Session &S);

/// Clears up, beside all the sources, after an edit in place that was killed.
void removeAbandonedFiles(const Build &Compiled);

/// The deepest directory that holds all the files.
std::string commonDirectory(llvm::ArrayRef<std::string> Files);

/// The edits of one rewrite, in each form that the user can ask for.
class RewriteOutput {
public:
  RewriteOutput(const rewrite::RewriteRequest &Request,
                const rewrite::RewriteResult &Result)
      : Request(Request), Result(Result) {}

  /// `umguard/hints.h`, if the edits need it and the user's tree lacks it.
  std::vector<OutputFile> newHeader() const;

  /// The edited files and the header. Fails if one was saved meanwhile.
  llvm::Expected<std::vector<OutputFile>> inPlace() const;
  /// Copies of the sources, edited or not, and the header.
  llvm::Expected<std::vector<OutputFile>> copies(llvm::StringRef Directory,
                                                 const Build &Compiled) const;

  /// The directory in which `git apply` takes the diff.
  std::string diffBase() const;
  llvm::Expected<std::string> diff() const;

  /// YAML for `clang-apply-replacements`.
  llvm::Expected<std::string> exportedFixes() const;

private:
  const rewrite::RewriteRequest &Request;
  const rewrite::RewriteResult &Result;
};

} // namespace umguard

#endif
