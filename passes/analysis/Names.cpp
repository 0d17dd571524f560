#include "passes/analysis/Names.h"

#include "passes/frontend/Program.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Support/Path.h"

#include <cstdlib>

using namespace llvm;

namespace umguard {
namespace {

std::string pathOf(const DIScope &Scope) {
  SmallString<128> Path;
  if (!sys::path::is_absolute(Scope.getFilename()))
    Path = Scope.getDirectory();
  sys::path::append(Path, Scope.getFilename());
  sys::path::remove_dots(Path);
  return std::string(Path);
}

std::string take(char *Buffer) {
  std::string Text = Buffer ? Buffer : "";
  std::free(Buffer);
  return Text;
}

/// Drops template arguments, ABI tags and anonymous namespaces.
std::string plain(StringRef Name) {
  std::string Result;
  int Depth = 0;
  while (!Name.empty()) {
    if (Name.consume_front("(anonymous namespace)::") ||
        Name.consume_front("::(anonymous namespace)"))
      continue;
    const char C = Name.front();
    if (C == '<' || C == '[')
      ++Depth;
    if (Depth == 0)
      Result += C;
    if ((C == '>' || C == ']') && Depth > 0)
      --Depth;
    Name = Name.drop_front();
  }
  return Result;
}

/// The frontend names a pointer after the variable that it is assigned to, and
/// `mem2reg` does so for the values that meet in one.
bool isLocalName(const llvm::Value &V) {
  return V.getName().contains(".local") ||
         (isa<PHINode>(V) && V.getName().contains('.') &&
          !V.getName().starts_with("cond"));
}

/// LLVM numbers the later values of a function that would share a name.
std::string sourceName(const llvm::Value &V, const Function *Parent) {
  const StringRef Name = V.getName().split('.').first;
  const StringRef Stem = Name.rtrim("0123456789");
  if (isa<GetElementPtrInst>(V))
    for (std::size_t Length = Stem.size(); Length < Name.size(); ++Length)
      if (Parent->getValueSymbolTable()->lookup(Name.take_front(Length)))
        return Name.take_front(Length).str();
  const bool Temporary = Stem == "ref" || Stem == "agg" || Stem == "retval" ||
                         Stem == "this" || Stem == "coerce" ||
                         Stem.starts_with("_") || Stem.contains('-');
  return Temporary ? "" : Name.str();
}

} // namespace

bool isSystem(const Function &F) { return F.hasFnAttribute(attr::System); }

bool isKernel(const Function &F) { return F.hasFnAttribute(attr::Kernel); }

bool isUserCode(const Function &F) {
  return F.getSubprogram() && !isSystem(F) && !isKernel(F) &&
         !F.hasFnAttribute(attr::Implicit);
}

Location locationOf(const DILocation *Loc) {
  if (!Loc)
    return {};
  return {pathOf(*Loc->getScope()), Loc->getLine(), Loc->getColumn()};
}

Location locationOf(const Function &F) {
  const DISubprogram *Info = F.getSubprogram();
  return Info ? Location{pathOf(*Info), Info->getLine(), 0} : Location();
}

Location locationOf(const Instruction &I) {
  for (const Instruction *Near = &I; Near; Near = Near->getNextNode())
    if (Near->getDebugLoc() && Near->getDebugLoc().getLine())
      return locationOf(Near->getDebugLoc().get());
  return locationOf(*I.getFunction());
}

Location locationOf(const GlobalVariable &Variable) {
  auto [Line, Rest] =
      Variable.getAttribute(attr::DefinedAt).getValueAsString().split(':');
  auto [Column, Path] = Rest.split(':');
  Location Loc{Path.str()};
  if (Line.getAsInteger(10, Loc.Line) || Column.getAsInteger(10, Loc.Column))
    return {};
  return Loc;
}

FunctionName nameOf(const Function &F) {
  // The linker tells apart internal functions of one name by a suffix.
  const std::string Symbol = F.getName().split('.').first.str();
  ItaniumPartialDemangler Demangler;
  FunctionName Name{"", Symbol};
  if (StringRef(Symbol).starts_with("_Z") &&
      !Demangler.partialDemangle(Symbol.c_str()) && Demangler.isFunction()) {
    const std::string Scope =
        plain(take(Demangler.getFunctionDeclContextName(nullptr, nullptr)));
    Name.Base = take(Demangler.getFunctionBaseName(nullptr, nullptr));
    // The demangler has no base name for constructors and most operators.
    if (Name.Base.empty()) {
      const std::string Full =
          take(Demangler.getFunctionName(nullptr, nullptr));
      const std::string Plain = plain(Full);
      const std::size_t Operator = Full.rfind("operator");
      Name.Base =
          Operator != std::string::npos && StringRef(Plain).contains("operator")
              ? Full.substr(Operator)
              : Plain.substr(Plain.rfind(':') + 1);
    }
    const bool Scoped = !Scope.empty() && Scope != "(anonymous namespace)";
    Name.Qualified = Scoped ? Scope + "::" : "";
  }
  constexpr StringLiteral Stub = "__device_stub__";
  if (StringRef(Name.Base).starts_with(Stub))
    Name.Base.erase(0, Stub.size());
  Name.Qualified += Name.Base;
  return Name;
}

/// The base of a standard exception, whose type information has no definition
/// in the program.
static StringRef standardBase(StringRef Type) {
  if (!Type.starts_with("_ZTISt") || Type == "_ZTISt9exception")
    return "";
  for (const char *Name :
       {"argument", "domain_", "length_", "out_of", "future_"})
    if (Type.contains(Name))
      return "_ZTISt11logic_error";
  for (const char *Name : {"range_error", "flow_error", "system_error"})
    if (Type.contains(Name))
      return "_ZTISt13runtime_error";
  return "_ZTISt9exception";
}

bool derivesFrom(const llvm::Value *Type, const llvm::Value *Base) {
  if (!Type || !Base)
    return false;
  for (StringRef Name = Type->getName(); !Name.empty();
       Name = standardBase(Name))
    if (Name == Base->getName())
      return true;
  const auto *Info = dyn_cast<GlobalVariable>(Type);
  return Info && Info->hasInitializer() &&
         any_of(Info->getInitializer()->operands(),
                [&](const llvm::Value *Field) {
                  return Field->getName().starts_with("_ZTI") &&
                         derivesFrom(Field, Base);
                });
}

std::string variableName(const llvm::Value *Pointer) {
  constexpr unsigned MaxSteps = 8;
  for (unsigned Step = 0; Pointer && Step < MaxSteps; ++Step) {
    if (const auto *Variable = dyn_cast<GlobalVariable>(Pointer)) {
      const std::string Name = demangle(Variable->getName().split('.').first);
      return Name.substr(Name.rfind(':') + 1);
    }
    if (const auto *Result = dyn_cast<CallBase>(Pointer);
        Result && !isLocalName(*Result)) {
      // An element of a container goes by the container's name.
      const Function *Callee = Result->getCalledFunction();
      if (!Callee || Callee->arg_empty() ||
          Callee->getArg(0)->getName() != "this")
        break;
      Pointer = Result->getArgOperand(0);
      continue;
    }
    if (isa<Argument, AllocaInst>(Pointer) || isLocalName(*Pointer))
      return sourceName(*Pointer, nullptr);
    if (const auto *Member = dyn_cast<GetElementPtrInst>(Pointer))
      if (Member->getSourceElementType()->isStructTy() &&
          Member->getNumIndices() == 2)
        return sourceName(*Member, Member->getFunction());
    if (!isa<GetElementPtrInst, LoadInst, CastInst, ConstantExpr>(Pointer))
      break;
    Pointer = cast<User>(Pointer)->getOperand(0);
  }
  return "";
}

} // namespace umguard
