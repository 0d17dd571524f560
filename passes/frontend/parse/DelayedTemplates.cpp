#include "passes/frontend/parse/DelayedTemplates.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace umguard::frontend {
namespace {

class DelaySwitch : public PPCallbacks {
public:
  explicit DelaySwitch(CompilerInstance &Compiler) : Compiler(Compiler) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason,
                        SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    const OptionalFileEntryRef Entry =
        Compiler.getSourceManager().getFileEntryRefForID(File);
    Compiler.getLangOpts().DelayedTemplateParsing =
        Entry && Entry->getName().contains("/include/c++/");
  }

private:
  CompilerInstance &Compiler;
};

} // namespace

void delayLibraryTemplates(CompilerInstance &Compiler) {
  Compiler.getPreprocessor().addPPCallbacks(
      std::make_unique<DelaySwitch>(Compiler));
}

} // namespace umguard::frontend
