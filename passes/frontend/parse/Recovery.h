// What to change after a parse that failed, and what to say if nothing helps.

#ifndef UMGUARD_PASSES_FRONTEND_RECOVERY_H
#define UMGUARD_PASSES_FRONTEND_RECOVERY_H

#include "passes/frontend/parse/CompilerMacros.h"
#include "passes/frontend/parse/FileStore.h"
#include "passes/frontend/parse/Parser.h"

#include <set>
#include <string>
#include <vector>

namespace umguard::frontend {

struct Dialect {
  Language Lang = Language::Cuda;
  /// It has the texture references that CUDA 12 removed. Programs use `texture`
  /// as a name of their own, so we declare it only on demand.
  bool TextureReferences = false;
  /// It calls functions by the signatures that they had before CUDA 13.
  bool OldCalls = false;
  Identity Claimed = Identity::AsBuilt;
  /// Its host code takes the type or the address of a `__device__` function.
  bool HostNamesDeviceCode = false;
  /// It asks for an older C++ than this toolkit's Thrust and libcu++ accept.
  bool NeedsCxx17 = false;
};

/// The state that one attempt at a file hands to the next.
class Recovery {
public:
  Recovery(Dialect Written, Side Compiled)
      : Written(Written), Compiled(Compiled) {}

  /// False if another attempt would not help.
  bool learnFrom(const ParseResult &Failure, FileStore &Files);

  const Dialect &dialect() const { return Written; }
  const std::set<FunctionId> &skipped() const { return Skipped; }
  const std::set<TokenId> &forBothSides() const { return ForBothSides; }
  /// The user's files, where parts of them have been blanked out.
  const Overlay &amended() const { return Amended; }
  /// What the attempts have left out, given the one that succeeded.
  std::vector<Gap> gaps(const ParseResult &Success, FileStore &Files) const;
  /// The errors to show if the last attempt failed too.
  const std::vector<ParseError> &errors() const { return Errors; }

private:
  bool switchToCuda(const ParseResult &Failure, FileStore &Files);
  bool declareTextures(const ParseResult &Failure);
  bool raiseStandard(const ParseResult &Failure);
  bool declareOldCalls(const ParseResult &Failure);
  bool mergeSpaces(const ParseResult &Failure);
  bool mendText(const ParseResult &Failure, FileStore &Files);
  bool skipCulprits(const ParseResult &Failure, FileStore &Files);
  bool showDeviceCode(const ParseResult &Failure);
  bool emptyDeviceLambdas(const ParseResult &Failure, FileStore &Files);
  bool admitToClang(const ParseResult &Failure, FileStore &Files);

  /// Null unless the error is in a file of the user's.
  std::string *textToAmend(const ParseError &Error, const ParseResult &Failure,
                           FileStore &Files);

  Dialect Written;
  Side Compiled;
  std::set<FunctionId> Skipped;
  std::set<TokenId> ForBothSides;
  Overlay Amended;
  std::vector<Gap> Gaps;
  std::vector<ParseError> Errors;
  /// The branches of `#if` that the compiler of the build does not take.
  std::set<LineSpan> SkippedByBuild;
  unsigned Failures = 0;
};

/// Fills the gaps and the diagnostics of a unit that failed.
void explainFailure(llvm::ArrayRef<ParseError> Errors, bool HasToolkit,
                    Unit &Failed);

} // namespace umguard::frontend

#endif
