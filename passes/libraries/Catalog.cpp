#include "passes/libraries/Catalog.h"

#include "passes/ir/FunctionKinds.h"
#include "passes/libraries/Builtin.h"
#include "passes/libraries/Signature.h"
#include "passes/libraries/Symbols.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace umguard::libraries {
namespace {

/// The name under which a kernel that has no source is described.
constexpr StringLiteral AnyKernel = "<<<>>>";

/// Absent for a name such as `operator[]`, which is no glob.
std::optional<GlobPattern> compileGlob(StringRef Text) {
  constexpr std::size_t MaxBraceCases = 256;
  return expectedToOptional(GlobPattern::create(Text, MaxBraceCases));
}

bool usesDefaultAllocator(const Function &Method) {
  if (const Function *New = Method.getParent()->getFunction("_Znwm");
      New && !New->isDeclaration())
    return false;
  // The allocator follows the last comma that is within one pair of brackets.
  const std::string Name = demangle(Method.getName());
  StringRef Allocator;
  int Depth = 0;
  for (auto [At, Letter] : enumerate(Name)) {
    Depth += (Letter == '<') - (Letter == '>');
    if (Letter == ',' && Depth == 1)
      Allocator = StringRef(Name).drop_front(At);
  }
  // A vector of `bool` counts its capacity in bits.
  return Allocator.starts_with(", std::allocator<") &&
         !Name.starts_with("std::vector<bool,");
}

bool matchesSignature(const Description &Entry, const Function &F) {
  if (Entry.DefaultAllocatorOnly && !usesDefaultAllocator(F))
    return false;
  if (Entry.CLinkage && F.getName().starts_with("_Z"))
    return false;
  for (const Argument &Required : Entry.WithParameters)
    if (BoundCall(Entry, Signature(F), F.arg_size()).find(Required).empty())
      return false;
  if (Entry.Signature.empty())
    return true;
  const std::optional<GlobPattern> Glob = compileGlob(Entry.Signature);
  return Glob && Glob->match(demangle(F.getName()));
}

/// Whether a built-in entry is about `F`, and not about another function of the
/// same name.
bool isAbout(const Description &Entry, const Function &F, bool Exactly) {
  const bool System = isSystem(F);
  if (!F.isDeclaration())
    return Entry.ReplacesBody && (System || !Entry.SystemOnly);
  // A program may declare a C function itself, and do without its header.
  return !Entry.SystemOnly || System || isRuntimeSupport(F) ||
         (Exactly && !F.getName().starts_with("_Z"));
}

} // namespace

void forEachEntry(ArrayRef<Description> Entries,
                  function_ref<void(const Description &)> Visit) {
  for (const Description &Entry : Entries) {
    if (!Entry.Functions.empty())
      Visit(Entry);
    forEachEntry(Entry.Entries, Visit);
  }
}

void EntryIndex::add(ArrayRef<Description> Entries) {
  forEachEntry(Entries, [&](const Description &Entry) {
    for (const std::string &Name : Entry.Functions) {
      Names[Name].push_back(&Entry);
      if (Name.find_first_of("*?[{\\") != std::string::npos)
        if (std::optional<GlobPattern> Glob = compileGlob(Name))
          Globs.emplace_back(std::move(*Glob), &Entry);
    }
  });
}

const Description *EntryIndex::find(StringRef Name, Filter Applies) const {
  if (const auto Named = Names.find(Name); Named != Names.end())
    for (const Description *Entry : Named->second)
      if (Applies(*Entry, /*Exactly=*/true))
        return Entry;
  for (const auto &[Glob, Entry] : Globs)
    if (Glob.match(Name) && Applies(*Entry, /*Exactly=*/false))
      return Entry;
  return nullptr;
}

Catalog::Catalog(ArrayRef<Description> Entries) {
  forEachEntry(Entries, [&](const Description &Entry) {
    Configured.emplace_back().add(Entry);
  });
}

const Description *Catalog::findConfigured(StringRef Qualified,
                                           EntryIndex::Filter Applies) const {
  for (const EntryIndex &Entry : Configured)
    for (const std::string &Name : {Qualified.str(), canonicalName(Qualified)})
      if (const Description *Found = Entry.find(Name, Applies))
        return Found;
  return nullptr;
}

const Description *Catalog::findConfigured(const Function &F,
                                           StringRef Qualified) const {
  return findConfigured(Qualified, [&](const Description &Entry, bool) {
    return matchesSignature(Entry, F);
  });
}

const Description *Catalog::find(const Function &F, StringRef Qualified) const {
  if (const Description *Found = findConfigured(F, Qualified))
    return Found;
  if (isKernel(F))
    return F.isDeclaration() ? find(AnyKernel) : nullptr;
  return findBuiltin(
      canonicalName(Qualified), [&](const Description &Entry, bool Exactly) {
        return isAbout(Entry, F, Exactly) && matchesSignature(Entry, F);
      });
}

const Description *Catalog::find(StringRef Qualified) const {
  auto Any = [](const Description &, bool) { return true; };
  const Description *Found = findConfigured(Qualified, Any);
  return Found ? Found : findBuiltin(canonicalName(Qualified), Any);
}

} // namespace umguard::libraries
