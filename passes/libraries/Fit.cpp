#include "passes/libraries/Fit.h"

#include "passes/ir/FunctionNames.h"
#include "passes/libraries/Schema.h"
#include "passes/libraries/Signature.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace umguard::libraries {
namespace {

enum class Expects : std::uint8_t { Pointer, Integer, Handle, Anything };

constexpr Expects RoleTypes[] = {
#define UMGUARD_ROLE(Name, Key, Type) Expects::Type,
#include "passes/libraries/Roles.def"
};

/// An integer as wide as a pointer may hold one, as `CUdeviceptr` does.
bool mayHoldPointer(const Type &T) {
  return T.isPointerTy() || T.isIntegerTy(64);
}

bool suits(const Type &Passed, Expects Wanted) {
  switch (Wanted) {
  case Expects::Pointer:
    return Passed.isPointerTy();
  case Expects::Integer:
    return Passed.isIntegerTy();
  case Expects::Handle:
    return mayHoldPointer(Passed);
  case Expects::Anything:
    break;
  }
  return true;
}

/// Compares one entry with one function.
class Fitting {
public:
  Fitting(const Description &Entry, const Function &F, StringRef Qualified)
      : Entry(Entry), F(F), Name(Qualified), Declared(F) {}

  std::optional<Misfit> check() const {
    for (const auto &[R, Picked] : Entry.Roles)
      if (auto Problem =
              check(keyOf(R), Picked, RoleTypes[static_cast<std::size_t>(R)]))
        return Problem;
    for (const auto &[Key, Member] : ArgumentLists)
      for (const Argument &Picked : Entry.*Member)
        // A list of names serves a family of functions, each of which has some.
        if (Picked.Is == Argument::At)
          if (auto Problem = check(Key, Picked, Expects::Anything))
            return Problem;
    return checkResult();
  }

private:
  std::optional<Misfit> check(StringRef Key, const Argument &Picked,
                              Expects Wanted) const {
    auto Wrong = [&](const Twine &Why) {
      return Misfit{
          .Loc = Picked.Loc,
          .Message =
              ("'" + Key + "' is " + spell(Picked) + ", but " + Why).str()};
    };
    const auto Found = BoundCall(Entry, Declared, F.arg_size()).find(Picked);
    const std::size_t Count = Declared.parameters().size();
    if (Picked.Is == Argument::Result || Picked.Is == Argument::Library ||
        (Found.empty() && F.isVarArg()))
      return std::nullopt;
    if (Found.empty() && Picked.Is == Argument::At)
      return Wrong(formatv("'{0}' takes {1} argument{2}", Name, Count,
                           Count == 1 ? "" : "s"));
    if (Found.empty())
      return Wrong("'" + Name + "' has no such parameter");
    if (!suits(*F.getArg(Found.front())->getType(), Wanted))
      return Wrong("that argument of '" + Name + "' is not " +
                   (Wanted == Expects::Integer ? "an integer" : "a pointer"));
    return std::nullopt;
  }

  std::optional<Misfit> checkResult() const {
    const Type &Result = *F.getReturnType();
    if (Entry.Allocates == Resource::None || Entry.has(Role::Allocated) ||
        F.hasStructRetAttr() || mayHoldPointer(Result) ||
        Result.isAggregateType())
      return std::nullopt;
    return Misfit{.Loc = Entry.AllocatesLoc,
                  .Message = formatv("'{0}' returns no pointer, so 'allocates' "
                                     "needs 'pointer-argument'",
                                     Name)};
  }

  const Description &Entry;
  const Function &F;
  StringRef Name;
  Signature Declared;
};

} // namespace

void FitCheck::add(const Module &Host) {
  if (Entries.empty())
    return;
  for (const Function &F : Host) {
    const std::string Name = nameOf(F).Qualified;
    const Description *Entry =
        F.isIntrinsic() ? nullptr : Known.findConfigured(F, Name);
    if (!Entry)
      continue;
    Matches &So = Seen[Entry];
    std::optional<Misfit> Problem = Fitting(*Entry, F, Name).check();
    So.SomeFits |= !Problem;
    if (!So.First)
      So.First = std::move(Problem);
  }
}

std::vector<Misfit> FitCheck::misfits() const {
  std::vector<Misfit> All;
  forEachEntry(Entries, [&](const Description &Entry) {
    const auto Found = Seen.find(&Entry);
    if (Found == Seen.end()) {
      All.push_back({Misfit::Unused, Entry.Loc,
                     "'" + Entry.Functions.front() +
                         "' matches no function that the program calls"});
    } else if (const Matches &So = Found->second; So.First) {
      All.push_back(*So.First);
      if (So.SomeFits) {
        All.back().Is = Misfit::Sometimes;
        All.back().Message += ", in one of the forms that the entry matches";
      }
    }
  });
  return All;
}

} // namespace umguard::libraries
