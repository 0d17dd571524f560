// The pages of docs/rules, built into the program.

#ifndef UMGUARD_TOOL_OUTPUT_RULEPAGES_H
#define UMGUARD_TOOL_OUTPUT_RULEPAGES_H

#include "common/report/Rules.h"

#include <string_view>

namespace umguard::tool {

/// The rule's page in Markdown.
std::string_view rulePage(Rule Id);

} // namespace umguard::tool

#endif
