// The driver's contexts.
//
// A device's primary context is its number plus 1, so that it is not null. One
// that the program creates is an object, which holds its device and keeps the
// managed memory that is allocated in it. Pending work is tracked by device, so
// work in two contexts of one device is a gap.

#include "passes/api/Effects.h"

namespace umguard::api {
namespace {

/// The slot holds the current context, if the program created it, and then the
/// top of the stack. Each entry of the stack holds a context and the next
/// entry.
constexpr std::int64_t StackTopAt = PointerSize;

bool isCreated(Call &C, const Value &Context) {
  return Context.isAddress() && C.Mem.kind(Context.Base) == ObjectKind::Handle;
}

Value primaryContext(Call &C, const Value &Device) {
  return C.math().add(Device, 1);
}

Value deviceOf(Call &C, const Value &Context) {
  return C.math().map(Context, [&](const Value &One) {
    return isCreated(C, One) ? C.Mem.load(C.S, One) : C.math().add(One, -1);
  });
}

void makeCurrent(Call &C, const Value &Context) {
  if (Context.isNull() || !Context.defined())
    return;
  if (const Value Old = currentContext(C);
      Old != Context && deviceOf(C, Old) == deviceOf(C, Context) &&
      C.E.queue().sharesMemory() && !C.S.gpu().pending().empty())
    C.E.gaps().add(
        GapKind::Unmodelled,
        "this leaves GPU work pending in another context of the device, "
        "and which context a later call waits for is not followed");
  C.Mem.store(C.S, C.Mem.slot(Slot::CurrentDevice), deviceOf(C, Context));
  C.Mem.store(C.S, C.Mem.slot(Slot::Context),
              isCreated(C, Context) ? Context : Value::constant(0));
}

void pushContext(Call &C, const Value &Context) {
  const Value Top = C.Mem.slot(Slot::Context);
  const Value Entry = Value::address(C.Mem.name(
      Digest(&StackTopAt, C.E.stack().here()), {.Kind = ObjectKind::Handle}));
  C.Mem.store(C.S, Entry, currentContext(C));
  C.Mem.storeAt(C.S, Entry, StackTopAt, C.Mem.loadAt(C.S, Top, StackTopAt));
  C.Mem.storeAt(C.S, Top, StackTopAt, Entry);
  makeCurrent(C, Context);
}

void popContext(Call &C) {
  const Value Top = C.Mem.slot(Slot::Context);
  const Value Entry = C.Mem.loadAt(C.S, Top, StackTopAt);
  // With nothing on the stack, the caller of this library has pushed it.
  if (!C.Values.holdsAddress(Entry))
    return makeCurrent(C, C.Values.unknown());
  makeCurrent(C, C.Mem.load(C.S, Entry));
  C.Mem.storeAt(C.S, Top, StackTopAt, C.Mem.loadAt(C.S, Entry, StackTopAt));
}

} // namespace

Value currentContext(Call &C) {
  const Value Created = C.Mem.load(C.S, C.Mem.slot(Slot::Context));
  return isCreated(C, Created)
             ? Created
             : primaryContext(C,
                              C.Mem.load(C.S, C.Mem.slot(Slot::CurrentDevice)));
}

int deviceOfContext(Call &C, const Value &Context) {
  return !Context.defined() || Context.isNull()
             ? currentDevice(C.Mem, C.S)
             : deviceNumber(C.S, deviceOf(C, Context));
}

void addToCurrentContext(Call &C, const Value &Memory) {
  if (const Value Context = currentContext(C); isCreated(C, Context))
    keepPointer(C, Context, Memory);
}

void handleSetDevice(Call &C) {
  C.Mem.store(C.S, C.Mem.slot(Slot::CurrentDevice), C.arg(Role::Device));
  if (isCreated(C, currentContext(C)))
    C.Mem.store(C.S, C.Mem.slot(Slot::Context), Value::constant(0));
}

void handleRetainContext(Call &C) {
  C.output(primaryContext(C, C.arg(Role::Device)));
}

void handleCreateContext(Call &C) {
  const Value Context = Value::address(C.create({.Kind = ObjectKind::Handle}));
  C.Mem.store(C.S, Context, C.arg(Role::Device));
  C.output(Context);
  pushContext(C, Context);
}

void handleDestroyContext(Call &C) {
  const Value Context = C.arg(Role::Context);
  C.E.waits().forDevice(C.S, deviceOfContext(C, Context), C.asWait());
  if (!isCreated(C, Context) || C.Mem.object(C.S, Context.Base).IsSummary)
    return;
  for (const Value &Memory : keptPointers(C, Context))
    if (Memory.isAddress())
      destroyWithContext(C, Memory.Base);
  if (Context == currentContext(C))
    popContext(C);
}

void handleSetContext(Call &C) { makeCurrent(C, C.arg(Role::Context)); }

void handleGetContext(Call &C) { C.output(currentContext(C)); }

void handlePushContext(Call &C) { pushContext(C, C.arg(Role::Context)); }

void handlePopContext(Call &C) {
  C.output(currentContext(C));
  popContext(C);
}

void handleSynchronizeContext(Call &C) {
  C.E.waits().forDevice(C.S, deviceOfContext(C, C.arg(Role::Context)),
                        C.asWait());
}

/// The event stands for all the work of the context so far.
void handleRecordContextEvent(Call &C) {
  const int Device = deviceOfContext(C, C.arg(Role::Context));
  Ownership &Gpu = C.S.editGpu();
  for (HandleId Event : resolveEvent(C.E.stack(), C.S, C.arg(Role::Event))) {
    Gpu.destroyEvent(Event);
    Gpu.markDevice(Event, Device);
  }
  C.noteNoWait("recording an event does not wait");
}

} // namespace umguard::api
