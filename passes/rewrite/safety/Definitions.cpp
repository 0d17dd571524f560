#include "passes/rewrite/safety/Definitions.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {

Definitions::Definitions(const Snapshot &Now) : Now(Now) {
  for (const FileDraft *File : Now.userFiles())
    for (const auto &[Range, In] : Now.index(*File).Functions) {
      All.push_back({File, &In});
      ByName[In.Name].push_back(All.back());
    }
  for (const Definition &D : All)
    // The first token is the function's own name.
    for (const text::Token &T :
         llvm::drop_begin(D.tokens(), D.tokens().empty() ? 0 : 1))
      if (T.isWord() && ByName.contains(T.Text))
        Mentions[T.Text].push_back(D);
}

llvm::ArrayRef<Definition> Definitions::named(llvm::StringRef Name) const {
  const auto It = ByName.find(Name);
  return It == ByName.end() ? llvm::ArrayRef<Definition>()
                            : llvm::ArrayRef(It->second);
}

FunctionSet
Definitions::withCallers(llvm::function_ref<bool(Definition)> Test) const {
  std::vector<Definition> Worklist;
  llvm::copy_if(All, std::back_inserter(Worklist), Test);
  FunctionSet Found;
  while (!Worklist.empty()) {
    const auto [File, In] = Worklist.back();
    Worklist.pop_back();
    if (!Found.insert(In).second)
      continue;
    // A lambda has no name, so the function around it counts as its caller.
    if (const Function *Outer =
            In->IsLambda ? Now.functionAt({File, In->Range.Begin - 1})
                         : nullptr)
      Worklist.push_back({File, Outer});
    // A destructor runs where its class is named.
    if (const auto It = Mentions.find(llvm::StringRef(In->Name).ltrim('~'));
        It != Mentions.end())
      llvm::append_range(Worklist, It->second);
  }
  return Found;
}

bool Definitions::mayBeCalledIndirectly(const Function &In) const {
  if (In.IsVirtual || In.Name.starts_with("operator"))
    return true;
  return In.Name != In.Class &&
         llvm::any_of(Now.userFiles(), [&](const FileDraft *File) {
           const llvm::ArrayRef<text::Token> Tokens =
               File->current().tokensIn(WholeFile);
           for (std::size_t I = 0; I + 1 < Tokens.size(); ++I)
             if (Tokens[I].Text == In.Name && Tokens[I + 1].Text != "(" &&
                 Tokens[I + 1].Text != "<<<")
               return true;
           return false;
         });
}

} // namespace umguard::rewrite
