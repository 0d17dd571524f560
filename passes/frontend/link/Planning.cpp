#include "passes/frontend/link/Planning.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

using namespace llvm;

namespace umguard::frontend {
namespace {

bool hasMain(const LinkInput &Input) {
  return is_contained(Input.Strong, "main");
}

bool shareTarget(const LinkInput &A, const LinkInput &B) {
  return any_of(A.Targets, [&](const std::string &Target) {
    return is_contained(B.Targets, Target);
  });
}

bool isLinkedInto(const LinkInput &Input, const LinkInput &User) {
  return any_of(Input.Targets, [&](const std::string &Target) {
    return User.LinkedTargets.contains(Target);
  });
}

bool shareDirectory(const LinkInput &A, const LinkInput &B) {
  return sys::path::parent_path(A.File) == sys::path::parent_path(B.File);
}

/// How strongly the places and names of two files say that they go together:
/// by the folders that they share, and then as `bfs.cu` and `bfs_kernel.cu` do.
std::tuple<std::ptrdiff_t, bool, bool> kinship(const LinkInput &A,
                                               const LinkInput &B) {
  const auto Split = std::ranges::mismatch(A.File, B.File).in1;
  const StringRef First = sys::path::stem(A.File);
  const StringRef Second = sys::path::stem(B.File);
  return {std::count(A.File.begin(), Split, '/'), shareDirectory(A, B),
          First.starts_with(Second) || Second.starts_with(First)};
}

bool isCopy(const LinkInput &A, const LinkInput &B) {
  const ErrorOr<MD5::MD5Result> First = sys::fs::md5_contents(A.File);
  const ErrorOr<MD5::MD5Result> Second = sys::fs::md5_contents(B.File);
  return First && Second && *First == *Second;
}

/// In a collection of samples, each program could be linked with the files of
/// every other.
constexpr std::ptrdiff_t MostUnlikelyPlans = 32;

/// A program while its files are being chosen.
struct Draft {
  std::vector<std::size_t> Units;
  StringSet<> Strong, Weak;
};

class Planner {
public:
  explicit Planner(ArrayRef<LinkInput> Inputs)
      : Inputs(Inputs), IsPlaced(Inputs.size()) {
    for (auto [Index, Input] : enumerate(Inputs)) {
      if (hasMain(Input)) {
        if (!Input.IsReserve)
          Mains.push_back(Index);
        ExecutableTargets.insert(Input.Targets.begin(), Input.Targets.end());
        continue;
      }
      for (const std::string &Name :
           concat<const std::string>(Input.Strong, Input.Weak))
        Providers[Name].push_back(Index);
    }
  }

  std::vector<ProgramPlan> plan() {
    for (std::size_t Main : Mains)
      planAround(Main);
    const std::vector<bool> InProgram = IsPlaced;
    for (std::size_t Rival = 0; Rival < Inputs.size(); ++Rival)
      if (!Inputs[Rival].IsOptional && (!InProgram[Rival] || hasRival(Rival)))
        for (std::size_t Plan = 0; Plan < Mains.size(); ++Plan)
          if (!InProgram[Rival] || competes(Plans[Plan], Rival))
            planWithRival(Plan, Rival,
                          InProgram[Rival] && isFarther(Plans[Plan], Rival));
    for (std::size_t Index = 0; Index < Inputs.size(); ++Index)
      if (!IsPlaced[Index] && !Inputs[Index].IsOptional)
        planAround(Index);
    std::ranges::stable_partition(Plans, std::not_fn(&ProgramPlan::IsUnlikely));
    return std::move(Plans);
  }

private:
  bool fits(const Draft &Program, std::size_t Index) const {
    return !is_contained(Program.Units, Index) &&
           none_of(Inputs[Index].Strong, [&](const std::string &Name) {
             return Program.Strong.contains(Name);
           });
  }

  void add(Draft &Program, std::size_t Index) {
    Program.Units.push_back(Index);
    Program.Strong.insert(Inputs[Index].Strong.begin(),
                          Inputs[Index].Strong.end());
    Program.Weak.insert(Inputs[Index].Weak.begin(), Inputs[Index].Weak.end());
    IsPlaced[Index] = true;
  }

  bool belongsToOtherExecutable(const LinkInput &Input,
                                const LinkInput &Lead) const {
    return !Input.Targets.empty() && !shareTarget(Input, Lead) &&
           all_of(Input.Targets, [&](const std::string &Target) {
             return ExecutableTargets.contains(Target);
           });
  }

  /// The nearest file that defines `Name`. Only a close one may replace a
  /// system function, since every program needs those.
  std::optional<std::size_t> findProvider(const Draft &Program, StringRef Name,
                                          const LinkInput &User,
                                          bool IsSystem) const {
    auto Found = Providers.find(Name);
    if (Found == Providers.end() || Program.Strong.contains(Name) ||
        Program.Weak.contains(Name))
      return std::nullopt;
    const LinkInput &Lead = Inputs[Program.Units.front()];
    auto Closeness = [&](std::size_t Index) {
      const LinkInput &Input = Inputs[Index];
      return std::tuple(shareTarget(Input, User), isLinkedInto(Input, Lead),
                        isLinkedInto(Input, User), !Input.IsReserve,
                        kinship(Input, User),
                        std::ranges::mismatch(User.File, Input.File).in1);
    };
    std::optional<std::size_t> Best;
    for (std::size_t Index : Found->second) {
      const LinkInput &Input = Inputs[Index];
      if (belongsToOtherExecutable(Input, Lead) || !fits(Program, Index) ||
          (IsSystem && Input.Targets.empty() && Mains.size() > 1 &&
           !shareDirectory(Input, User)))
        continue;
      if (!Best || Closeness(Index) > Closeness(*Best))
        Best = Index;
    }
    return Best;
  }

  void addProviders(Draft &Program, std::size_t First) {
    for (std::size_t I = First; I < Program.Units.size(); ++I) {
      const LinkInput &User = Inputs[Program.Units[I]];
      for (const std::string &Name : User.Needed)
        if (auto Provider = findProvider(Program, Name, User, false))
          add(Program, *Provider);
      for (const std::string &Name : User.NeededFromSystem)
        if (auto Provider = findProvider(Program, Name, User, true))
          add(Program, *Provider);
    }
  }

  /// A file that nothing calls still runs its initialisers. Where the build
  /// names no targets, it goes with the only program or the first library.
  bool isCompanion(std::size_t Index, const LinkInput &Lead) const {
    const LinkInput &Input = Inputs[Index];
    if (Input.IsOptional || hasMain(Input))
      return false;
    if (!Lead.Targets.empty() || !Input.Targets.empty())
      return shareTarget(Input, Lead);
    return !IsPlaced[Index] && (Mains.size() == 1 || !hasMain(Lead));
  }

  void planAround(std::size_t LeadIndex) {
    const LinkInput &Lead = Inputs[LeadIndex];
    Draft Program;
    add(Program, LeadIndex);
    // Without targets, what the lead needs takes precedence in a conflict.
    std::size_t Resolved = 0;
    if (Lead.Targets.empty()) {
      addProviders(Program, 0);
      Resolved = Program.Units.size();
    }
    for (std::size_t Index = 0; Index < Inputs.size(); ++Index)
      if (isCompanion(Index, Lead) && fits(Program, Index))
        add(Program, Index);
    addProviders(Program, Resolved);
    Plans.push_back({Lead.Targets.empty() ? sys::path::stem(Lead.File).str()
                                          : Lead.Targets.front(),
                     hasMain(Lead), std::move(Program.Units)});
  }

  bool hasRival(std::size_t Index) const {
    return !hasMain(Inputs[Index]) &&
           any_of(Inputs[Index].Strong, [&](const std::string &Name) {
             return Providers.at(Name).size() > 1;
           });
  }

  /// The files of `Plan` that define something that `Rival` does.
  SmallVector<std::size_t> displacedBy(const ProgramPlan &Plan,
                                       std::size_t Rival) const {
    SmallVector<std::size_t> Found;
    for (const std::string &Name : Inputs[Rival].Strong)
      for (const std::size_t Other : Providers.at(Name))
        if (is_contained(Plan.Units, Other))
          Found.push_back(Other);
    return Found;
  }

  /// Whether `Rival` could take the place of files that are no copies of it.
  bool competes(const ProgramPlan &Plan, std::size_t Rival) const {
    const SmallVector<std::size_t> Others = displacedBy(Plan, Rival);
    return !Others.empty() && none_of(Others, [&](std::size_t Other) {
      return Other == Rival || isCopy(Inputs[Other], Inputs[Rival]);
    });
  }

  bool isFarther(const ProgramPlan &Plan, std::size_t Rival) const {
    const LinkInput &Lead = Inputs[Plan.Units.front()];
    return any_of(displacedBy(Plan, Rival), [&](std::size_t Other) {
      return kinship(Inputs[Other], Lead) > kinship(Inputs[Rival], Lead);
    });
  }

  /// Adds a twin of a plan in which `Rival` takes the place of the files that
  /// define the same functions, unless the build rules that out.
  void planWithRival(std::size_t Which, std::size_t Rival, bool IsUnlikely) {
    const ProgramPlan &Plan = Plans[Which];
    const LinkInput &Lead = Inputs[Plan.Units.front()];
    const std::vector<std::string> &Offered = Inputs[Rival].Strong;
    auto NeedsRival = [&](std::size_t Index) {
      return any_of(Inputs[Index].Needed, [&](const std::string &Name) {
        return is_contained(Offered, Name);
      });
    };
    if (!Lead.LinkedTargets.empty() || none_of(Plan.Units, NeedsRival) ||
        belongsToOtherExecutable(Inputs[Rival], Lead))
      return;
    if (IsUnlikely && count_if(Plans, std::mem_fn(&ProgramPlan::IsUnlikely)) ==
                          MostUnlikelyPlans) {
      Plans[Which].UntriedRival = Inputs[Rival].File;
      return;
    }
    const std::vector<bool> WasPlaced = IsPlaced;
    Draft Twin;
    add(Twin, Plan.Units.front());
    bool IsPossible = fits(Twin, Rival);
    add(Twin, Rival);
    for (const std::size_t Index : drop_begin(Plan.Units))
      if (fits(Twin, Index))
        add(Twin, Index);
      else
        IsPossible &= !shareTarget(Inputs[Index], Lead);
    addProviders(Twin, 0);
    ProgramPlan Other{Plan.Name, true, std::move(Twin.Units), IsUnlikely};
    if (IsPossible && missingSymbols(Inputs, Other).size() <=
                          missingSymbols(Inputs, Plan).size())
      Plans.push_back(std::move(Other));
    else
      IsPlaced = WasPlaced;
  }

  ArrayRef<LinkInput> Inputs;
  std::vector<std::size_t> Mains;
  StringSet<> ExecutableTargets;
  StringMap<SmallVector<std::size_t, 1>> Providers;
  std::vector<bool> IsPlaced;
  std::vector<ProgramPlan> Plans;
};

} // namespace

std::vector<ProgramPlan> planPrograms(ArrayRef<LinkInput> Inputs) {
  std::map<decltype(LinkInput::Variant), std::vector<std::size_t>> Variants;
  for (const auto &[Index, Input] : enumerate(Inputs))
    Variants[Input.Variant].push_back(Index);
  std::vector<ProgramPlan> Plans;
  for (const auto &[Variant, Indices] : Variants) {
    std::vector<LinkInput> Own;
    for (const std::size_t Index : Indices)
      Own.push_back(Inputs[Index]);
    for (ProgramPlan &Plan : Planner(Own).plan()) {
      for (std::size_t &Index : Plan.Units)
        Index = Indices[Index];
      Plans.push_back(std::move(Plan));
    }
  }
  return Plans;
}

std::vector<std::string> explainUnlinked(ArrayRef<LinkInput> Inputs,
                                         ArrayRef<ProgramPlan> Plans) {
  std::set<std::size_t> Linked;
  for (const ProgramPlan &Plan : Plans)
    if (Plan.HasMain)
      Linked.insert(Plan.Units.begin(), Plan.Units.end());
  if (Linked.empty())
    return {};
  StringMap<StringRef> Definers;
  for (const std::size_t Index : Linked)
    for (const std::string &Name : Inputs[Index].Strong)
      Definers.try_emplace(Name, Inputs[Index].File);

  std::vector<std::string> Notes;
  std::set<std::size_t> Leads;
  for (const ProgramPlan &Plan : Plans)
    if (!Leads.insert(Plan.Units.front()).second && !Plan.IsUnlikely)
      Notes.push_back("'" + Inputs[Plan.Units[1]].File +
                      "' defines what another file does too, so '" + Plan.Name +
                      "' is checked with each; --exclude the one that it is "
                      "not linked with");
  std::vector<StringRef> Uncalled;
  for (const auto &[Index, Input] : enumerate(Inputs)) {
    if (Input.IsOptional || Linked.contains(Index))
      continue;
    const auto Repeated = find_if(Input.Strong, [&](const std::string &Name) {
      return Definers.contains(Name);
    });
    if (Repeated == Input.Strong.end())
      Uncalled.push_back(Input.File);
    else
      Notes.push_back(
          ("'" + Input.File +
           "' is checked by itself and linked into no program, as '" +
           Definers[*Repeated] + "' defines '" + demangle(*Repeated) + "' too")
              .str());
  }
  if (!Uncalled.empty())
    Notes.push_back(
        "no program uses these files, so they are checked as libraries: '" +
        join(Uncalled, "', '") + "'");
  return Notes;
}

std::set<std::string> missingSymbols(ArrayRef<LinkInput> Inputs,
                                     ArrayRef<ProgramPlan> Plans) {
  std::set<std::string> Missing;
  for (const ProgramPlan &Plan : Plans) {
    StringSet<> Defined;
    for (const std::size_t Index : Plan.Units) {
      Defined.insert(Inputs[Index].Strong.begin(), Inputs[Index].Strong.end());
      Defined.insert(Inputs[Index].Weak.begin(), Inputs[Index].Weak.end());
    }
    for (const std::size_t Index : Plan.Units)
      for (const std::string &Name : Inputs[Index].Needed)
        if (!Defined.contains(Name))
          Missing.insert(Name);
  }
  return Missing;
}

} // namespace umguard::frontend
