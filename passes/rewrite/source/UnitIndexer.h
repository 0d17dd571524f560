// What one unit adds to the index of the files that it reads.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_UNITINDEXER_H
#define UMGUARD_PASSES_REWRITE_SOURCE_UNITINDEXER_H

#include "passes/rewrite/source/SourceIndex.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace umguard::rewrite {

/// Names a function of a file, or one instance of a template, in every unit.
using InstanceKey = std::pair<Span, std::string>;

/// One body, with its lambdas.
struct Instance {
  /// Absent if no other unit can have it.
  std::optional<InstanceKey> Key;
  std::map<Span, Function> Functions;
};

struct FilePart {
  /// It has no functions.
  FileIndex Declared;
  std::vector<Instance> Instances;
};

/// Indexes the unit's files among `Wanted`, without the instances that are
/// `Known`. The result is by absolute path.
std::map<std::string, FilePart> indexUnit(
    clang::ASTContext &Context,
    llvm::function_ref<bool(const std::string &)> Wanted,
    llvm::function_ref<bool(const std::string &, const InstanceKey &)> Known);

} // namespace umguard::rewrite

#endif
