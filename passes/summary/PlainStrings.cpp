#include "passes/summary/PlainStrings.h"

#include "passes/ir/CxxAbi.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace umguard {

static const std::string StringType =
    "std::__cxx11::basic_string<char, std::char_traits<char>, "
    "std::allocator<char>>";
constexpr std::uint64_t StringSize = 32;

PlainStrings::PlainStrings(const llvm::Module &Code,
                           const FunctionTable &Table) {
  if (const llvm::Function *New = Code.getFunction("_Znwm");
      New && !New->isDeclaration())
    return;
  for (const llvm::Function &F : Code) {
    if (F.isDeclaration() || !concernsStrings(F))
      continue;
    const std::string Scope = exactScopeOf(F);
    findReferences(F, Scope == StringType && isMethod(F));
    if (Scope == StringType + "::_Alloc_hider" ||
        (Scope == StringType && Table.at(&F).Name.Base == "_M_data"))
      Accessors.insert(&F);
  }
}

/// IR has only the size of what a reference leads to. So the strings are known
/// if the symbol names as many as there are references of their size.
void PlainStrings::findReferences(const llvm::Function &F, bool IsMember) {
  const std::size_t Named =
      IsMember + llvm::count_if(parameterTypesOf(F), [](llvm::StringRef Type) {
        return Type.consume_front(StringType) &&
               llvm::is_contained({"&", "&&", " const&"}, Type);
      });
  const auto Sized = llvm::make_filter_range(
      llvm::make_pointer_range(F.args()), [](const llvm::Argument *Parameter) {
        return Parameter->getType()->isPointerTy() &&
               Parameter->getDereferenceableBytes() == StringSize;
      });
  if (llvm::range_size(Sized) == Named)
    References.insert_range(Sized);
}

bool PlainStrings::movesPointer(const llvm::Instruction &I) const {
  return llvm::isa<llvm::LoadInst, llvm::StoreInst>(I) &&
         Accessors.contains(I.getFunction());
}

} // namespace umguard
