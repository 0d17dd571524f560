// Rules out the YAML that `llvm::yaml::Input` reads badly or explains badly.

#ifndef UMGUARD_TOOL_CONFIG_YAMLSHAPE_H
#define UMGUARD_TOOL_CONFIG_YAMLSHAPE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/SourceMgr.h"

namespace umguard::tool {

/// Whether `Text` is well formed, is at most one document, has no aliases, and
/// is not nested deeply. If not, the first message through `Sources` says why.
bool hasPlainShape(llvm::StringRef Text, llvm::SourceMgr &Sources);

} // namespace umguard::tool

#endif
