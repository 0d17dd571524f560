// Messages on standard error, and the use of colour.

#ifndef UMGUARD_TOOL_OUTPUT_CONSOLE_H
#define UMGUARD_TOOL_OUTPUT_CONSOLE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"

#include <cstddef>
#include <cstdint>
#include <string>

namespace umguard::tool {

enum class ColorMode : std::uint8_t { Auto, Always, Never };

/// Sets `colors_enabled()` of `outs()` and `errs()`. `Auto` colours a terminal,
/// unless `NO_COLOR` is set.
void setColorMode(ColorMode Mode);

/// "umguard: error: ...", and likewise for the others.
void printError(const llvm::Twine &Message);
void printWarning(const llvm::Twine &Message);
void printNote(const llvm::Twine &Message);

/// `Text` with control characters and invalid bytes spelt out, so that it stays
/// on one line and cannot drive a terminal. So is the `#` of a `##[`, which
/// starts a command to GitHub's runner anywhere in a line.
std::string printable(llvm::StringRef Text);

/// Likewise for the text, usually a path, that starts a line. It gets a `./` if
/// the line could otherwise start with `::`, which is a command too.
std::string printableAtStart(llvm::StringRef Text);

/// "1 file", "2 files".
std::string counted(std::size_t Count, llvm::StringRef One,
                    llvm::StringRef Many = "");

} // namespace umguard::tool

#endif
