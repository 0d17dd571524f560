#include "tool/commands/Systems.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace umguard::tool {
namespace {

TargetSystem systemOf(const Platform &Target) {
  if (Target.Spelling == "windows")
    return TargetSystem::Windows;
  return Target.Spelling == "jetson" ? TargetSystem::Aarch64
                                     : TargetSystem::Unnamed;
}

/// `limited` stands for Windows, for WSL and for a Jetson.
bool coversAllSystems(const Platform &Target) {
  return Target.Spelling == "limited";
}

} // namespace

VariantChoice chooseSystems(ArrayRef<Platform> Platforms, Project &Sources) {
  VariantChoice Choice;
  if (isForeign(Sources.Commands.front().System))
    return Choice;
  const TargetSystem First = systemOf(Platforms.front());
  for (CompileCommand &Command :
       concat<CompileCommand>(Sources.Commands, Sources.Reserve))
    Command.System = First;
  std::set<TargetSystem> Seen{First};
  for (const Platform &Target : Platforms)
    if (Seen.insert(systemOf(Target)).second)
      Choice.OtherSystems.push_back(systemOf(Target));
  for (const auto System : {TargetSystem::Aarch64, TargetSystem::Windows})
    if (any_of(Platforms, coversAllSystems) && !Seen.contains(System))
      Choice.PossibleSystems.push_back(System);
  return Choice;
}

bool isMeantFor(const ProgramPlan &Plan, const Build &Compiled,
                const Platform &Target) {
  const std::vector<Unit> &Units = Compiled.units();
  const CompileCommand &Lead = Units[Plan.Units.front()].Command;
  const bool HasOwn = any_of(Units, [&](const Unit &U) {
    return U.Command.System == systemOf(Target);
  });
  return coversAllSystems(Target) ||
         Lead.System ==
             (HasOwn ? systemOf(Target) : Units.front().Command.System);
}

} // namespace umguard::tool
