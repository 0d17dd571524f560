#include "passes/libraries/Signature.h"

#include "passes/frontend/parse/Attributes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace umguard::libraries {

Signature::Signature(const Function &F) : F(F) {
  StringRef Recorded = F.getFnAttribute(attr::Parameters).getValueAsString();
  if (Recorded.consume_back(";")) {
    for (StringRef One : split(Recorded, ';')) {
      SmallVector<StringRef, 4> Fields;
      One.split(Fields, ',');
      unsigned Index = 0;
      Parameters.push_back({.Index = to_integer(Fields[0], Index)
                                         ? std::optional(Index)
                                         : std::nullopt,
                            .Name = Fields[2],
                            .Type = Fields[3],
                            .IsPointer = !Fields[1].empty(),
                            .PointsToConst = Fields[1] == "const"});
    }
    return;
  }
  for (const llvm::Argument &Passed : F.args())
    if (!Passed.hasStructRetAttr())
      Parameters.push_back({.Index = Passed.getArgNo(),
                            .Name = Passed.getName().split('.').first,
                            .IsPointer = Passed.getType()->isPointerTy(),
                            .PointsToConst = Passed.onlyReadsMemory()});
}

void BoundCall::collect(const Argument &Wanted,
                        SmallVectorImpl<unsigned> &Into) const {
  const ArrayRef<Signature::Parameter> Declared = Callee.parameters();
  const unsigned FirstVariadic = Callee.function().arg_size();
  const unsigned Written =
      Declared.size() + (Count - std::min(Count, FirstVariadic));
  auto IsWanted = [&](unsigned Position, const Signature::Parameter &Given) {
    switch (Wanted.Is) {
    case Argument::At:
      return Position == Wanted.Position;
    case Argument::From:
      return Position >= Wanted.Position && Given.IsPointer;
    case Argument::Last:
      return Position + 1 == Written;
    case Argument::Named:
      return Given.Name == Wanted.Text;
    case Argument::Typed:
      return Given.Type == Wanted.Text;
    case Argument::Result:
    case Argument::Library:
      break;
    }
    return false;
  };
  for (unsigned Position = 0; Position < Written; ++Position) {
    const Signature::Parameter Given =
        Position < Declared.size()
            ? Declared[Position]
            : Signature::Parameter{.Index = FirstVariadic + Position -
                                            Declared.size(),
                                   .IsPointer = true};
    if (Given.Index && *Given.Index < Count && IsWanted(Position, Given))
      Into.push_back(*Given.Index);
  }
}

std::optional<unsigned> BoundCall::find(Role R) const {
  const auto Named = Described.Roles.find(R);
  if (Named == Described.Roles.end())
    return std::nullopt;
  SmallVector<unsigned, 4> Found;
  collect(Named->second, Found);
  return Found.empty() ? std::nullopt : std::optional(Found.front());
}

SmallVector<unsigned, 4> BoundCall::find(ArrayRef<Argument> Wanted) const {
  SmallVector<unsigned, 4> Found;
  for (const Argument &One : Wanted)
    collect(One, Found);
  sort(Found);
  Found.erase(unique(Found), Found.end());
  return Found;
}

bool BoundCall::pointsToConst(unsigned Index) const {
  return any_of(Callee.parameters(), [&](const Signature::Parameter &P) {
    return P.Index == Index && P.PointsToConst;
  });
}

SmallVector<ArgumentAccess, 4>
BoundCall::accesses(const Arguments &Reads, const Arguments &Writes,
                    const Arguments &Uses, ArrayRef<unsigned> Excepted) const {
  const SmallVector<unsigned, 4> Read = find(Reads);
  const SmallVector<unsigned, 4> Written = find(Writes);
  const SmallVector<unsigned, 4> Used = find(Uses);
  SmallVector<ArgumentAccess, 4> All;
  for (unsigned Index = 0; Index < Count; ++Index)
    if (is_contained(Read, Index) || is_contained(Written, Index))
      All.push_back(
          {Index, is_contained(Read, Index), is_contained(Written, Index)});
    else if (is_contained(Used, Index) && !is_contained(Excepted, Index))
      All.push_back({Index, true, false, !pointsToConst(Index)});
  return All;
}

SmallVector<ArgumentAccess, 4> BoundCall::listedCpuAccesses() const {
  SmallVector<unsigned, 4> OfGpu = find(Described.GpuReads);
  append_range(OfGpu, find(Described.GpuWrites));
  return accesses(Described.CpuReads, Described.CpuWrites, Described.CpuUses,
                  OfGpu);
}

SmallVector<ArgumentAccess, 4> BoundCall::listedGpuAccesses() const {
  SmallVector<unsigned, 4> Others;
  for (const Arguments *List :
       {&Described.CpuReads, &Described.CpuWrites, &Described.CpuUses,
        &Described.ScalarReads, &Described.ScalarWrites})
    append_range(Others, find(*List));
  append_range(Others, find(Described.GpuMayUse));
  return accesses(Described.GpuReads, Described.GpuWrites, Described.GpuUses,
                  Others);
}

SmallVector<ArgumentAccess, 4> BoundCall::cpuAccesses() const {
  SmallVector<ArgumentAccess, 4> All = listedCpuAccesses();
  auto Add = [&](std::optional<unsigned> Index, bool Writes) {
    if (Index)
      All.push_back({*Index, !Writes, Writes});
  };
  for (Role Written : {Role::Allocated, Role::Output, Role::Destination})
    Add(find(Written), /*Writes=*/true);
  Add(find(Role::Source), /*Writes=*/false);
  for (unsigned Index : find(Described.CpuReaches))
    Add(Index, /*Writes=*/false);
  for (unsigned Index : find(Described.ScalarReads))
    Add(Index, /*Writes=*/false);
  for (unsigned Index : find(Described.ScalarWrites))
    Add(Index, /*Writes=*/true);
  return All;
}

SmallVector<unsigned, 4> BoundCall::kept() const {
  return Described.Keeps ? find(*Described.Keeps)
                         : to_vector<4>(seq(0U, Count));
}

} // namespace umguard::libraries
