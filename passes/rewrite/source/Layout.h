// Turns changes into text that looks as if the file's author had written it.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_LAYOUT_H
#define UMGUARD_PASSES_REWRITE_SOURCE_LAYOUT_H

#include "passes/rewrite/source/Edits.h"

namespace umguard::rewrite {

/// The edits, in order, that make the changes in one file. They brace an
/// unbraced body, and include `HintsPath` if new code needs it.
std::vector<TextEdit> layOut(const FileDraft &File,
                             llvm::ArrayRef<EditGroup> Changes,
                             llvm::StringRef HintsPath);

} // namespace umguard::rewrite

#endif
