#include "passes/frontend/parse/SourceNames.h"

#include "clang/AST/DeclCXX.h"
#include "clang/AST/Expr.h"
#include "clang/AST/Stmt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace umguard::frontend {

/// The variables and members that the function mentions.
static llvm::StringSet<> namesIn(const clang::FunctionDecl &Source) {
  llvm::StringSet<> Names;
  auto Add = [&](const clang::Decl *Named) {
    if (llvm::isa_and_nonnull<clang::VarDecl, clang::FieldDecl>(Named) &&
        !Named->isImplicit())
      Names.insert(llvm::cast<clang::NamedDecl>(Named)->getName());
  };
  llvm::for_each(Source.parameters(), Add);
  llvm::SmallVector<const clang::Stmt *> Pending{Source.getBody()};
  if (const auto *Constructor =
          llvm::dyn_cast<clang::CXXConstructorDecl>(&Source))
    for (const clang::CXXCtorInitializer *Initializer : Constructor->inits()) {
      Add(Initializer->getAnyMember());
      Pending.push_back(Initializer->getInit());
    }
  while (!Pending.empty()) {
    const clang::Stmt *Next = Pending.pop_back_val();
    if (!Next)
      continue;
    llvm::append_range(Pending, Next->children());
    if (const auto *Member = llvm::dyn_cast<clang::MemberExpr>(Next))
      Add(Member->getMemberDecl());
    else if (const auto *Use = llvm::dyn_cast<clang::DeclRefExpr>(Next))
      Add(Use->getDecl());
    else if (const auto *Region = llvm::dyn_cast<clang::CapturedStmt>(Next))
      Pending.push_back(Region->getCapturedStmt());
  }
  return Names;
}

/// The start of `Name` that is one of `Names`, or nothing.
static llvm::StringRef spelling(llvm::StringRef Name,
                                const llvm::StringSet<> &Names) {
  // That is where a function keeps a parameter.
  Name = Name.split(".addr").first;
  while (!Name.empty() && !Names.contains(Name))
    Name = llvm::isDigit(Name.back()) ? Name.drop_back() : "";
  return Name;
}

void keepSourceNames(llvm::Function &F, const clang::FunctionDecl *Source) {
  const llvm::StringSet<> Names =
      Source ? namesIn(*Source) : llvm::StringSet<>();
  for (llvm::Instruction &I : llvm::instructions(F)) {
    // No variable has been promoted yet, so this joins the arms of a `?:`.
    if (llvm::isa<llvm::PHINode>(I))
      I.setName("");
    if (!llvm::isa<llvm::AllocaInst, llvm::GetElementPtrInst>(I) ||
        !I.hasName())
      continue;
    const std::string Old = I.getName().str();
    const std::size_t Length = spelling(Old, Names).size();
    if (Length < Old.size())
      I.setName(Old.substr(0, Length) + "." + Old.substr(Length));
  }
}

} // namespace umguard::frontend
