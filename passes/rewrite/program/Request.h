// What the caller asks of a rewrite.

#ifndef UMGUARD_PASSES_REWRITE_PROGRAM_REQUEST_H
#define UMGUARD_PASSES_REWRITE_PROGRAM_REQUEST_H

#include "passes/check/Check.h"
#include "passes/frontend/Frontend.h"
#include "passes/rewrite/program/PassKind.h"
#include "passes/rewrite/program/ProjectIndex.h"

#include <functional>
#include <set>

namespace umguard::rewrite {

struct RewriteRequest {
  /// Of the files as they are saved. It must outlive the request.
  const Build *Compiled = nullptr;
  /// Those of its programs that are to be rewritten.
  std::vector<ProgramPlan> Programs;
  FrontendOptions Frontend;
  /// What that build has indexed.
  ProjectIndex Indexed;
  /// Its `Target` is not used.
  AnalysisOptions Analysis;
  /// For fix-its: what the one program gave on the one platform, with a trace
  /// `ForFixIts`. May be null. The rewriter empties it.
  std::shared_ptr<AnalysisResult> Analysed;
  /// Those whose findings are to be repaired.
  std::vector<Platform> Platforms = {defaultPlatform()};
  std::set<Pass> Passes;

  /// Where `umguard/hints.h` is or will be. Files include it by a relative
  /// path. If empty, they count on the include path.
  std::string HintsPath;
  /// The header's text, if it is not at `HintsPath` yet.
  std::string HintsText;
  /// Write only plain CUDA calls, which need no header and so suit a fix-it.
  bool SelfContained = false;

  std::function<bool(const Finding &)> Wants = [](const Finding &) {
    return true;
  };
  std::function<bool(const std::string &Path)> MayEdit =
      [](const std::string &) { return true; };
  /// A source that is not in the build and that includes the file, or names
  /// one of the functions and classes that it exports. Empty if there is none.
  std::function<std::string(const std::string &Path,
                            llvm::ArrayRef<std::string> Exports)>
      OutsideUser = [](const std::string &, llvm::ArrayRef<std::string>) {
        return std::string();
      };
};

} // namespace umguard::rewrite

#endif
