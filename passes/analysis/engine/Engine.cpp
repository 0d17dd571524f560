#include "passes/analysis/engine/Engine.h"

#include "passes/frontend/link/Program.h"

#include "llvm/IR/Module.h"

namespace umguard {

/// Whether there is any memory that both sides can use.
static bool sharesMemory(const PreparedProgram &Input, const Platform &On) {
  return On.PageableAccess ||
         has(Input.Summaries.anywhere(), Traits::MakesManaged) ||
         llvm::any_of(Input.Code.globals(), [](const llvm::GlobalVariable &V) {
           return V.hasAttribute(attr::ManagedVariable);
         });
}

Engine::Engine(const PreparedProgram &Input, const EngineOptions &Options,
               Budget &Steps)
    : Input(Input), Options(Options), Values(Steps),
      Mem(Values, Input.Code.getDataLayout()),
      Queue(Options.Machine, sharesMemory(Input, platform()), Mem, Stack,
            Audience, Works, Pairs, Tables),
      Launches(Options.Machine, Input.Code, Mem, Stack, Audience,
               Input.Footprints, Options.AllFootprints),
      Objects(Mem, Stack, /*IsLibrary=*/!Input.Code.getFunction("main")) {
  Steps.onGap([this](std::string_view Reason) {
    Gaps.add(GapKind::Limit, std::string(Reason));
  });
}

State Engine::initialState() {
  State S{{},
          PathCondition(Values),
          Shared<Activity>({.Gpu = Ownership(Options.Machine.Strict)})};
  for (Slot Counter : {Slot::CurrentDevice, Slot::LaunchConfiguration})
    Mem.store(S, Mem.slot(Counter), Value::constant(0));
  return S;
}

} // namespace umguard
