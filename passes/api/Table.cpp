#include "passes/api/Table.h"

#include "passes/analysis/Analysis.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/FunctionNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace umguard {

static constexpr std::size_t MaxBraceCases = 128;

std::string canonicalName(StringRef Qualified) {
  SmallVector<StringRef, 4> Parts;
  Qualified.split(Parts, "::");
  erase_if(Parts, [](StringRef Part) {
    return Part.starts_with("THRUST_") || Part.starts_with("CUB_") ||
           Part == "__cxx11" || Part == "_V2";
  });
  if (Parts.size() != 1)
    return join(Parts, "::");

  StringRef Name = Parts.front();
  if (Name.starts_with("cu"))
    for (StringRef Suffix : {"_ptsz", "_ptds", "_64", "_v2", "_v3", "_v4"})
      Name.consume_back(Suffix);
  if (Name.size() > 2 && Name.starts_with("mc") && isUpper(Name[2]))
    return "cuda" + Name.drop_front(2).str();
  // glibc redirects `scanf` and `strtol` by language standard.
  if (!Name.consume_front("__isoc99_"))
    Name.consume_front("__isoc23_");
  return Name.str();
}

bool isRuntimeSupport(const Function &F) {
  return any_of(
      std::array<StringRef, 9>{"__", "_Unwind", "_ZSt", "_ZNSt", "_ZNKSt",
                               "_ZTH", "_Zn", "_Zd", "omp_"},
      [&](StringRef Prefix) { return F.getName().starts_with(Prefix); });
}

void Table::add(ArrayRef<Row> New, Traits Shared) {
  for (const Row &Given : New) {
    Row &Kept = Rows.emplace_back(Given);
    Kept.Is |= Shared;
    // A space inside a name, as in `operator new`, is written as `%`.
    for (StringRef Written : split(Kept.Names, ' ')) {
      if (Written.find_first_of("*?{") != StringRef::npos) {
        Globs.emplace_back(
            cantFail(GlobPattern::create(Written, MaxBraceCases)), &Kept);
        continue;
      }
      std::string Name = Written.str();
      std::ranges::replace(Name, '%', ' ');
      Exact.try_emplace(Name, &Kept);
    }
  }
}

Table::Table(ArrayRef<LibraryFunction> Libraries) {
  for (auto Group : {allocationRows, transferRows, streamRows, launchRows,
                     hintRows, mathLibraryRows, thrustRows, deviceRows})
    add(Group(), Traits::Gpu);
  for (auto Group : {libcRows, cxxRows, containerRows, threadRows, openMPRows})
    add(Group());
  for (const LibraryFunction &Described : Libraries) {
    const Row &Kept = Rows.emplace_back(configuredRow(Described));
    // A name such as `operator[]` is no glob, and stands for itself.
    if (Expected<GlobPattern> Pattern = GlobPattern::create(Described.Name))
      Configured.emplace_back(std::move(*Pattern), &Kept);
    else
      consumeError(Pattern.takeError());
    Exact[Described.Name] = &Kept;
  }
}

const Row *Table::find(const Function &F, const FunctionName &Name) const {
  auto FirstMatch = [](const Patterns &All, StringRef Text) -> const Row * {
    for (const auto &[Pattern, Matched] : All)
      if (Pattern.match(Text))
        return Matched;
    return nullptr;
  };
  if (const Row *Described = FirstMatch(Configured, Name.Qualified))
    return Described;
  if (isKernel(F))
    return F.isDeclaration() ? Exact.lookup("<<<>>>") : nullptr;

  const std::string Canonical = canonicalName(Name.Qualified);
  const Row *Found = Exact.lookup(Canonical);
  if (Found && Found->Library)
    return Found;
  // A glob must not claim a function of the user's, such as `cudaHelperInit`.
  if (!Found && (isSystem(F) || isRuntimeSupport(F)))
    Found = FirstMatch(Globs, Canonical);
  if (Found && Found->Accepts && !Found->Accepts(F))
    return nullptr;
  if (!Found || F.isDeclaration())
    return Found;
  return isSystem(F) && has(Found->Is, Traits::HidesBody) ? Found : nullptr;
}

} // namespace umguard
