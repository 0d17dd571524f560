// Reports as the workflow commands that annotate a GitHub pull request.

#ifndef UMGUARD_TOOL_OUTPUT_GITHUBREPORT_H
#define UMGUARD_TOOL_OUTPUT_GITHUBREPORT_H

#include "common/report/Report.h"

#include "llvm/ADT/ArrayRef.h"

#include <string>

namespace umguard::tool {

/// One line for each finding, gap and stale suppression.
std::string formatGithub(const Report &R, llvm::ArrayRef<Note> Stale = {});

} // namespace umguard::tool

#endif
