#include "passes/frontend/PreprocessorWatch.h"

#include "passes/frontend/Paths.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace umguard::frontend {
namespace {

class PreprocessorWatch : public PPCallbacks {
public:
  PreprocessorWatch(const SourceManager &Sources, ParseResult &Result)
      : Sources(Sources), Result(Result) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override {
    const OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
    if (Reason != LexedFileChangeReason::EnterFile || SrcMgr::isSystem(Kind) ||
        !Entry)
      return;
    Result.UserFiles.insert(Paths[File] = resolvePath(Entry->getName()));
    if (Sources.getBufferData(File).contains("NOLINT"))
      WithNolint.insert(File);
  }

  void SourceRangeSkipped(SourceRange Range, SourceLocation End) override {
    if (const std::optional<LineSpan> Lines = spanOf({Range.getBegin(), End}))
      Result.Preprocessed.Skipped.insert(*Lines);
  }

  void MacroExpands(const Token &, const MacroDefinition &Macro,
                    SourceRange Range, const MacroArgs *) override {
    if (WithNolint.empty())
      return;
    // The macros in an argument are expanded after the call has been read.
    Range = Sources.getExpansionRange(Range).getAsRange();
    if (Outermost.isInvalid() || !Outermost.fullyContains(Range))
      Outermost = Range;
    const MacroInfo &Info = *Macro.getMacroInfo();
    if (!WithNolint.contains(Sources.getFileID(Info.getDefinitionLoc())))
      return;
    const std::optional<LineSpan> Call = spanOf(Outermost);
    const std::optional<LineSpan> Definition =
        spanOf({Info.getDefinitionLoc(), Info.getDefinitionEndLoc()});
    if (Call && Definition)
      Result.Preprocessed.Macros.insert(
          {*Call, Sources.getExpansionColumnNumber(Outermost.getBegin()),
           Sources.getExpansionColumnNumber(Outermost.getEnd()), *Definition});
  }

private:
  /// Absent outside the user's files.
  std::optional<LineSpan> spanOf(SourceRange Range) const {
    const auto Path = Paths.find(Sources.getFileID(Range.getBegin()));
    if (Path == Paths.end())
      return std::nullopt;
    return LineSpan{Path->second,
                    Sources.getExpansionLineNumber(Range.getBegin()),
                    Sources.getExpansionLineNumber(Range.getEnd())};
  }

  const SourceManager &Sources;
  ParseResult &Result;
  llvm::DenseMap<FileID, std::string> Paths;
  llvm::DenseSet<FileID> WithNolint;
  SourceRange Outermost;
};

} // namespace

void watchPreprocessor(Preprocessor &Lexer, ParseResult &Result) {
  Lexer.addPPCallbacks(
      std::make_unique<PreprocessorWatch>(Lexer.getSourceManager(), Result));
}

} // namespace umguard::frontend
