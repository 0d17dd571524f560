#include "passes/ir/FunctionNames.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Function.h"

#include <cstdlib>

using namespace llvm;

namespace umguard {

namespace {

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

/// The linker tells apart internal functions of one name by a suffix.
std::string symbolOf(const Function &F) {
  return F.getName().split('.').first.str();
}

} // namespace

std::string exactScopeOf(const Function &F) {
  const std::string Symbol = symbolOf(F);
  ItaniumPartialDemangler Demangler;
  return Demangler.partialDemangle(Symbol.c_str())
             ? ""
             : take(Demangler.getFunctionDeclContextName(nullptr, nullptr));
}

std::vector<std::string> parameterTypesOf(const Function &F) {
  const std::string Symbol = symbolOf(F);
  ItaniumPartialDemangler Demangler;
  std::vector<std::string> Types;
  if (Demangler.partialDemangle(Symbol.c_str()))
    return Types;
  int Depth = 0;
  for (const char C : take(Demangler.getFunctionParameters(nullptr, nullptr))) {
    Depth += StringRef("(<").contains(C) - StringRef(")>").contains(C);
    if (Depth == 1 && (C == '(' || C == ','))
      Types.emplace_back();
    else if (Depth > 0 && (C != ' ' || !Types.back().empty()))
      Types.back() += C;
  }
  std::erase(Types, "");
  return Types;
}

FunctionName nameOf(const Function &F) {
  const std::string Symbol = symbolOf(F);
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

} // namespace umguard
