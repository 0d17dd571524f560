#include "passes/frontend/parse/Leniency.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace umguard::frontend {
namespace {

class RelaxedDeclarations : public ASTConsumer {
public:
  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    forEachDeclaration(Group, [](Decl &D) {
      if (auto *Variable = dyn_cast<VarDecl>(&D);
          Variable && isFloatingConstant(*Variable))
        Variable->setConstexpr(true);
    });
    return true;
  }

  /// nvcc ignores the execution space of a defaulted member.
  void HandleTagDeclDefinition(TagDecl *Tag) override {
    const auto *Class = dyn_cast<CXXRecordDecl>(Tag);
    if (!Class)
      return;
    for (CXXMethodDecl *Method : Class->methods())
      if (Method->isExplicitlyDefaulted() &&
          Method->hasAttr<CUDADeviceAttr>() && !Method->hasAttr<CUDAHostAttr>())
        Method->addAttr(CUDAHostAttr::CreateImplicit(Tag->getASTContext()));
  }

private:
  static bool isFloatingConstant(const VarDecl &Variable) {
    const QualType Type = Variable.getType();
    return Type.isConstQualified() && !Type.isVolatileQualified() &&
           Type->isRealFloatingType() && !Variable.isInvalidDecl() &&
           !Variable.hasAttr<CUDADeviceAttr>() && !isManaged(Variable) &&
           !Variable.isExternallyVisible() && Variable.hasInit() &&
           Variable.hasConstantInitialization();
  }
};

/// Where `get` is in `t.get<0>` or `A<T>::get<0>`, which Clang has taken for a
/// comparison. Invalid if no `<` follows the name.
SourceLocation templateName(const Diagnostic &Error) {
  const SourceManager &Sources = Error.getSourceManager();
  SourceLocation Name = Error.getLocation();
  if (Error.getID() == diag::err_template_kw_missing) {
    // The error may be at the start of the qualifier. It quotes the name last.
    SmallString<128> Message;
    Error.FormatDiagnostic(Message);
    const StringRef Quoted = Message.str().drop_back();
    const StringRef Word = Quoted.substr(Quoted.find_last_of("':") + 1);
    const StringRef Code = Sources.getCharacterData(Name);
    const std::size_t Scope = Code.split('\n').first.find(("::" + Word).str());
    if (!Code.starts_with(Word) && Scope != StringRef::npos)
      Name = Name.getLocWithOffset(static_cast<int>(Scope) + 2);
  } else if (Error.getNumRanges() > 0) {
    Name = Error.getRange(0).getEnd();
  }
  const StringRef Code = Sources.getCharacterData(Name);
  const StringRef Rest =
      Code.drop_while([](char C) { return isAsciiIdentifierContinue(C); });
  return Rest.ltrim().starts_with("<") ? Name : SourceLocation();
}

bool isAtAsmOperand(const Diagnostic &Error) {
  static const llvm::Regex Operand(R"(^"[=+]?[a-z]" *\()");
  const StringRef Code =
      Error.getSourceManager().getCharacterData(Error.getLocation());
  return Operand.match(Code.split('\n').first);
}

} // namespace

bool isHarmless(unsigned DiagnosticId) {
  switch (DiagnosticId) {
  // `typename A<T>::B<U>`, without `template`.
  case diag::err_missing_dependent_template_keyword:
  // `f(t)` for a member of a dependent base, without `this->`.
  case diag::err_found_in_dependent_base:
  // `case 0: int i = 1; case 1:`
  case diag::err_switch_into_protected_scope:
  // `K::K()` inside the class `K`.
  case diag::err_member_extra_qualification:
  // `template <class T> void K<T>::f(int i = 1) {}`
  case diag::err_param_default_argument_member_template_redecl:
  // `__device__ __shared__` on a local variable.
  case diag::err_cuda_nonstatic_constdev:
  // `int a[r.Size]`, where `r` is a reference, is no constant before C++23.
  case diag::err_cuda_vla:
  // `const __restrict__ size_t *p`
  case diag::err_typecheck_invalid_restrict_not_pointer:
  // `#pragma unroll` before no loop, or twice before one.
  case diag::err_pragma_loop_precedes_nonloop:
  case diag::err_pragma_loop_compatibility:
    return true;
  default:
    return false;
  }
}

std::vector<Insertion> insertionsFor(const Diagnostic &Error) {
  std::vector<Insertion> Cure;
  auto Wrap = [&](ArrayRef<CharSourceRange> Operands, const char *Open) {
    for (const CharSourceRange &Operand : Operands)
      Cure.push_back({pathOf(Operand.getBegin(), Error.getSourceManager()),
                      Open, pathOf(Operand.getEnd(), Error.getSourceManager()),
                      ")"});
  };
  switch (Error.getID()) {
  // `t.get<0>()`
  case diag::err_template_kw_missing:
  case diag::err_ovl_unresolvable:
  case diag::err_bound_member_function:
    if (const SourceLocation Name = templateName(Error); Name.isValid())
      Cure.push_back(
          {pathOf(Name, Error.getSourceManager()), "template", {}, ""});
    break;
  // `T::Digit(1)`
  case diag::err_typename_missing:
    Cure.push_back({pathOf(Error.getLocation(), Error.getSourceManager()),
                    "typename",
                    {},
                    ""});
    break;
  // `asm("..." :: "r"(a) "r"(b))`
  case diag::err_expected:
    if (isAtAsmOperand(Error))
      Cure.push_back(
          {pathOf(Error.getLocation(), Error.getSourceManager()), ",", {}, ""});
    break;
  case diag::err_typecheck_pointer_arith_void_type:
    Wrap(Error.getRanges(), ":: __umguard :: inBytes (");
    break;
  // `p > 0` and `p != '\0'`
  case diag::err_typecheck_ordered_comparison_of_pointer_and_zero:
  case diag::err_typecheck_comparison_of_pointer_integer:
    Wrap(Error.getRanges(), "( unsigned long long ) (");
    break;
  // `(int)p`. The ranges are those of the cast and of its operand.
  case diag::err_bad_reinterpret_cast_small_int:
    if (Error.getNumRanges() > 0)
      Wrap(Error.getRanges().back(), "( unsigned long long ) (");
    break;
  default:
    break;
  }
  return Cure;
}

std::unique_ptr<ASTConsumer> relaxDeclarations() {
  return std::make_unique<RelaxedDeclarations>();
}

} // namespace umguard::frontend
