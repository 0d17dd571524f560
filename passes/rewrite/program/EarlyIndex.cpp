#include "passes/rewrite/program/EarlyIndex.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {

FrontendOptions EarlyIndex::watching(FrontendOptions Options) {
  Options.OnHostAst = [this](const CompileCommand &Command,
                             clang::ASTContext &Context) {
    SourceIndex Own = {{Command.File, {}}};
    indexUnit(
        Context,
        [&](const std::string &Path) {
          return WithHeaders || Path == Command.File;
        },
        Own);
    const std::lock_guard Guard(Lock);
    for (auto &[Path, File] : Own)
      Found[Path] = std::move(File);
  };
  return Options;
}

SharedIndex EarlyIndex::take(llvm::ArrayRef<Unit> Units) {
  std::map<std::string, unsigned> Readers;
  for (const Unit &U : Units)
    for (const std::string &Path : U.UserFiles)
      ++Readers[Path];
  SharedIndex Complete;
  for (const Unit &U : Units)
    for (const std::string &Path : U.UserFiles)
      if (!U.FromCache && Readers[Path] == 1 &&
          (WithHeaders || Path == U.Command.File))
        Complete[Path] = std::make_shared<FileIndex>(std::move(Found[Path]));
  Found.clear();
  return Complete;
}

} // namespace umguard::rewrite
