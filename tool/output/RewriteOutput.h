// The ways in which `rewrite` hands its edits over.

#ifndef UMGUARD_TOOL_OUTPUT_REWRITEOUTPUT_H
#define UMGUARD_TOOL_OUTPUT_REWRITEOUTPUT_H

#include "passes/rewrite/Rewriter.h"
#include "tool/output/OutputFiles.h"

#include <string>
#include <vector>

namespace umguard::tool {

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

} // namespace umguard::tool

#endif
