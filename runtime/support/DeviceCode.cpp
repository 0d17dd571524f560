#include "runtime/support/DeviceCode.h"

#include "runtime/support/FunctionRef.h"
#include "runtime/support/Range.h"
#include "runtime/support/Text.h"

#include <cstring>

#include <dlfcn.h>

namespace umguard {
namespace {

using Storage = std::optional<DeviceStorage>;

struct FatHeader {
  static constexpr std::string_view Magic = "\x50\xED\x55\xBA";

  std::uint32_t Start;
  std::uint16_t Version, HeaderBytes;
  std::uint64_t Bytes;
};

/// The code for one architecture follows each of these.
struct FatEntry {
  static constexpr std::uint16_t Ptx = 1, Cubin = 2;
  static constexpr std::uint64_t Lz4 = 0x2000, Zstd = 0x8000;

  std::uint16_t Kind, Version;
  std::uint32_t HeaderBytes;
  std::uint64_t Bytes;
  std::uint32_t CompressedBytes, Versions[2], Architecture, Unused[2];
  std::uint64_t Flags, Reserved, ExpandedBytes;
};

/// Null if the system lacks it.
template <typename Function>
Function *libraryFunction(const char *Library, const char *Name) {
  void *Handle = dlopen(Library, RTLD_NOW | RTLD_LOCAL);
  void *Found = Handle ? dlsym(Handle, Name) : nullptr;
  // The program must not find our failure in its next dlerror().
  if (!Found)
    dlerror();
  return reinterpret_cast<Function *>(Found);
}

/// Empty if that fails.
std::string expand(const FatEntry &Entry, std::string_view Data) {
  using Size = std::size_t;
  if (!(Entry.Flags & (FatEntry::Lz4 | FatEntry::Zstd)))
    return std::string(Data);
  if (Entry.ExpandedBytes > GiB)
    return {};
  Data = Data.substr(0, Entry.CompressedBytes);
  std::string Out(Entry.ExpandedBytes, '\0');
  Size Made = 0;
  if (Entry.Flags & FatEntry::Zstd) {
    static auto *const Zstd =
        libraryFunction<Size(char *, Size, const char *, Size)>(
            "libzstd.so.1", "ZSTD_decompress");
    Made = Zstd ? Zstd(Out.data(), Out.size(), Data.data(), Data.size()) : 0;
  } else {
    static auto *const Lz4 =
        libraryFunction<int(const char *, char *, int, int)>(
            "liblz4.so.1", "LZ4_decompress_safe");
    Made = Lz4 ? Lz4(Data.data(), Out.data(), Data.size(), Out.size()) : 0;
  }
  return Made == Out.size() ? Out : std::string();
}

/// Reads a line such as `.visible .global .align 8 .b8 Table[32] = {1};`.
std::optional<DeviceVariable> declarationIn(std::string_view Line) {
  bool Global = false, Constant = false, Aligned = false, Wide = false;
  std::string_view Previous;
  for (const std::string_view Word :
       split(trim(Line.substr(0, Line.find_first_of("=;["))), ' ')) {
    if (Word.empty())
      continue;
    if (Previous == ".align")
      Aligned = parseNumber(Word).value_or(0) >= sizeof(Address);
    else if (!Word.starts_with('.'))
      return (Global || Constant) && (Aligned || Wide)
                 ? std::optional<DeviceVariable>({std::string(Word), Constant})
                 : std::nullopt;
    else if (Word == ".extern" || Word == ".param" || Word == ".f64")
      break;
    Global |= Word == ".global";
    Constant |= Word == ".const";
    Wide |= Word.ends_with("64");
    Previous = Word;
  }
  return std::nullopt;
}

Storage inPtx(std::string_view Text) {
  Text = Text.substr(0, Text.find('\0'));
  if (!contains(Text, ".version"))
    return std::nullopt;
  DeviceStorage Found;
  for (std::string_view Line : split(Text, '\n')) {
    if (Line = trim(Line); !Line.starts_with('.'))
      continue;
    Found.UsesHeap |=
        Line.starts_with(".extern .func") && Line.ends_with(" malloc");
    if (std::optional<DeviceVariable> Each = declarationIn(Line))
      Found.Variables.push_back(std::move(*Each));
  }
  return Found;
}

Storage inCode(std::string_view Code) {
  if (auto Variables = cubinVariables(Code))
    return DeviceStorage{std::move(*Variables),
                         importsFunction(Code, "malloc")};
  return inPtx(Code);
}

/// Visits the PTX and the cubins until `Visit` returns false.
void forEachEntry(std::string_view Image,
                  FunctionRef<bool(const FatEntry &, std::string_view)> Visit) {
  FatHeader Header{};
  Image.copy(reinterpret_cast<char *>(&Header), sizeof Header);
  Image = Image.substr(std::min<std::size_t>(Header.HeaderBytes, Image.size()),
                       Header.Bytes);
  for (FatEntry Entry{}; Image.size() >= sizeof Entry;) {
    std::memcpy(&Entry, Image.data(), sizeof Entry);
    if (Entry.HeaderBytes == 0 || Entry.HeaderBytes > Image.size())
      return;
    const std::string_view Data = Image.substr(Entry.HeaderBytes, Entry.Bytes);
    Image.remove_prefix(Entry.HeaderBytes + Data.size());
    if ((Entry.Kind == FatEntry::Ptx || Entry.Kind == FatEntry::Cubin) &&
        !Visit(Entry, Data))
      return;
  }
}

/// Each entry is the same source, so the first readable one serves.
Storage inFatBinary(std::string_view Image) {
  Storage Found;
  forEachEntry(Image, [&](const FatEntry &Entry, std::string_view Data) {
    Found = inCode(expand(Entry, Data));
    return !Found;
  });
  return Found;
}

/// The driver takes the newest cubin that fits, or else the newest PTX.
std::uint32_t architectureChosen(std::string_view Image, unsigned Device) {
  std::uint32_t OfCubin = 0, OfPtx = 0;
  forEachEntry(Image, [&](const FatEntry &Entry, std::string_view) {
    const bool IsPtx = Entry.Kind == FatEntry::Ptx;
    std::uint32_t &Newest = IsPtx ? OfPtx : OfCubin;
    if (Entry.Architecture <= Device &&
        (IsPtx || Entry.Architecture / 10 == Device / 10))
      Newest = std::max(Newest, Entry.Architecture);
    return true;
  });
  return OfCubin ? OfCubin : OfPtx;
}

/// String literals, tables of virtual functions and of the math library.
bool isCompilers(const DeviceVariable &Each) {
  const std::string &Name = Each.Name;
  return Name.starts_with('$') || Name.starts_with("_ZTV") ||
         Name.starts_with("constinit_") ||
         (Name.starts_with("__") && !Name.starts_with("__nv_static_"));
}

} // namespace

const char *unwrapDeviceCode(const char *Image) {
  constexpr std::string_view WrapperMagic = "\xB1\x43\x62\x46";
  if (std::strncmp(Image, WrapperMagic.data(), WrapperMagic.size()) == 0)
    std::memcpy(&Image, Image + sizeof Image, sizeof Image);
  return Image;
}

Storage storageOf(const char *Image, std::size_t Bytes) {
  const std::string_view Code(Image, Bytes);
  Storage Found =
      Code.starts_with(FatHeader::Magic) ? inFatBinary(Code) : inCode(Code);
  if (Found)
    std::erase_if(Found->Variables, isCompilers);
  return Found;
}

std::string_view partWithPtx(const char *Image, std::size_t Bytes) {
  const std::string_view Code(Image, Bytes);
  if (!Code.starts_with(FatHeader::Magic)) {
    const std::string_view Text(Image, strnlen(Image, Bytes));
    return contains(Text, ".version") ? Text : std::string_view();
  }
  FatHeader Header{};
  Code.copy(reinterpret_cast<char *>(&Header), sizeof Header);
  bool HasPtx = false;
  forEachEntry(Code, [&](const FatEntry &Entry, std::string_view) {
    return !(HasPtx = Entry.Kind == FatEntry::Ptx);
  });
  return Code.substr(0, HasPtx ? Header.HeaderBytes + Header.Bytes : 0);
}

std::string ptxOf(const char *Image, unsigned Architecture, std::size_t Bytes) {
  const std::string_view Code = partWithPtx(Image, Bytes);
  if (!Code.starts_with(FatHeader::Magic))
    return std::string(Code);
  const std::uint32_t Chosen = architectureChosen(Code, Architecture);
  std::string Text;
  forEachEntry(Code, [&](const FatEntry &Entry, std::string_view Data) {
    if (Entry.Kind == FatEntry::Ptx && Entry.Architecture == Chosen)
      Text = expand(Entry, Data);
    return Text.empty();
  });
  Text.resize(std::strlen(Text.c_str()));
  return Text;
}

} // namespace umguard
