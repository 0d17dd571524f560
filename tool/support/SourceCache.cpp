#include "tool/support/SourceCache.h"

#include "passes/text/SourceText.h"

namespace umguard::tool {

const SourceLines *SourceCache::file(llvm::StringRef Path) {
  auto [Entry, IsNew] = Files.try_emplace(Path);
  if (IsNew)
    if (auto Source = llvm::expectedToOptional(readText(Path)))
      Entry->second.emplace(std::move(Source->Text));
  return Entry->second ? &*Entry->second : nullptr;
}

llvm::StringRef SourceCache::line(const Location &Loc) {
  const SourceLines *Source = file(Loc.File);
  return Source ? Source->line(Loc.Line) : std::string_view();
}

} // namespace umguard::tool
