#include "passes/analysis/Machine.h"

#include "llvm/IR/Module.h"

namespace umguard {

Machine::Machine(Program &Input, Functions &Code, FootprintCache &Footprints,
                 const AnalysisOptions &Options)
    : Module(Input.host()), Layout(Module.getDataLayout()), Options(Options),
      Code(Code), Footprints(Footprints), Mem(Values, Layout) {
  const PathCondition Anywhere(Values);
  for (const llvm::GlobalVariable &Variable : Module.globals())
    for (std::string_view Kind :
         {attr::ManagedVariable, attr::DeviceVariable}) {
      if (!Variable.hasAttribute(Kind))
        continue;
      const llvm::StringRef Name =
          Variable.getAttribute(Kind).getValueAsString();
      DeviceVariables[(Name.empty() ? Variable.getName() : Name).str()] =
          Mem.valueOf(Variable, Anywhere);
      if (Kind == attr::ManagedVariable)
        AllocationSites.insert(locationOf(Variable));
    }
  SharesMemory = !AllocationSites.empty() || platform().PageableAccess ||
                 has(Code.anywhere(), Traits::MakesManaged);
}

void Machine::giveUp(const std::string &Reason) {
  Log.gap(Reason);
  Trace.markIncomplete();
}

bool Machine::mayHaveSorted(const State &S, const Value &Pointer) {
  if (Pointer.Is != Value::Choice ||
      Mem.memoryKind(S, Pointer) != MemoryKind::Unknown)
    return false;
  // One test of one number is never lost.
  const bool Compound =
      llvm::any_of(Values.guards(Pointer.Symbol), [&](const Guard &G) {
        return G.size() != 1 ||
               Values.info(G[0].Symbol).Is == SymbolInfo::Selector;
      });
  return Values.info(Pointer.Symbol).Forgotten ||
         (Compound && Pointer.Symbol < BypassedSince);
}

Value Machine::deviceSize() {
  constexpr std::int64_t Least = std::int64_t{256} << 20;
  return Options.GpuMemory
             ? Value::constant(static_cast<std::int64_t>(*Options.GpuMemory))
             : Values.derived(Digest(&Options), {Least, Range::Max});
}

State Machine::initialState() {
  State S{{},
          PathCondition(Values),
          Shared<Activity>({.Gpu = Ownership(Options.Strict)})};
  for (Slot Counter : {Slot::CurrentDevice, Slot::LaunchConfiguration})
    Mem.store(S, Mem.slot(Counter), Value::constant(0));
  return S;
}

} // namespace umguard
