#include "passes/text/SourceText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <optional>
#include <vector>

using namespace llvm;

namespace umguard {
namespace {

constexpr StringLiteral Utf8Bom = "\xEF\xBB\xBF";
constexpr StringLiteral Utf16LEBom = "\xFF\xFE";
constexpr StringLiteral Utf16BEBom = "\xFE\xFF";

StringRef bomOf(Encoding Saved) {
  if (Saved == Encoding::Utf16LE)
    return Utf16LEBom;
  return Saved == Encoding::Utf16BE ? Utf16BEBom : Utf8Bom;
}

bool isUtf8(StringRef Bytes) {
  const UTF8 *Begin = Bytes.bytes_begin();
  return isASCII(Bytes) || isLegalUTF8String(&Begin, Bytes.bytes_end());
}

/// Without a mark, UTF-16 shows in the zero halves of its ASCII characters.
std::optional<Encoding> detectUtf16(StringRef Bytes) {
  if (Bytes.starts_with(Utf16LEBom))
    return Encoding::Utf16LE;
  if (Bytes.starts_with(Utf16BEBom))
    return Encoding::Utf16BE;
  StringRef Sample = Bytes.take_front(1024);
  std::size_t Little = 0, Big = 0;
  for (std::size_t I = 0; I + 1 < Sample.size(); I += 2) {
    Little += Sample[I] != 0 && Sample[I + 1] == 0;
    Big += Sample[I] == 0 && Sample[I + 1] != 0;
  }
  if (Bytes.size() % 2 != 0 || std::max(Little, Big) * 4 <= Sample.size())
    return std::nullopt;
  return Little > Big ? Encoding::Utf16LE : Encoding::Utf16BE;
}

std::optional<std::string> fromUtf16(StringRef Bytes, Encoding Order) {
  if (Bytes.size() % 2 != 0)
    return std::nullopt;
  // A leading mark keeps the converter from taking the first unit for one.
  std::vector<UTF16> Units{UNI_UTF16_BYTE_ORDER_MARK_NATIVE};
  const unsigned High = Order == Encoding::Utf16LE ? 1 : 0;
  const unsigned char *Data = Bytes.bytes_begin();
  for (std::size_t I = 0; I < Bytes.size(); I += 2)
    Units.push_back(Data[I + High] << 8 | Data[I + 1 - High]);
  std::string Text;
  if (!convertUTF16ToUTF8String(Units, Text))
    return std::nullopt;
  return Text;
}

std::string fromLatin1(StringRef Bytes) {
  std::string Text;
  for (unsigned char Byte : Bytes.bytes()) {
    if (Byte >= 0x80)
      Text += static_cast<char>(0xC0 | Byte >> 6);
    Text += static_cast<char>(Byte >= 0x80 ? Byte & 0xBF : Byte);
  }
  return Text;
}

/// Text may hold a stray control character, but no NUL and not many of them.
bool looksBinary(StringRef Text) {
  StringRef Sample = Text.take_front(4096);
  const std::size_t Controls = count_if(Sample.bytes(), [](unsigned char C) {
    return C < ' ' && !isSpace(static_cast<char>(C));
  });
  return Text.contains('\0') || (Controls > 2 && Controls * 20 > Sample.size());
}

Error unreadable(StringRef Path, const Twine &Cause) {
  return createStringError("cannot read '" + Path + "': " + Cause);
}

} // namespace

Expected<std::string> SourceText::encode(StringRef NewText) const {
  std::string Bytes = HasBom ? bomOf(Saved).str() : "";
  if (Saved == Encoding::Utf8)
    return Bytes + NewText.str();
  SmallVector<UTF16, 0> Units;
  if (!convertUTF8ToUTF16String(NewText, Units))
    return createStringError("the new text is not UTF-8");
  for (UTF16 Unit : Units) {
    if (Saved == Encoding::Latin1 && Unit > 0xFF)
      return createStringError("the file's encoding has no character U+%04X",
                               Unit);
    if (Saved == Encoding::Utf16BE)
      Bytes += static_cast<char>(Unit >> 8);
    Bytes += static_cast<char>(Unit);
    if (Saved == Encoding::Utf16LE)
      Bytes += static_cast<char>(Unit >> 8);
  }
  return Bytes;
}

Expected<SourceText> decodeText(StringRef Bytes) {
  SourceText Result;
  const std::optional<Encoding> Wide = detectUtf16(Bytes);
  Result.Saved = Wide.value_or(Encoding::Utf8);
  Result.HasBom = Bytes.consume_front(bomOf(Result.Saved));
  if (Wide) {
    std::optional<std::string> Text = fromUtf16(Bytes, *Wide);
    if (!Text)
      return createStringError("it is binary data or damaged UTF-16");
    Result.Text = std::move(*Text);
  } else if (isUtf8(Bytes)) {
    Result.Text = Bytes.str();
  } else {
    Result.Saved = Encoding::Latin1;
    Result.Text = fromLatin1(Bytes);
  }
  if (looksBinary(Result.Text))
    return createStringError("it is binary data, not text");
  return Result;
}

Expected<SourceText> readText(StringRef Path, std::uint64_t MaxBytes) {
  sys::fs::file_status Status;
  if (std::error_code Code = sys::fs::status(Path, Status))
    return unreadable(Path, Code.message());
  if (sys::fs::is_directory(Status))
    return unreadable(Path, "it is a directory");
  // A pipe or a device might never end.
  if (!sys::fs::is_regular_file(Status))
    return unreadable(Path, "it is not a regular file");
  if (Status.getSize() > MaxBytes)
    return unreadable(Path, "it is too large: the limit is " +
                                Twine(MaxBytes >> 20) + " MiB");
  auto Buffer = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/true,
                                      /*IsVolatile=*/true);
  if (!Buffer)
    return unreadable(Path, Buffer.getError().message());
  Expected<SourceText> Text = decodeText((*Buffer)->getBuffer());
  if (!Text)
    return unreadable(Path, toString(Text.takeError()));
  return Text;
}

bool isWordCharacter(char C) { return isAlnum(C) || C == '_'; }

bool anyWord(StringRef Text, function_ref<bool(StringRef)> Test) {
  while (!(Text = Text.drop_until(isWordCharacter)).empty()) {
    const StringRef Word = Text.take_while(isWordCharacter);
    if (Test(Word))
      return true;
    Text = Text.drop_front(Word.size());
  }
  return false;
}

} // namespace umguard
