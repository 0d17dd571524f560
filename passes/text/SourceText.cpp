#include "passes/text/SourceText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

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

Error unreadable(StringRef Path, const Twine &Cause) {
  return createStringError("cannot read '" + Path + "': " + Cause);
}

} // namespace

Expected<std::string> SourceText::encode(StringRef NewText) const {
  std::string Bytes = HasBom ? bomOf(Saved).str() : "";
  if (Saved == Encoding::Bytes)
    return Bytes + NewText.str();
  SmallVector<UTF16, 0> Units;
  if (!convertUTF8ToUTF16String(NewText, Units))
    return createStringError("the new text is not UTF-8");
  raw_string_ostream Out(Bytes);
  for (const UTF16 Unit : Units)
    support::endian::write(Out, Unit,
                           Saved == Encoding::Utf16LE ? endianness::little
                                                      : endianness::big);
  return Bytes;
}

Expected<SourceText> decodeText(StringRef Bytes) {
  SourceText Result;
  if (Bytes.starts_with(Utf16LEBom) || Bytes.starts_with(Utf16BEBom)) {
    Result.Saved =
        Bytes.starts_with(Utf16LEBom) ? Encoding::Utf16LE : Encoding::Utf16BE;
    Result.HasBom = true;
    const std::vector<char> Aligned(Bytes.begin(), Bytes.end());
    if (!convertUTF16ToUTF8String(Aligned, Result.Text))
      return createStringError("it is binary data or damaged UTF-16");
  } else {
    Result.HasBom = Bytes.consume_front(Utf8Bom);
    Result.Text = Bytes.str();
  }
  if (StringRef(Result.Text).contains('\0'))
    return createStringError("it is binary data, not text, or else UTF-16 "
                             "without a byte order mark");
  return Result;
}

std::string utf8OrLatin1(StringRef Text) {
  if (json::isUTF8(Text))
    return Text.str();
  // Latin-1 is the first 256 code points.
  const std::vector<UTF32> CodePoints(Text.bytes_begin(), Text.bytes_end());
  std::string Converted;
  convertUTF32ToUTF8String(CodePoints, Converted);
  return Converted;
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

} // namespace umguard
