#include "runtime/stacks/Stack.h"

#include <array>
#include <cstddef>
#include <mutex>
#include <set>
#include <string_view>
#include <unordered_map>

#include <pthread.h>
#include <sys/syscall.h>
#include <unwind.h>

namespace umguard {
namespace {

constexpr std::size_t MaxFrames = 64;
constexpr std::size_t MaxRemembered = 4096;
constexpr std::size_t MaxAtOneDepth = 128;
/// A return address further than this from its frame is not searched for.
constexpr std::uint64_t MaxFrameBytes = MiB;

struct RawFrame {
  Address Resume;
  /// The stack pointer at the frame's call.
  Address Top;
  bool Interrupted;
};

/// A stack, and where each of its return addresses lay. While those places
/// hold the same values, the thread has that stack again.
struct Remembered {
  std::vector<std::pair<Address, Address>> Slots;
  StackRef Frames;
};

/// By the depth of the stack; the most recently used is last.
using Memo = std::unordered_map<Address, std::vector<Remembered>>;

__attribute__((no_sanitize("address", "thread"))) Address wordAt(Address Slot) {
  return *reinterpret_cast<const Address *>(Slot);
}

std::vector<RawFrame> unwind() {
  std::vector<RawFrame> Frames;
  _Unwind_Backtrace(
      [](_Unwind_Context *Context, void *Out) {
        auto &Frames = *static_cast<std::vector<RawFrame> *>(Out);
        int Interrupted = 0;
        if (const Address Resume = _Unwind_GetIPInfo(Context, &Interrupted))
          Frames.push_back({Resume, _Unwind_GetCFA(Context), Interrupted != 0});
        return Frames.size() < MaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &Frames);
  return Frames;
}

StackRef intern(Stack Calls) {
  static auto &Lock = *new std::mutex;
  static auto &Depot = *new std::set<Stack>;
  const std::lock_guard Guard(Lock);
  return &*Depot.insert(std::move(Calls)).first;
}

StackRef intern(const std::vector<RawFrame> &Frames) {
  Stack Calls;
  for (const RawFrame &Frame : Frames)
    Calls.Native.push_back(Frame.Resume - !Frame.Interrupted);
  return intern(std::move(Calls));
}

/// Adds the thread's Python frames, if it has any. Their names and lines are
/// looked up only the first time that they follow this native stack.
StackRef withPython(StackRef Native) {
  struct Key {
    StackRef Native;
    std::array<PythonPosition, MaxFrames> Room;
  } Here;
  const std::span<PythonPosition> Positions = pythonPositions(Here.Room);
  if (Positions.empty())
    return Native;
  Here.Native = Native;
  const std::string_view Bytes(reinterpret_cast<const char *>(&Here),
                               offsetof(Key, Room) + Positions.size_bytes());

  static auto &Lock = *new std::mutex;
  static auto &Known = *new std::unordered_map<std::string_view, StackRef>;
  const std::lock_guard Guard(Lock);
  if (const auto Found = Known.find(Bytes); Found != Known.end())
    return Found->second;
  Stack Both = *Native;
  for (const PythonPosition &At : Positions)
    Both.Python.push_back(resolve(At));
  return Known[*new std::string(Bytes)] = intern(std::move(Both));
}

/// Where a callee whose frame is `Callee` keeps `Resume`, or 0.
Address findSlot(Range Callee, Address Resume) {
  if (Callee.size() > MaxFrameBytes)
    return 0;
  constexpr std::uint64_t Word = sizeof(Address);
  for (std::uint64_t Step = 0; Step + Word <= Callee.size(); Step += Word) {
#ifdef __x86_64__
    const Address Slot = Callee.End - Word - Step;
#else
    const Address Slot = Callee.Begin + Step;
#endif
    if (wordAt(Slot) == Resume)
      return Slot;
  }
  return 0;
}

/// The thread's own memo. It is not `thread_local` itself, because CUDA is
/// still called after such objects are destroyed.
Memo &threadMemo() {
  static constinit thread_local Memo *Own = nullptr;
  static const pthread_key_t Key = [] {
    pthread_key_t New;
    pthread_key_create(&New, [](void *Old) {
      Own = nullptr;
      delete static_cast<Memo *>(Old);
    });
    return New;
  }();
  if (!Own)
    pthread_setspecific(Key, Own = new Memo);
  return *Own;
}

StackRef recall(std::vector<Remembered> &Known) {
  // Slots are tested innermost first, so only live frames are read.
  for (auto It = Known.rbegin(); It != Known.rend(); ++It)
    if (std::ranges::all_of(It->Slots, [](const auto &Slot) {
          return wordAt(Slot.first) == Slot.second;
        })) {
      std::rotate(Known.rbegin(), It, std::next(It));
      return Known.back().Frames;
    }
  return nullptr;
}

} // namespace

__attribute__((noinline)) StackRef captureStack() {
  const Address Depth = addressOf(__builtin_frame_address(0));
  Memo &Own = threadMemo();
  if (Own.size() > MaxRemembered)
    Own.clear();
  std::vector<Remembered> &Known = Own[Depth];
  if (const StackRef Again = recall(Known))
    return withPython(Again);

  std::vector<RawFrame> Frames = unwind();
  const Address Caller = addressOf(__builtin_return_address(0));
  const auto First = std::ranges::find(Frames, Caller, &RawFrame::Resume);
  if (First != Frames.end())
    Frames.erase(Frames.begin(), First);

  Remembered New{{}, intern(Frames)};
  Address Below = Depth;
  for (const RawFrame &Frame : Frames) {
    const Address Slot = findSlot({Below, Frame.Top}, Frame.Resume);
    if (!Slot || Frame.Interrupted)
      return withPython(New.Frames);
    New.Slots.emplace_back(Slot, Frame.Resume);
    Below = Frame.Top;
  }
  if (Known.size() == MaxAtOneDepth)
    Known.erase(Known.begin());
  Known.push_back(std::move(New));
  return withPython(Known.back().Frames);
}

StackRef captureInterruptedStack() {
  std::vector<RawFrame> Frames = unwind();
  const auto First = std::ranges::find_if(Frames, &RawFrame::Interrupted);
  if (First != Frames.end())
    Frames.erase(Frames.begin(), First);
  return withPython(intern(Frames));
}

int threadId() {
  static constinit thread_local int Id = 0;
  return Id ? Id : Id = static_cast<int>(syscall(SYS_gettid));
}

} // namespace umguard
