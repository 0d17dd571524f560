// Text files as people save them, and the way back to their bytes.

#ifndef UMGUARD_PASSES_TEXT_SOURCETEXT_H
#define UMGUARD_PASSES_TEXT_SOURCETEXT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>

namespace umguard {

enum class Encoding : std::uint8_t {
  /// UTF-8 or any other encoding that extends ASCII. As in Clang, the bytes
  /// pass through unchanged.
  Bytes,
  Utf16LE,
  Utf16BE,
};

/// Every line, column and offset that the frontend gives refers to `Text`.
struct SourceText {
  /// The file without its byte order mark, and converted to UTF-8 if it is
  /// UTF-16. Line ends are as they were saved. It need not be valid UTF-8.
  std::string Text;
  Encoding Saved = Encoding::Bytes;
  bool HasBom = false;

  /// `NewText` as this file would save it, so `encode(Text)` is the original.
  /// Fails if the file is UTF-16 and `NewText` is not UTF-8.
  llvm::Expected<std::string> encode(llvm::StringRef NewText) const;
};

/// Fails on binary data. The message does not name a file.
llvm::Expected<SourceText> decodeText(llvm::StringRef Bytes);

/// For the configuration and for the lines in a baseline, whose formats say
/// that text which is not UTF-8 is Latin-1.
std::string utf8OrLatin1(llvm::StringRef Text);

inline constexpr std::uint64_t MaxSourceBytes = std::uint64_t{64} << 20;

/// Fails, naming `Path` and the cause, unless it is a readable regular file of
/// text within `MaxBytes`. An empty file is text.
llvm::Expected<SourceText> readText(llvm::StringRef Path,
                                    std::uint64_t MaxBytes = MaxSourceBytes);

} // namespace umguard

#endif
