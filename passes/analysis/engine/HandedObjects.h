// The objects that code out of view has been given, and may hand back.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_HANDEDOBJECTS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_HANDEDOBJECTS_H

#include "passes/analysis/domain/Memory.h"
#include "passes/analysis/events/CallStack.h"
#include "passes/ir/FunctionKinds.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {

/// A library does not know the user's classes. So a pointer that comes from it,
/// and that the user takes for one of them, leads to an object which the
/// program gave out, by whatever way it came back:
///
///   auto *App = static_cast<MyApp *>(g_object_get_data(Sink, "app"));
///   App->Counts[0] = 1;  // `App` is the `MyApp` that `main` handed over.
class HandedObjects {
public:
  HandedObjects(Memory &Mem, CallStack &Stack, bool IsLibrary)
      : Mem(Mem), Stack(Stack), IsLibrary(IsLibrary) {}

  /// The extent of one call by code out of view. Pointers are identified only
  /// within one.
  class OpenScope {
  public:
    OpenScope(HandedObjects &Handed, const State &S);

  private:
    llvm::SaveAndRestore<bool> Open, Unmanaged;
  };

  /// Whether a store puts managed memory some unknown number of bytes into the
  /// caller's memory, where it may be any member.
  bool hidesManagedMemory(const Value &Place, const Value &Stored) const;
  bool inOpenCall() const { return InOpenCall; }
  /// Code out of view gets `Pointer`.
  void give(const Value &Pointer);
  /// It gets the result of a call, and what that has stored in its memory.
  void giveResults(const Outcome &End);
  /// All that it has been given, and all that this leads to.
  llvm::SmallVector<Value> reachable(const State &S) const;

  /// The program uses a member of `Class` through `Pointer`. Returns the object
  /// if the pointer comes from outside, and otherwise the pointer.
  Value identify(const State &S, OwnClass Class, const Value &Pointer);
  /// The object of `Class` that code out of view has, or a choice of those.
  /// Undefined if it has none.
  Value find(const State &S, OwnClass Class) const;
  /// The newest living object of `Class`, or undefined.
  Value newest(const State &S, OwnClass Class) const;

private:
  using Place = std::pair<ObjectId, std::int64_t>;

  void noteObject(OwnClass Class, const Value &Address);
  Value identifyOne(const State &S, OwnClass Class, const Value &Pointer);
  llvm::SmallVector<Value> living(const State &S, OwnClass Class) const;
  bool gaveManagedMemory(const State &S) const;

  Memory &Mem;
  CallStack &Stack;
  /// With no `main` in view, callers may make objects that were never seen.
  const bool IsLibrary;
  llvm::SetVector<ObjectId> Given;
  llvm::DenseMap<OwnClass, llvm::SetVector<Place>> Objects;
  /// All that hold an object of the user's classes.
  llvm::DenseSet<ObjectId> Opaque;

  bool InOpenCall = false;
  /// The pointers that the current call has identified, and the classes for
  /// which a second pointer may lead to another object than the first.
  llvm::DenseMap<SymbolId, Value> Identified;
  llvm::DenseSet<OwnClass> Taken;
};

} // namespace umguard

#endif
