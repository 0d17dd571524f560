#include "passes/frontend/parse/MacroSwap.h"

#include "passes/frontend/parse/CompilerMacros.h"
#include "passes/frontend/parse/Systems.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace umguard::frontend {
namespace {

class MacroSwap : public PPCallbacks {
public:
  MacroSwap(Preprocessor &Lexer, ArrayRef<std::string> Names)
      : Lexer(Lexer), Names(Names) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation Loc) override {
    const auto [Known, IsNew] = IsUserFile.try_emplace(File);
    if (IsNew) {
      // The command line's macros are defined in a buffer that is no file.
      const OptionalFileEntryRef Entry =
          Lexer.getSourceManager().getFileEntryRefForID(File);
      Known->second = Entry && !SrcMgr::isSystem(Kind) &&
                      !isToolchainHeader(Entry->getName());
    }
    if (std::exchange(InUserFile, Known->second) == Known->second)
      return;
    for (const std::string &Name : Names) {
      IdentifierInfo *Shown = Lexer.getIdentifierInfo(Name);
      IdentifierInfo *Hidden = Lexer.getIdentifierInfo(SwapPrefix.str() + Name);
      MacroInfo *WasShown = Lexer.getMacroInfo(Shown);
      define(Shown, Lexer.getMacroInfo(Hidden), File, Loc);
      define(Hidden, WasShown, File, Loc);
    }
  }

private:
  /// With no `Definition`, it undefines the macro.
  void define(IdentifierInfo *Macro, MacroInfo *Definition, FileID File,
              SourceLocation Loc) {
    if (Loc.isInvalid())
      Loc = Lexer.getSourceManager().getLocForStartOfFile(File);
    if (Definition)
      Lexer.appendDefMacroDirective(Macro, Definition, Loc);
    else if (Macro->hasMacroDefinition())
      Lexer.appendMacroDirective(Macro, new (Lexer.getPreprocessorAllocator())
                                            UndefMacroDirective(Loc));
  }

  Preprocessor &Lexer;
  ArrayRef<std::string> Names;
  llvm::DenseMap<FileID, bool> IsUserFile;
  bool InUserFile = false;
};

} // namespace

void swapMacrosInUserFiles(Preprocessor &Lexer, ArrayRef<std::string> Names) {
  if (!Names.empty())
    Lexer.addPPCallbacks(std::make_unique<MacroSwap>(Lexer, Names));
}

} // namespace umguard::frontend
