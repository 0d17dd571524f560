// Extended attributes of files, among which are their access control lists.

#ifndef UMGUARD_TOOL_OUTPUT_FILEATTRIBUTES_H
#define UMGUARD_TOOL_OUTPUT_FILEATTRIBUTES_H

namespace umguard::tool {

/// Gives `To` exactly the attributes of `From`. Returns whether that worked.
bool copyAttributes(const char *From, const char *To);

} // namespace umguard::tool

#endif
