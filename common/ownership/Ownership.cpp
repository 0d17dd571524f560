#include "common/ownership/Ownership.h"

#include <algorithm>

namespace umguard {
namespace {

template <typename T> bool has(const std::vector<T> &Set, const T &Item) {
  return std::binary_search(Set.begin(), Set.end(), Item);
}

template <typename T> void insert(std::vector<T> &Set, const T &Item) {
  auto At = std::lower_bound(Set.begin(), Set.end(), Item);
  if (At == Set.end() || *At != Item)
    Set.insert(At, Item);
}

template <typename T>
void intersect(std::vector<T> &Set, const std::vector<T> &Other) {
  std::erase_if(Set, [&](const T &Item) { return !has(Other, Item); });
}

bool coveredThrough(const Work &W, StreamKind Kind, int Device) {
  return std::ranges::any_of(W.CoveringStreams, [&](const Stream &S) {
    return S.Kind == Kind && S.Device == Device;
  });
}

bool coveredOn(const Work &W, int Device) {
  return std::ranges::any_of(
      W.CoveringStreams, [&](const Stream &S) { return S.Device == Device; });
}

bool sameOrigin(const Work &A, const Work &B) {
  return A.Tag == B.Tag && A.On == B.On && A.Kind == B.Kind &&
         A.Memory == B.Memory && A.To == B.To;
}

bool excludesHost(Attachment A, const Work &W) {
  return A.Kind == AttachKind::Global ||
         (A.Kind == AttachKind::Single && A.Owner == W.On.Id);
}

} // namespace

bool Ownership::covers(Stream S, const Work &W) {
  return has(W.CoveringStreams, S) ||
         (S.Kind == StreamKind::Legacy &&
          coveredThrough(W, StreamKind::Blocking, S.Device));
}

/// The legacy stream and the blocking streams of a device wait for each other.
void Ownership::orderImplicitly(Stream S) {
  if (S.Kind == StreamKind::NonBlocking)
    return;
  const StreamKind Other =
      S.Kind == StreamKind::Legacy ? StreamKind::Blocking : StreamKind::Legacy;
  for (Work &W : Pending)
    if (coveredThrough(W, Other, S.Device))
      insert(W.CoveringStreams, S);
}

void Ownership::add(Work New) {
  orderImplicitly(New.On);
  std::erase_if(Pending, [&](const Work &W) { return sameOrigin(W, New); });
  const bool IsFunction = New.Kind == WorkKind::HostFunction;
  for (Work &W : Pending) {
    if (IsFunction)
      std::erase(W.Behind, New.Tag);
    if (!has(W.CoveringStreams, New.On))
      continue;
    if (W.Kind == WorkKind::HostFunction)
      insert(New.Behind, W.Tag);
    if (IsFunction)
      insert(W.AheadOf, New.Tag);
  }
  New.CoveringStreams = {New.On};
  Pending.push_back(std::move(New));
}

void Ownership::enqueue(Stream S, WorkTag Tag, WorkKind Kind) {
  Work New;
  New.On = S;
  New.Tag = Tag;
  New.Kind = Kind;
  add(std::move(New));
}

void Ownership::recordEvent(HandleId Event, Stream S) {
  if (std::optional<HandleId> Capture = captureOf(S.Id)) {
    Captures[Event] = *Capture;
    return;
  }
  destroyEvent(Event);
  orderImplicitly(S);
  for (Work &W : Pending)
    if (has(W.CoveringStreams, S))
      insert(W.CoveringEvents, Event);
}

void Ownership::waitEvent(Stream S, HandleId Event) {
  if (std::optional<HandleId> Capture = captureOf(Event)) {
    Captures[S.Id] = *Capture;
    return;
  }
  if (captureOf(S.Id))
    return;
  orderImplicitly(S);
  for (Work &W : Pending)
    if (has(W.CoveringEvents, Event))
      insert(W.CoveringStreams, S);
}

void Ownership::destroyEvent(HandleId Event) {
  Captures.erase(Event);
  for (Work &W : Pending)
    std::erase(W.CoveringEvents, Event);
}

void Ownership::attach(Stream S, ManagedMemory Memory, AttachKind Kind) {
  queueAttach(S, Memory, {Kind, Kind == AttachKind::Single ? S.Id : 0});
}

void Ownership::queueAttach(Stream S, ManagedMemory Memory, Attachment To) {
  orderImplicitly(S);
  const bool MustWait = std::ranges::any_of(Pending, [&](const Work &W) {
    return has(W.CoveringStreams, S) ||
           (W.Kind == WorkKind::Attach && W.Memory == Memory);
  });
  if (!Strict && !MustWait) {
    settle(Memory, To);
    return;
  }
  Work New;
  New.On = S;
  New.Kind = WorkKind::Attach;
  New.Memory = Memory;
  New.To = To;
  add(std::move(New));
}

void Ownership::destroyStream(Stream S) {
  std::vector<ManagedMemory> Owned;
  for (const auto &[Id, State] : Attached)
    if (State.Current.Owner == S.Id)
      insert(Owned, {Id, State.Initial});
  for (const Work &W : Pending)
    if (W.To.Owner == S.Id)
      insert(Owned, W.Memory);
  for (const ManagedMemory &Memory : Owned)
    if (attachment(Memory).Owner == S.Id)
      queueAttach(S, Memory, {Memory.Initial, 0});
  Captures.erase(S.Id);
}

void Ownership::release(MemoryId Memory) {
  Attached.erase(Memory);
  std::erase_if(Pending, [&](const Work &W) {
    return W.Kind == WorkKind::Attach && W.Memory.Id == Memory;
  });
}

void Ownership::settle(ManagedMemory Memory, Attachment To) {
  if (To.Kind == Memory.Initial)
    Attached.erase(Memory.Id);
  else
    Attached[Memory.Id] = {Memory.Initial, To};
}

template <typename Predicate> void Ownership::complete(Predicate IsDone) {
  std::vector<WorkTag> Functions;
  std::vector<MemoryId> Reattached;
  // Newest first, so that the latest completed attach of a memory prevails.
  for (std::size_t I = Pending.size(); I-- > 0;) {
    Work &W = Pending[I];
    const bool IsAttach = W.Kind == WorkKind::Attach;
    const bool Superseded = IsAttach && has(Reattached, W.Memory.Id);
    if (!Superseded && !IsDone(W))
      continue;
    if (IsAttach && !Superseded) {
      settle(W.Memory, W.To);
      insert(Reattached, W.Memory.Id);
    }
    if (W.Kind == WorkKind::HostFunction)
      insert(Functions, W.Tag);
    W.CoveringStreams.clear();
  }
  std::erase_if(Pending,
                [](const Work &W) { return W.CoveringStreams.empty(); });
  for (WorkTag Function : Functions)
    for (Work &W : Pending) {
      std::erase(W.AheadOf, Function);
      std::erase(W.Behind, Function);
    }
}

void Ownership::synchronizeStream(Stream S) {
  complete([&](const Work &W) { return covers(S, W); });
}

void Ownership::synchronizeEvent(HandleId Event) {
  complete([&](const Work &W) { return has(W.CoveringEvents, Event); });
}

void Ownership::synchronizeDevice(int Device) {
  complete([&](const Work &W) { return coveredOn(W, Device); });
}

void Ownership::markStream(HandleId Event, Stream S) {
  for (Work &W : Pending)
    if (covers(S, W))
      insert(W.CoveringEvents, Event);
}

void Ownership::markDevice(HandleId Event, int Device) {
  for (Work &W : Pending)
    if (coveredOn(W, Device))
      insert(W.CoveringEvents, Event);
}

void Ownership::markEvent(HandleId Event, HandleId Other) {
  for (Work &W : Pending)
    if (has(W.CoveringEvents, Other))
      insert(W.CoveringEvents, Event);
}

Attachment Ownership::settled(ManagedMemory Memory) const {
  auto It = Attached.find(Memory.Id);
  return It == Attached.end() ? Attachment{Memory.Initial, 0}
                              : It->second.Current;
}

Attachment Ownership::attachment(ManagedMemory Memory) const {
  for (std::size_t I = Pending.size(); I-- > 0;)
    if (Pending[I].Kind == WorkKind::Attach && Pending[I].Memory == Memory)
      return Pending[I].To;
  return settled(Memory);
}

bool Ownership::blocks(const Work &W, ManagedMemory Memory) const {
  if (W.Kind != WorkKind::Active)
    return false;
  // A queued attach may or may not have taken effect, so both states count.
  return excludesHost(settled(Memory), W) ||
         std::ranges::any_of(Pending, [&](const Work &Queued) {
           return Queued.Kind == WorkKind::Attach && Queued.Memory == Memory &&
                  excludesHost(Queued.To, W);
         });
}

const Work *Ownership::blocker(ManagedMemory Memory) const {
  const Work *Doubtful = nullptr;
  for (std::size_t I = Pending.size(); I-- > 0;) {
    if (!blocks(Pending[I], Memory))
      continue;
    if (Pending[I].IsPending.must())
      return &Pending[I];
    Doubtful = &Pending[I];
  }
  return Doubtful;
}

bool Ownership::deviceMayAccess(ManagedMemory Memory, Stream S) const {
  const Attachment A = attachment(Memory);
  return A.Kind == AttachKind::Global || A.Owner == S.Id;
}

Ownership Ownership::insideHostFunction(WorkTag Function) const {
  Ownership Inside = *this;
  std::erase_if(Inside.Pending,
                [&](const Work &W) { return has(W.Behind, Function); });
  Inside.completeHostFunction(Function);
  return Inside;
}

void Ownership::completeHostFunction(WorkTag Function) {
  complete([&](const Work &W) {
    return has(W.AheadOf, Function) ||
           (W.Kind == WorkKind::HostFunction && W.Tag == Function);
  });
}

void Ownership::endCapture(Stream S) {
  std::erase_if(Captures,
                [&](const auto &Member) { return Member.second == S.Id; });
}

std::optional<HandleId> Ownership::captureOf(HandleId StreamOrEvent) const {
  auto It = Captures.find(StreamOrEvent);
  if (It == Captures.end())
    return std::nullopt;
  return It->second;
}

void Ownership::doubt(const std::function<bool(const Work &)> &Chosen) {
  for (Work &W : Pending)
    if (Chosen(W))
      W.IsPending &= Confidence::may();
}

void Ownership::assumeComplete(
    const std::function<bool(const Work &)> &Chosen) {
  complete(Chosen);
}

void Ownership::setAside(const std::vector<Work> &Chosen) {
  for (Work W : Chosen) {
    std::erase(Pending, W);
    W.Kind = WorkKind::Passive;
    std::erase_if(Pending, [&](const Work &Old) { return sameOrigin(Old, W); });
    Pending.push_back(std::move(W));
  }
}

void Ownership::takeUp(const std::function<bool(const Work &)> &Chosen) {
  for (Work &W : Pending)
    if (W.Kind == WorkKind::Passive && Chosen(W))
      W.Kind = WorkKind::Active;
}

Ownership
Ownership::withOnly(const std::function<bool(const Work &)> &Chosen) const {
  Ownership Part(Strict);
  std::ranges::copy_if(Pending, std::back_inserter(Part.Pending), Chosen);
  return Part;
}

bool Ownership::behavesLike(const Ownership &Other) const {
  auto Alike = [](const Work &A, const Work &B) {
    return (A.Kind == WorkKind::HostFunction ? A.Tag == B.Tag : true) &&
           A.On == B.On && A.Kind == B.Kind && A.IsPending == B.IsPending &&
           A.Memory == B.Memory && A.To == B.To &&
           A.CoveringStreams == B.CoveringStreams &&
           A.CoveringEvents == B.CoveringEvents && A.AheadOf == B.AheadOf &&
           A.Behind == B.Behind;
  };
  auto Within = [&](const Ownership &Part, const Ownership &Whole) {
    return std::ranges::all_of(Part.Pending, [&](const Work &A) {
      return std::ranges::any_of(Whole.Pending,
                                 [&](const Work &B) { return Alike(A, B); });
    });
  };
  return Within(*this, Other) && Within(Other, *this) &&
         Attached == Other.Attached && Captures == Other.Captures;
}

void Ownership::merge(const Ownership &Other, bool KeepCertain) {
  std::vector<bool> Matched(Other.Pending.size());
  for (Work &W : Pending) {
    auto Twin = std::ranges::find_if(
        Other.Pending, [&](const Work &O) { return sameOrigin(W, O); });
    if (Twin == Other.Pending.end()) {
      W.IsPending &= Confidence::mustIf(KeepCertain);
      continue;
    }
    Matched[Twin - Other.Pending.begin()] = true;
    W.IsPending &=
        Twin->IsPending &
        Confidence::mustIf(KeepCertain ||
                           (W.CoveringStreams == Twin->CoveringStreams &&
                            W.CoveringEvents == Twin->CoveringEvents));
    intersect(W.CoveringStreams, Twin->CoveringStreams);
    intersect(W.CoveringEvents, Twin->CoveringEvents);
    intersect(W.AheadOf, Twin->AheadOf);
    intersect(W.Behind, Twin->Behind);
  }
  for (std::size_t I = 0; I < Matched.size(); ++I)
    if (!Matched[I]) {
      Pending.push_back(Other.Pending[I]);
      Pending.back().IsPending &= Confidence::mustIf(KeepCertain);
    }
  Attached.insert(Other.Attached.begin(), Other.Attached.end());
  Captures.insert(Other.Captures.begin(), Other.Captures.end());
}

} // namespace umguard
