#include "passes/frontend/parse/Callees.h"

#include "passes/frontend/parse/Attributes.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/AST/VTableBuilder.h"
#include "clang/Basic/SourceManager.h"
#include "clang/CodeGen/CGFunctionInfo.h"
#include "clang/CodeGen/CodeGenABITypes.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#include <map>

namespace umguard::frontend {
namespace {

/// On a call with `attr::Callee`: the callee is declared in a system header.
constexpr llvm::StringLiteral SystemCallee = "umguard-system-callee";

struct SourceParameter {
  llvm::StringRef Name;
  clang::QualType Type;
};
using SourceParameters = llvm::SmallVector<SourceParameter, 8>;

SourceParameters parametersOf(const clang::FunctionDecl &Function) {
  SourceParameters All;
  if (const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(&Function);
      Method && Method->isImplicitObjectMemberFunction())
    All.push_back({"this", Method->getThisType()});
  for (const clang::ParmVarDecl *Parameter : Function.parameters())
    All.push_back({Parameter->getName(), Parameter->getType()});
  return All;
}

/// A type as it is written, without namespaces, `const` or `&`:
///   const cv::cuda::Stream & -> Stream      cudaStream_t * -> cudaStream_t*
std::string shortTypeName(clang::QualType Type) {
  Type = Type.getNonReferenceType();
  if (const auto *Alias = Type->getAs<clang::TypedefType>())
    return Alias->getDecl()->getName().str();
  if (Type->isPointerType())
    return shortTypeName(Type->getPointeeType()) + "*";
  if (const clang::TagDecl *Tag = Type->getAsTagDecl())
    return Tag->getName().str();
  return Type->isBuiltinType() ? Type.getUnqualifiedType().getAsString() : "";
}

class CalleeDescriber {
public:
  CalleeDescriber(clang::ASTContext &Context, clang::CodeGenerator &Generator)
      : Context(Context), Sources(Context.getSourceManager()),
        Generator(Generator), Host(*Generator.GetModule()) {}

  void run() {
    if (llvm::any_of(Host, looksUpSymbols))
      declareNamedFunctions();
    for (llvm::Function &F : Host) {
      const auto *Source = llvm::dyn_cast_or_null<clang::FunctionDecl>(
          Generator.GetDeclForMangledName(F.getName()));
      if (!Source || F.isIntrinsic())
        continue;
      describeParameters(F, *Source);
      // Of the standard library's own virtual calls, only those of a memory
      // resource can lead to managed memory.
      if (!F.isDeclaration() &&
          (!Sources.isInSystemHeader(Source->getLocation()) ||
           F.getName().starts_with("_ZNSt3pmr15memory_resource")))
        describeIndirectCalls(F, *Source);
    }
  }

private:
  static bool looksUpSymbols(const llvm::Function &F) {
    const llvm::StringRef Name = F.getName();
    return Name == "dlsym" || Name.contains("GetProcAddress") ||
           Name.starts_with("cudaGetDriverEntryPoint");
  }

  const clang::FunctionDecl *findSystemFunction(const std::string &Name) {
    for (const clang::NamedDecl *Found :
         Context.getTranslationUnitDecl()->lookup(&Context.Idents.get(Name)))
      if (const auto *Function = llvm::dyn_cast<clang::FunctionDecl>(Found);
          Function && Function->isExternC() && !Function->hasBody() &&
          !Function->getBuiltinID() &&
          Sources.isInSystemHeader(Function->getLocation()))
        return Function;
    return nullptr;
  }

  void declareNamedFunctions() {
    std::vector<llvm::Constant *> Declared;
    for (const llvm::GlobalVariable &Variable : Host.globals()) {
      const auto *Text = llvm::dyn_cast_or_null<llvm::ConstantDataArray>(
          Variable.hasInitializer() ? Variable.getInitializer() : nullptr);
      if (!Text || !Text->isCString())
        continue;
      // The driver's header declares most functions under a later version.
      for (const char *Version : {"", "_v2", "_v3", "_v4"})
        if (const clang::FunctionDecl *Function =
                findSystemFunction(Text->getAsCString().str() + Version))
          Declared.push_back(Generator.GetAddrOfGlobal(
              clang::GlobalDecl(Function), /*isForDefinition=*/false));
    }
    auto *Type = llvm::ArrayType::get(
        llvm::PointerType::getUnqual(Host.getContext()), Declared.size());
    Host.insertGlobalVariable(new llvm::GlobalVariable(
        Type, /*isConstant=*/true, llvm::GlobalValue::AppendingLinkage,
        llvm::ConstantArray::get(Type, Declared), LookedUpFunctions));
  }

  /// How many arguments each parameter takes in the IR. Empty if the types are
  /// not complete.
  llvm::SmallVector<unsigned, 8> widthsOf(const SourceParameters &All) {
    llvm::SmallVector<clang::QualType, 8> Types;
    for (const SourceParameter &Parameter : All)
      Types.push_back(Parameter.Type);
    if (llvm::all_of(Types, [](clang::QualType T) {
          return !T->isRecordType() && !T->isAnyComplexType() &&
                 !T->isMemberFunctionPointerType();
        }))
      return llvm::SmallVector<unsigned, 8>(All.size(), 1);
    if (llvm::any_of(Types,
                     [](clang::QualType T) { return T->isIncompleteType(); }))
      return {};
    const clang::CodeGen::CGFunctionInfo &Lowered =
        clang::CodeGen::arrangeFreeFunctionType(
            Generator.CGM(), Context
                                 .getCanonicalType(Context.getFunctionType(
                                     Context.VoidTy, Types, {}))
                                 .castAs<clang::FunctionProtoType>());
    llvm::SmallVector<unsigned, 8> Widths;
    for (const auto &Argument : Lowered.arguments()) {
      const clang::CodeGen::ABIArgInfo &Passed = Argument.info;
      const auto *Split =
          Passed.isDirect() && Passed.getCanBeFlattened()
              ? llvm::dyn_cast<llvm::StructType>(Passed.getCoerceToType())
              : nullptr;
      Widths.push_back(Split ? Split->getNumElements() : !Passed.isIgnore());
    }
    return Widths;
  }

  /// The value of `attr::Parameters`. Empty if the IR has other arguments than
  /// those, as a constructor of a class with virtual bases does.
  std::string encode(const SourceParameters &All,
                     const llvm::FunctionType &Type, bool ReturnsInMemory) {
    std::string Text;
    unsigned Next = ReturnsInMemory;
    for (auto [Parameter, Width] : llvm::zip(All, widthsOf(All))) {
      const clang::QualType Pointee = Parameter.Type->getPointeeType();
      const char *Kind = Pointee.isNull() || Pointee->isFunctionType() ? ""
                         : Pointee.isConstQualified() ? "const"
                                                      : "pointer";
      Text += llvm::join_items(",", Width ? std::to_string(Next) : "", Kind,
                               Parameter.Name, shortTypeName(Parameter.Type)) +
              ";";
      Next += Width;
    }
    return Next == Type.getNumParams() ? Text : "";
  }

  void describeParameters(llvm::Function &F,
                          const clang::FunctionDecl &Source) {
    // Templates make up most of a program, and the IR says enough of these.
    const SourceParameters All = parametersOf(Source);
    if (!F.isDeclaration() && Source.isTemplateInstantiation() &&
        All.size() + F.hasStructRetAttr() == F.arg_size())
      return;
    if (const std::string Text =
            encode(All, *F.getFunctionType(), F.hasStructRetAttr());
        !Text.empty())
      F.addFnAttr(attr::Parameters, Text);
  }

  /// The virtual function that a call or a `delete` names, or the member of a
  /// struct that holds the pointer that is called.
  static const clang::ValueDecl *memberCalledBy(const clang::Stmt &Code) {
    const clang::Decl *Callee = nullptr;
    if (const auto *Call = llvm::dyn_cast<clang::CallExpr>(&Code))
      Callee = Call->getCalleeDecl();
    if (const auto *Delete = llvm::dyn_cast<clang::CXXDeleteExpr>(&Code))
      if (const auto *Class = Delete->getDestroyedType()->getAsCXXRecordDecl();
          Class && Class->hasDefinition())
        Callee = Class->getDestructor();
    if (const auto *Method =
            llvm::dyn_cast_or_null<clang::CXXMethodDecl>(Callee))
      return Method->isVirtual() ? Method : nullptr;
    return llvm::dyn_cast_or_null<clang::FieldDecl>(Callee);
  }

  /// Whether `Site`, which is on the right line and column, calls `Member`. All
  /// calls in a macro's expansion share their place.
  bool calls(const llvm::CallBase &Site, const clang::ValueDecl &Member) const {
    const auto *Entry = llvm::dyn_cast<llvm::LoadInst>(Site.getCalledOperand());
    if (!Entry)
      return false;
    const auto *Slot =
        llvm::dyn_cast<llvm::GetElementPtrInst>(Entry->getPointerOperand());
    const bool IsVirtual = Slot && Slot->getName().starts_with("vfn");
    const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(&Member);
    if (!Method)
      return !Slot || Slot->getName().starts_with(Member.getName());
    if (llvm::isa<clang::CXXDestructorDecl>(Method))
      return IsVirtual;
    auto *Tables =
        llvm::dyn_cast<clang::ItaniumVTableContext>(Context.getVTableContext());
    const auto *Index =
        IsVirtual ? llvm::dyn_cast<llvm::ConstantInt>(Slot->getOperand(1))
                  : nullptr;
    return Index && Tables &&
           Index->getZExtValue() ==
               Tables->getMethodVTableIndex(
                   clang::GlobalDecl(Method->getCanonicalDecl()));
  }

  void describeCall(llvm::CallBase &Site, const clang::ValueDecl &Member) {
    const auto *Owner = llvm::cast<clang::RecordDecl>(Member.getDeclContext());
    const clang::NamedDecl *Scope = Owner->getTypedefNameForAnonDecl();
    // The count after the dot tells most overloads apart, and is no part of the
    // name.
    const std::string Name =
        (Scope ? Scope : Owner)->getQualifiedNameAsString() +
        "::" + Member.getNameAsString() + "." + std::to_string(Site.arg_size());
    auto Add = [&](llvm::StringRef Key, llvm::StringRef Text) {
      Site.addFnAttr(llvm::Attribute::get(Site.getContext(), Key, Text));
    };
    Add(attr::Callee, Name);
    if (Sources.isInSystemHeader(Member.getLocation()))
      Add(SystemCallee, "");
    if (const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(&Member))
      Add(attr::Parameters,
          encode(parametersOf(*Method), *Site.getFunctionType(),
                 Site.hasStructRetAttr()));
  }

  void describeIndirectCalls(llvm::Function &F,
                             const clang::FunctionDecl &Source) {
    std::multimap<std::pair<unsigned, unsigned>, llvm::CallBase *> Sites;
    for (llvm::Instruction &I : llvm::instructions(F))
      if (auto *Site = llvm::dyn_cast<llvm::CallBase>(&I);
          Site && Site->isIndirectCall() && Site->getDebugLoc())
        Sites.insert(
            {{Site->getDebugLoc().getLine(), Site->getDebugLoc().getCol()},
             Site});
    if (Sites.empty())
      return;

    llvm::SmallVector<const clang::Stmt *> Pending{Source.getBody()};
    if (const auto *Constructor =
            llvm::dyn_cast<clang::CXXConstructorDecl>(&Source))
      for (const clang::CXXCtorInitializer *Initializer : Constructor->inits())
        Pending.push_back(Initializer->getInit());
    while (!Pending.empty()) {
      const clang::Stmt *Next = Pending.pop_back_val();
      if (!Next)
        continue;
      llvm::append_range(Pending, Next->children());
      const clang::ValueDecl *Member = memberCalledBy(*Next);
      if (!Member)
        continue;
      const clang::SourceLocation Written =
          llvm::cast<clang::Expr>(Next)->getExprLoc();
      // Releases of Clang differ in where they place an argument of a macro.
      for (const clang::SourceLocation Loc :
           {Sources.getExpansionLoc(Written), Sources.getFileLoc(Written)})
        if (const clang::PresumedLoc At = Sources.getPresumedLoc(Loc);
            At.isValid())
          for (auto &[Place, Site] : llvm::make_range(
                   Sites.equal_range({At.getLine(), At.getColumn()})))
            if (calls(*Site, *Member))
              describeCall(*Site, *Member);
    }
  }

  clang::ASTContext &Context;
  const clang::SourceManager &Sources;
  clang::CodeGenerator &Generator;
  llvm::Module &Host;
};

} // namespace

void describeCallees(clang::ASTContext &Context,
                     clang::CodeGenerator &Generator) {
  CalleeDescriber(Context, Generator).run();
}

void declareCallees(llvm::Module &Host) {
  for (llvm::Function &Caller : Host)
    for (llvm::Instruction &I : llvm::instructions(Caller)) {
      const auto *Site = llvm::dyn_cast<llvm::CallBase>(&I);
      if (!Site || !Site->isIndirectCall() || !Site->hasFnAttr(attr::Callee))
        continue;
      const llvm::StringRef Name =
          Site->getFnAttr(attr::Callee).getValueAsString();
      if (Host.getFunction(Name))
        continue;
      llvm::Function *Callee = llvm::Function::Create(
          Site->getFunctionType(), llvm::GlobalValue::ExternalLinkage, Name,
          Host);
      if (!Callee->isVarArg())
        Callee->setAttributes(Site->getAttributes());
      if (Site->hasFnAttr(SystemCallee))
        Callee->addFnAttr(attr::System);
    }
}

} // namespace umguard::frontend
