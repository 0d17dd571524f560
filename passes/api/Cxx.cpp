// Exceptions, static locals, casts and streams of the C++ library, and
// GoogleTest.

#include "passes/api/Effects.h"
#include "passes/ir/TypeInfo.h"

#include "llvm/IR/Function.h"

namespace umguard::api {

void handleThrow(Call &C) {
  for (const Value &Exception : C.Mem.targets(C.S, C.at(0)).Addresses)
    C.Mem.info(Exception.Base).Declaration =
        C.Mem.info(C.at(1).Base).Declaration;
  C.finishWith({{C.S, C.at(0), /*Threw=*/true}});
}

void handleRethrow(Call &C) {
  C.finishWith({{C.S, C.Mem.load(C.S, C.Mem.slot(Slot::Exception)),
                 /*Threw=*/true}});
}

/// The guard's first byte says whether the variable is initialised.
void handleAcquireGuard(Call &C) { C.Result = Value::constant(1); }

void handleReleaseGuard(Call &C) {
  C.Mem.store(C.S, C.at(0), Value::constant(1), 1);
}

/// The table of an object holds its type, and the offset to the whole object.
void handleDynamicCast(Call &C) {
  auto InTable = [&](const Value &Object, std::int64_t Offset) {
    return C.Mem.loadAt(C.S, C.Mem.load(C.S, Object), Offset);
  };
  const llvm::Value *Wanted = C.Mem.info(C.at(2).Base).Declaration;
  C.Result = C.math().map(C.at(0), [&](const Value &Object) {
    const Value Type = InTable(Object, -PointerSize);
    if (!Type.isAddress()) {
      // The last argument is the offset of the base, or below 0 if that varies.
      const std::int64_t Hint = std::max<std::int64_t>(C.at(3).Offset, 0);
      return C.math().select(C.Values.derived(Digest(Object, C.at(2)), {0, 1}),
                             C.math().add(Object, -Hint), Value::constant(0));
    }
    const llvm::Value *Actual = C.Mem.info(Type.Base).Declaration;
    if (!derivesFrom(Actual, Wanted))
      return Value::constant(0);
    Value Part = C.math().add(Object, InTable(Object, -2 * PointerSize));
    for (const BaseStep &Step : stepsToBase(Actual, Wanted))
      Part = C.math().add(Part, Step.IsVirtual ? InTable(Part, Step.Offset)
                                               : Value::constant(Step.Offset));
    return Part;
  });
}

/// Streams are opaque. Only the bytes that go in and out matter.
void handleExtractFromStream(Call &C) {
  if (C.isPointer(1)) {
    C.write(1, C.byteCount());
    C.havoc(1);
  }
  C.Mem.havoc(C.S, C.at(0));
  C.Result = C.Callee.getReturnType()->isPointerTy() ? C.at(0) : Value();
}

void handleOpaqueStream(Call &C) {
  if (C.Callee.hasStructRetAttr())
    C.havoc(0);
  C.Result = C.Callee.getReturnType()->isPointerTy() ? C.at(0) : Value();
}

void handleRegisterTest(Call &C) {
  C.E.callbacks().addTest(
      {C.at(C.Args.size() - 3),
       C.Mem.virtualFunction(C.S, C.at(C.Args.size() - 1), 2)});
  C.Result = {};
}

/// The tests run later, from this state.
void handleRunTests(Call &C) { C.E.callbacks().noteEventLoop(C.S); }

} // namespace umguard::api
