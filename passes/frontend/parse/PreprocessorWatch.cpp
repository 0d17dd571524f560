#include "passes/frontend/parse/PreprocessorWatch.h"

#include "passes/frontend/parse/BuiltinHeaders.h"
#include "passes/text/Paths.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace umguard::frontend {
namespace {

class PreprocessorWatch : public PPCallbacks {
public:
  PreprocessorWatch(const SourceManager &Sources, const ParseJob &Job,
                    ParseResult &Result)
      : Sources(Sources), Job(Job), Result(Result) {}

  bool FileNotFound(StringRef Name) override {
    return Job.AbsentHeaders.contains(Name.str());
  }

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override {
    const OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
    if (Reason != LexedFileChangeReason::EnterFile || SrcMgr::isSystem(Kind) ||
        !Entry || text::isWithin(Entry->getName(), BuiltinRoot))
      return;
    const UserFile Entered{text::resolvePath(Entry->getName()),
                           Sources.getBufferData(File).contains("NOLINT")};
    Files[File] = Entered;
    AnyNolint |= Entered.HasNolint;
    Result.UserFiles.insert(Entered.Path);
  }

  void SourceRangeSkipped(SourceRange Range, SourceLocation End) override {
    if (const std::optional<LineSpan> Lines = spanOf({Range.getBegin(), End}))
      Result.Preprocessed.Skipped.insert(*Lines);
  }

  void MacroExpands(const Token &, const MacroDefinition &Macro,
                    SourceRange Range, const MacroArgs *) override {
    if (!AnyNolint)
      return;
    // The macros in an argument are expanded after the call has been read.
    Range = Sources.getExpansionRange(Range).getAsRange();
    if (Outermost.isInvalid() || !Outermost.fullyContains(Range))
      Outermost = Range;
    const MacroInfo &Info = *Macro.getMacroInfo();
    const UserFile *Definer = userFileAt(Info.getDefinitionLoc());
    if (!Definer || !Definer->HasNolint)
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
  struct UserFile {
    std::string Path;
    bool HasNolint = false;
  };

  /// Null outside the user's files. A built-in macro such as `__LINE__` has no
  /// place at all, and the invalid `FileID` is a key that `DenseMap` reserves.
  const UserFile *userFileAt(SourceLocation Loc) const {
    if (Loc.isInvalid())
      return nullptr;
    const auto Found = Files.find(Sources.getFileID(Loc));
    return Found == Files.end() ? nullptr : &Found->second;
  }

  /// Absent outside the user's files.
  std::optional<LineSpan> spanOf(SourceRange Range) const {
    const UserFile *File = userFileAt(Range.getBegin());
    if (!File)
      return std::nullopt;
    return LineSpan{File->Path,
                    Sources.getExpansionLineNumber(Range.getBegin()),
                    Sources.getExpansionLineNumber(Range.getEnd())};
  }

  const SourceManager &Sources;
  const ParseJob &Job;
  ParseResult &Result;
  llvm::DenseMap<FileID, UserFile> Files;
  bool AnyNolint = false;
  SourceRange Outermost;
};

} // namespace

void watchPreprocessor(Preprocessor &Lexer, const ParseJob &Job,
                       ParseResult &Result) {
  Lexer.addPPCallbacks(std::make_unique<PreprocessorWatch>(
      Lexer.getSourceManager(), Job, Result));
}

} // namespace umguard::frontend
