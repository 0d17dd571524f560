// What a library's objects remember from one call to the next.
//
// A cuBLAS handle, a plan or a descriptor is opaque to the program, so the
// analysis lays it out to suit itself: its stream, its pointer mode, and then
// the pointers that it keeps.

#include "passes/api/Effects.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::api {
namespace {

constexpr std::int64_t BoundStreamAt = 0;
constexpr std::int64_t PointerModeAt = 8;
constexpr std::int64_t KeptPointersAt = 16;

/// Where the library's state for `Object` is. An object whose class is in view
/// has members of its own, so its state lies in a separate object.
Value stateOf(Call &C, const Value &Object) {
  return C.math().map(Object, [&](const Value &One) {
    if (One.isAddress() && C.Mem.kind(One.Base) == ObjectKind::Handle)
      return One;
    const Targets Where = C.Mem.targets(C.S, One);
    const Value *Address = Where.only();
    if (!Address)
      return Value();
    // What an object from outside has been given so far is not known.
    const bool IsForeign = C.Mem.kind(Address->Base) == ObjectKind::External;
    return Value::address(C.Mem.name(
        Digest(&BoundStreamAt, Address->Base, Address->Offset),
        {.Kind = IsForeign ? ObjectKind::External : ObjectKind::Handle}));
  });
}

} // namespace

Value libraryState(const Call &C) {
  return Value::address(C.Mem.name(
      Digest(&KeptPointersAt, std::hash<std::string>()(C.Described.Library)),
      {.Kind = ObjectKind::Handle}));
}

Value boundStream(Call &C, const Value &Object) {
  const Value Stream = C.Mem.loadAt(C.S, stateOf(C, Object), BoundStreamAt);
  if (Stream.defined())
    return Stream;
  // A library starts out on the default stream. An object may have been given
  // its own by code that is not in view.
  return Object == libraryState(C) ? Value::constant(0)
                                   : C.Values.derived(Digest(Object));
}

void bindStream(Call &C, const Value &Object, const Value &Stream) {
  C.Mem.storeAt(C.S, stateOf(C, Object), BoundStreamAt, Stream);
}

llvm::SmallVector<Value> keptPointers(Call &C, const Value &Object) {
  llvm::SmallVector<Value> Kept;
  for (const Value &State : C.Mem.targets(C.S, stateOf(C, Object)).Addresses)
    for (const Cell &Member : C.Mem.object(C.S, State.Base).Bytes.Cells)
      if (Member.Offset >= KeptPointersAt &&
          C.Values.holdsAddress(Member.Content))
        Kept.push_back(Member.Content);
  return Kept;
}

void keepPointer(Call &C, const Value &Object, const Value &Pointer) {
  if (!C.Values.holdsAddress(Pointer))
    return;
  // A place for each object that it leads to keeps the state of a loop finite.
  C.Values.forEachAddress(Pointer, [&](const Value &Address) {
    C.Mem.storeAt(C.S, stateOf(C, Object),
                  KeptPointersAt + (PointerSize * Address.Base), Pointer);
  });
}

PointerMode pointerMode(Call &C, const Value &Handle) {
  const std::optional<std::int64_t> Mode =
      C.S.Path.constant(C.Mem.loadAt(C.S, stateOf(C, Handle), PointerModeAt));
  constexpr auto Unknown = static_cast<std::int64_t>(PointerMode::Unknown);
  return static_cast<PointerMode>(Mode >= 0 ? std::min(*Mode, Unknown)
                                            : Unknown);
}

void handleSetPointerMode(Call &C) {
  C.Mem.storeAt(C.S, stateOf(C, C.arg(Role::Subject)), PointerModeAt,
                C.arg(Role::Value));
}

void handleGetPointerMode(Call &C) {
  C.output(C.Mem.loadAt(C.S, stateOf(C, C.arg(Role::Subject)), PointerModeAt),
           4);
}

void handleCreateHostGenerator(Call &C) {
  const Value Generator = allocate(C);
  C.Mem.storeAt(
      C.S, Generator, PointerModeAt,
      Value::constant(static_cast<std::int64_t>(PointerMode::HostOnly)));
}

void handleReplacePointers(Call &C) {
  for (unsigned Keeper : C.Bound.find(C.Described.KeptBy)) {
    for (const Value &Old : keptPointers(C, C.at(Keeper)))
      C.Values.forEachAddress(Old, [&](const Value &Address) {
        C.Mem.storeAt(C.S, stateOf(C, C.at(Keeper)),
                      KeptPointersAt + (PointerSize * Address.Base), {});
      });
    for (unsigned Index : C.Bound.kept())
      keepPointer(C, C.at(Keeper), C.at(Index));
  }
}

} // namespace umguard::api
