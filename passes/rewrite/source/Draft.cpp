#include "passes/rewrite/source/Draft.h"

namespace umguard::rewrite {

FileDraft::FileDraft(std::string Path, SourceText Saved) {
  Outline Lines(Saved.Text);
  Base = std::make_shared<const Original>(
      Original{std::move(Path), std::move(Saved), std::move(Lines)});
}

FileDraft::Character FileDraft::at(unsigned Offset) const {
  if (!isEdited())
    return {Offset, 0};
  if (Offset < Characters.size())
    return Characters[Offset];
  return {static_cast<unsigned>(saved().Text.size()), 0};
}

FileDraft FileDraft::edited(llvm::ArrayRef<TextEdit> Edits) const {
  FileDraft Next = *this;
  Next.Characters.clear();
  const llvm::StringRef Old = current().text();
  std::string Text;
  unsigned Done = 0;
  auto KeepUpTo = [&](unsigned End) {
    for (; Done < End; ++Done) {
      Text += Old[Done];
      Next.Characters.push_back(at(Done));
    }
  };
  for (const TextEdit &Edit : Edits) {
    KeepUpTo(Edit.Replaced.Begin);
    const Character New{origin(Edit.Replaced.Begin),
                        static_cast<unsigned>(Next.Authors.size())};
    Next.Authors.push_back(Edit.Owners);
    Text += Edit.Text;
    Next.Characters.resize(Text.size(), New);
    Done = std::max(Done, Edit.Replaced.End);
  }
  KeepUpTo(Old.size());
  Next.Current = std::make_shared<const Outline>(std::move(Text));
  return Next;
}

unsigned FileDraft::origin(unsigned Offset) const { return at(Offset).Origin; }

Location FileDraft::locate(unsigned OriginalOffset) const {
  const auto [Line, Column] = original().lineAndColumn(OriginalOffset);
  return {path(), Line, Column};
}

const std::set<ChangeId> &FileDraft::owners(unsigned Offset) const {
  return Authors[at(Offset).Author];
}

std::vector<TextEdit> FileDraft::replacements() const {
  std::vector<TextEdit> All;
  TextEdit Pending;
  for (unsigned I = 0; isEdited() && I <= Characters.size(); ++I) {
    const Character C = at(I);
    if (C.Author != 0) {
      Pending.Text += current().text()[I];
      Pending.Owners.insert(owners(I).begin(), owners(I).end());
      continue;
    }
    Pending.Replaced.End = C.Origin;
    if (!Pending.Text.empty() || Pending.Replaced.size() != 0)
      All.push_back(std::move(Pending));
    Pending = {{C.Origin + 1, C.Origin + 1}, "", {}};
  }
  return All;
}

const FileDraft *Draft::file(const std::string &Path) const {
  if (const auto It = Edited.find(Path); It != Edited.end())
    return It->second.get();
  const auto [It, IsNew] = Read->try_emplace(Path);
  if (IsNew)
    if (std::optional<SourceText> Saved =
            llvm::expectedToOptional(readText(Path)))
      It->second = std::make_shared<const FileDraft>(Path, std::move(*Saved));
  return It->second.get();
}

void Draft::edit(const std::string &Path, llvm::ArrayRef<TextEdit> Edits) {
  auto Next = std::make_shared<const FileDraft>(file(Path)->edited(Edits));
  Edited[Path] = std::move(Next);
}

} // namespace umguard::rewrite
