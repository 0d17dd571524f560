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

/// It gives the object itself or null. The offset of a second base is ignored.
void handleDynamicCast(Call &C) {
  C.Result = C.math().map(C.at(0), [&](const Value &Object) {
    const Value Type = C.Mem.loadAt(C.S, C.Mem.load(C.S, Object), -PointerSize);
    const Value Matches =
        Type.isAddress()
            ? Value::constant(derivesFrom(C.Mem.info(Type.Base).Declaration,
                                          C.Mem.info(C.at(2).Base).Declaration))
            : C.Values.derived(Digest(Object, C.at(2)), {0, 1});
    return C.math().select(Matches, Object, Value::constant(0));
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
