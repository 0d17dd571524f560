#include "passes/rewrite/program/Frameworks.h"

#include "passes/frontend/build/CompileCommand.h"
#include "passes/text/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace umguard::rewrite {

namespace path = llvm::sys::path;

/// A checkout, a copy with its licence, or a prefix that holds installed files.
static bool isTopOfProject(llvm::StringRef Directory) {
  return llvm::any_of(std::array{".git", "LICENSE", "LICENSE.txt", "LICENSE.md",
                                 "COPYING", "lib/cmake", "lib64/cmake"},
                      [&](llvm::StringRef Mark) {
                        return llvm::sys::fs::exists(Directory + "/" + Mark);
                      });
}

const std::string &Frameworks::projectOf(llvm::StringRef Directory) {
  const auto [Known, IsNew] = Projects.try_emplace(Directory);
  std::string &Top = Known->second;
  if (IsNew && !Directory.empty())
    Top = isTopOfProject(Directory) ? Directory.str()
                                    : projectOf(path::parent_path(Directory));
  return Top;
}

bool Frameworks::holdInnermost(llvm::ArrayRef<Position> Frames) {
  const FileDraft *Header = Frames.front().File;
  if (!Header || !isHeader(Header->path()))
    return false;
  const std::string &Top = projectOf(path::parent_path(Header->path()));
  return !Top.empty() && llvm::any_of(Frames, [&](const Position &Caller) {
    return Caller.File && !isHeader(Caller.File->path()) &&
           !text::isWithin(Caller.File->path(), Top);
  });
}

} // namespace umguard::rewrite
