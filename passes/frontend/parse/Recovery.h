// What to change after a parse that failed. Clang refuses some code that nvcc
// accepts, and one broken kernel should not cost the rest of its file.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_RECOVERY_H
#define UMGUARD_PASSES_FRONTEND_PARSE_RECOVERY_H

#include "passes/frontend/parse/Dialect.h"
#include "passes/frontend/parse/FileStore.h"
#include "passes/frontend/parse/Parser.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace umguard::frontend {

/// The state that one attempt at a file hands to the next.
class Recovery {
public:
  Recovery(const CompileCommand &Command, Dialect Written, Side Compiled,
           FileStore &Files)
      : Command(&Command), Written(std::move(Written)), Compiled(Compiled),
        Files(&Files) {}

  /// False if another attempt would not help.
  bool learnFrom(const ParseResult &Failure);
  /// The last resort, once `learnFrom` has given up: from now on, what needs a
  /// missing header is left out. False if none is missing.
  bool doWithoutHeaders(const ParseResult &Failure);
  /// After an attempt without errors: true if it instantiated a host template
  /// that was left out, so that another attempt must read that.
  bool restoreUsedTemplates(const ParseResult &Success);
  /// Has a job leave out, or read otherwise, what has failed so far.
  void applyTo(ParseJob &Job) const;

  const Dialect &dialect() const { return Written; }
  /// The user's files, where parts of them have been blanked out.
  const Overlay &amended() const { return Amended; }

  /// Whether the attempt that succeeded lacks a body that only the GPU runs.
  bool lacksDeviceCode(const ParseResult &Success) const;
  /// Forgives the errors in the device functions that compile where it matters,
  /// on the device side.
  void forgive(const Recovery &DeviceSide);
  /// What the attempt that succeeded has left out.
  std::vector<Gap> gaps(const ParseResult &Success) const;

  /// The includes that `doWithoutHeaders` has passed over.
  const std::vector<ParseError> &absentHeaders() const { return Absent; }
  /// The errors to show if no attempt succeeded.
  const std::vector<ParseError> &errors() const { return Errors; }
  /// Whether every cure has been tried, and the first of `errors` has remained.
  bool isIncurable() const { return IsIncurable; }

private:
  bool tryCures(const ParseResult &Failure);
  bool findHeaders(const ParseResult &Failure);
  bool declareUnknownCalls(const ParseResult &Failure);
  bool dropDeclarations(const ParseResult &Failure);
  bool mendText(const ParseResult &Failure);
  bool insertTokens(const ParseResult &Failure);
  bool switchToCuda(const ParseResult &Failure);
  bool mergeSpaces(const ParseResult &Failure);
  bool skipCulprits(const ParseResult &Failure);
  bool emptyDeviceLambdas(const ParseResult &Failure);
  bool admitToClang(const ParseResult &Failure);

  bool anyUserFile(const ParseResult &Result,
                   llvm::function_ref<bool(llvm::StringRef)> Test) const;
  /// Null unless the error is in a file of the user's.
  std::string *textToAmend(const ParseError &Error, const ParseResult &Failure);
  void reportGpuUses(const LineSpan &Lost, const std::string &Cause,
                     std::vector<Gap> &Gaps) const;

  struct SkippedBody {
    Culprit Function;
    ParseError Cause;
  };

  const CompileCommand *Command;
  Dialect Written;
  Side Compiled;
  FileStore *Files;
  std::vector<ParseError> Absent;
  /// The declarations that were blanked for lack of a header, each with its
  /// error.
  std::map<LineSpan, ParseError> Dropped;
  std::map<FunctionId, SkippedBody> Skipped;
  /// Host templates that have errors, and that the file cannot do without.
  std::set<FunctionId> Instantiated;
  std::vector<ParseError> InEmptiedLambdas;
  SpaceOverrides Spaces;
  std::vector<Insertion> Insertions;
  Overlay Amended;
  std::vector<ParseError> Errors;
  /// The branches of `#if` that the compiler of the build does not take.
  std::set<LineSpan> SkippedByBuild;
  unsigned Failures = 0;
  bool IsIncurable = false;
};

} // namespace umguard::frontend

#endif
