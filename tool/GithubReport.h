// Reports as the workflow commands that annotate a GitHub pull request.

#ifndef UMGUARD_TOOL_GITHUBREPORT_H
#define UMGUARD_TOOL_GITHUBREPORT_H

#include "common/report/Report.h"

#include "llvm/ADT/ArrayRef.h"

#include <string>

namespace umguard {

/// One line for each finding, gap and stale suppression.
std::string formatGithub(const Report &R, llvm::ArrayRef<Note> Stale = {});

} // namespace umguard

#endif
