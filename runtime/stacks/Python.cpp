#include "runtime/stacks/Python.h"

#include "runtime/support/Files.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <optional>

#include <dlfcn.h>

namespace umguard {
namespace {

constexpr int Absent = -1;

/// Offsets in the structures of one release, for 64-bit builds.
struct Layout {
  int Minor;
  /// `PyThreadState`: the innermost frame, or the `_PyCFrame` that holds it.
  int Innermost, InCFrame;
  /// The frame: its caller, its code, its place in that, and who owns it.
  int Caller, Code, Instruction, Owner;
  /// `PyCodeObject`. Without `Bytecode`, the frame's place is an index.
  int File, Function, Bytecode;
  /// Where a compact string's characters start, if it is ASCII and if not.
  int AsciiData, OtherData;
};

// clang-format off
constexpr auto Layouts = std::to_array<Layout>({
    { 8, 24, Absent, 24, 32, 104, Absent, 104, 112, Absent, 48, 72},
    { 9, 24, Absent, 24, 32, 104, Absent, 104, 112, Absent, 48, 72},
    {10, 24, Absent, 24, 32,  96, Absent, 104, 112, Absent, 48, 72},
    {11, 56,      8, 48, 32,  56,     69, 112, 120,    184, 48, 72},
    {12, 56,      0,  8,  0,  56,     70, 112, 120,    192, 40, 56},
    {13, 72, Absent,  8,  0,  56,     70, 112, 120,    200, 40, 56},
    {14, 72, Absent,  8,  0,  56,     74, 112, 120,    208, 40, 56},
});
// clang-format on

// These are the same in all of those releases.
constexpr int TypeOfObject = 8, LengthOfString = 16, StateOfString = 32;
/// Frames with this owner or a higher one are the interpreter's own.
constexpr char FirstInternalOwner = 3;

template <typename T = const char *>
T field(const char *Object, std::int64_t Offset) {
  T Value;
  std::memcpy(&Value, Object + Offset, sizeof Value);
  return Value;
}

struct Interpreter {
  const Layout *Offsets;
  int (*IsInitialized)();
  const char *(*ThreadState)();
  int (*LineOf)(const char *Code, int Offset);
  const char *CodeType;
};

template <typename T> T symbol(const char *Name) {
  return reinterpret_cast<T>(dlsym(RTLD_DEFAULT, Name));
}

std::optional<Interpreter> findInterpreter() {
  const auto Version = symbol<const char *(*)()>("Py_GetVersion");
  // Only a build without the global lock has this. Its objects are laid out
  // differently.
  const bool FreeThreaded = symbol<void *>("_Py_DecRefShared");
  // The program must not find our failure in its next dlerror().
  dlerror();
  if (!Version || FreeThreaded)
    return std::nullopt;
  const auto *Offsets = std::ranges::find_if(Layouts, [&](const Layout &Each) {
    return std::string_view(Version()).starts_with(
        "3." + std::to_string(Each.Minor) + ".");
  });
  if (Offsets == Layouts.end())
    return std::nullopt;
  return Interpreter{Offsets, symbol<int (*)()>("Py_IsInitialized"),
                     symbol<const char *(*)()>("PyGILState_GetThisThreadState"),
                     symbol<int (*)(const char *, int)>("PyCode_Addr2Line"),
                     symbol<const char *>("PyCode_Type")};
}

const Interpreter *interpreter() {
  static const std::optional<Interpreter> Found = findInterpreter();
  return Found ? &*Found : nullptr;
}

void appendUtf8(std::string &Text, char32_t C) {
  // Python keeps a byte of a file name that it cannot decode as a surrogate.
  if (C < 0x80 || (C >= 0xDC80 && C <= 0xDCFF))
    return Text.push_back(static_cast<char>(C));
  const int Trailing = C < 0x800 ? 1 : C < 0x10000 ? 2 : 3;
  Text += static_cast<char>(0xFF80 >> Trailing | C >> 6 * Trailing);
  for (int Left = Trailing; Left-- > 0;)
    Text += static_cast<char>(0x80 | (C >> 6 * Left & 0x3F));
}

/// `PyUnicode_AsUTF8` may allocate, which needs the interpreter's lock.
std::string textOf(const char *String, const Layout &Offsets) {
  const auto State = field<std::uint8_t>(String, StateOfString);
  const unsigned Width = State >> 2 & 7;
  const bool Compact = State & 0x20, Ascii = State & 0x40;
  const char *Data = String + (Ascii ? Offsets.AsciiData : Offsets.OtherData);
  std::string Text;
  for (auto Left = field<std::int64_t>(String, LengthOfString);
       Compact && Left > 0; --Left, Data += Width) {
    char32_t C = 0;
    std::memcpy(&C, Data, Width);
    appendUtf8(Text, C);
  }
  return Text;
}

std::int64_t bytecodeOffset(const char *Frame, const char *Code,
                            const Layout &Offsets) {
  if (Offsets.Bytecode != Absent)
    return field(Frame, Offsets.Instruction) - (Code + Offsets.Bytecode);
  return field<int>(Frame, Offsets.Instruction) *
         (Offsets.Minor == 10 ? 2L : 1L);
}

} // namespace

std::span<PythonPosition> pythonPositions(std::span<PythonPosition> Room) {
  const Interpreter *Python = interpreter();
  const char *Thread =
      Python && Python->IsInitialized() ? Python->ThreadState() : nullptr;
  if (!Thread)
    return {};
  const Layout &Offsets = *Python->Offsets;
  const char *Frame = field(Thread, Offsets.Innermost);
  if (Frame && Offsets.InCFrame != Absent)
    Frame = field(Frame, Offsets.InCFrame);

  std::size_t Count = 0;
  for (; Frame && Count < Room.size(); Frame = field(Frame, Offsets.Caller)) {
    if (Offsets.Owner != Absent &&
        field<char>(Frame, Offsets.Owner) >= FirstInternalOwner)
      continue;
    // From 3.14 on, the low bits of this pointer are tags.
    const auto *Code = reinterpret_cast<const char *>(
        field<std::uintptr_t>(Frame, Offsets.Code) & ~3UL);
    if (Code && field(Code, TypeOfObject) == Python->CodeType)
      Room[Count++] = {Code, field(Code, Offsets.File),
                       field(Code, Offsets.Function),
                       bytecodeOffset(Frame, Code, Offsets)};
  }
  return Room.first(Count);
}

PythonFrame resolve(const PythonPosition &At) {
  const Interpreter &Python = *interpreter();
  std::filesystem::path File = textOf(At.File, *Python.Offsets);
  // Code without a file has a name such as "<string>".
  if (!File.native().starts_with('<'))
    File = (currentDirectory() / File).lexically_normal();
  const int Line = Python.LineOf(At.Code, static_cast<int>(At.Offset));
  return {File, static_cast<unsigned>(std::max(Line, 0)),
          textOf(At.Function, *Python.Offsets)};
}

} // namespace umguard
