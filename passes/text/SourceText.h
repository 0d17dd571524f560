// Text files as people save them, and the way back to their bytes.

#ifndef UMGUARD_PASSES_FRONTEND_SOURCETEXT_H
#define UMGUARD_PASSES_FRONTEND_SOURCETEXT_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>

namespace umguard {

enum class Encoding : std::uint8_t {
  Utf8,
  /// Stands for every encoding of bytes that is not UTF-8.
  Latin1,
  Utf16LE,
  Utf16BE,
};

/// Every line, column and offset that the frontend gives refers to `Text`.
struct SourceText {
  /// Valid UTF-8 without a byte order mark. Line ends are as they were saved.
  std::string Text;
  Encoding Saved = Encoding::Utf8;
  bool HasBom = false;

  /// `NewText` as this file would save it, so `encode(Text)` is the original.
  /// Fails on a character that the encoding lacks.
  llvm::Expected<std::string> encode(llvm::StringRef NewText) const;
};

/// Fails on binary data. The message does not name a file.
llvm::Expected<SourceText> decodeText(llvm::StringRef Bytes);

inline constexpr std::uint64_t MaxSourceBytes = std::uint64_t{64} << 20;

/// Fails, naming `Path` and the cause, unless it is a readable regular file of
/// text within `MaxBytes`. An empty file is text.
llvm::Expected<SourceText> readText(llvm::StringRef Path,
                                    std::uint64_t MaxBytes = MaxSourceBytes);

/// Whether `C` may be part of an identifier or a number.
bool isWordCharacter(char C);
/// Offers `Test` each run of those in `Text`, in order, until it accepts one.
bool anyWord(llvm::StringRef Text,
             llvm::function_ref<bool(llvm::StringRef)> Test);

} // namespace umguard

#endif
