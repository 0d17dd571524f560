// Reads calls and launches, with all that their arguments lead to.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_CALLREADER_H
#define UMGUARD_PASSES_REWRITE_SOURCE_CALLREADER_H

#include "passes/rewrite/source/ExprReader.h"

namespace clang {
class CXXConstructExpr;
class QualType;
} // namespace clang

namespace umguard::rewrite {

class CallReader {
public:
  CallReader(clang::ASTContext &Context, ExprReader &Reader)
      : Context(Context), Reader(Reader) {}

  Call readCall(const clang::CallExpr &E);
  Call readConstruction(const clang::CXXConstructExpr &E);

private:
  /// 0 for a type without a size.
  std::uint64_t sizeOf(clang::QualType Type) const;
  Argument readArgument(const clang::Expr &E, bool WithParts);
  void addParts(const Expr &Value, clang::QualType Type,
                std::vector<std::int64_t> Steps,
                std::vector<ArgumentPart> &Parts);
  void addFields(const Expr &Object, clang::QualType Type,
                 const std::vector<std::int64_t> &Steps,
                 std::vector<ArgumentPart> &Parts);
  std::vector<Expr> readDimensions(const clang::Expr &E);
  FunctionName findFunction(const clang::Expr &Pointer) const;
  /// Reads a launch that is a call, such as `cudaLaunchKernel`.
  void readApiLaunch(const clang::CallExpr &E, Call &Launch);

  clang::ASTContext &Context;
  ExprReader &Reader;
};

} // namespace umguard::rewrite

#endif
