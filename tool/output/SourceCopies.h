// What `-o DIR` writes: the user's files, edited or not, ready to compile.

#ifndef UMGUARD_TOOL_OUTPUT_SOURCECOPIES_H
#define UMGUARD_TOOL_OUTPUT_SOURCECOPIES_H

#include "passes/frontend/Frontend.h"
#include "tool/output/OutputFiles.h"

namespace umguard::tool {

/// The sources keep their layout below the deepest directory that holds them
/// and the `Edited` headers, and their encoding. `Header` is one that we ship,
/// such as "umguard/hints.h". Fails rather than overwrite a source, or any
/// file that an earlier run did not leave as it is.
llvm::Expected<std::vector<OutputFile>> copySources(const Build &Compiled,
                                                    const Overlay &Edited,
                                                    llvm::StringRef Header,
                                                    llvm::StringRef Directory);

} // namespace umguard::tool

#endif
