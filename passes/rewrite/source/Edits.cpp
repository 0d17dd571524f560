#include "passes/rewrite/source/Edits.h"

namespace umguard::rewrite {

std::set<const FileDraft *> EditGroup::files() const {
  std::set<const FileDraft *> All;
  for (const Insertion &I : Insertions)
    All.insert(I.File);
  for (const Replacement &R : Replacements)
    All.insert(R.File);
  return All;
}

Location EditGroup::location() const {
  if (!Replacements.empty()) {
    const Replacement &First = Replacements.front();
    return First.File->locate(First.File->origin(First.Range.Begin));
  }
  const Insertion &First = Insertions.front();
  return First.File->locate(First.File->origin(First.At.Range.Begin));
}

std::string EditGroup::key() const {
  std::string Key;
  auto Add = [&](const FileDraft &File, unsigned Offset,
                 const std::string &Text) {
    Key += File.path() + ":" + std::to_string(File.origin(Offset)) + ":" +
           Text + "\n";
  };
  for (const Insertion &I : Insertions)
    Add(*I.File, I.Where == Side::After ? I.At.Range.End : I.At.Range.Begin,
        I.Condition + I.Head + I.Item + I.Tail);
  for (const Replacement &R : Replacements)
    Add(*R.File, R.Range.Begin, R.Text);
  return Key;
}

} // namespace umguard::rewrite
