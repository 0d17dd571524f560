#include "passes/analysis/engine/UnitTests.h"

#include "passes/analysis/engine/EntryRunner.h"

#include "llvm/IR/Module.h"

namespace umguard {

static void runTest(Engine &E, const UnitTest &Test, State S) {
  // The places of GoogleTest's virtual functions in their tables.
  enum : std::uint8_t { Delete = 1, SetUp, TearDown, Body };
  const EntryRunner Runner(E);
  E.observers().announce(&Observer::onEntry, S, EntryKind::Direct);
  Outcomes Starts{{std::move(S), {}}};
  if (Test.SetUpSuite.isAddress())
    Starts = Runner.then(std::move(Starts), Test.SetUpSuite);
  for (const Outcome &Start : Starts)
    for (const Outcome &Made : Runner.enter(Start.After, Test.Create)) {
      Outcomes States{Made};
      for (unsigned Step : {SetUp, Body, TearDown, Delete})
        States = Runner.then(
            std::move(States),
            E.memory().virtualFunction(Made.After, Made.Result, Step),
            Made.Result);
    }
}

void runUnitTests(Engine &E, const State &SetUp) {
  for (const UnitTest &Test : E.callbacks().takeTests())
    runTest(E, Test, SetUp);
  // Tests with parameters are registered out of view.
  for (const llvm::Function &F : E.program().Code)
    if (E.functions()[F].Name.Qualified ==
        "testing::internal::ParameterizedTestFactory::CreateTest")
      runTest(E, {.Create = EntryRunner(E).addressOf(F)}, SetUp);
}

} // namespace umguard
