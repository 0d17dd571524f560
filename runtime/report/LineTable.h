// Makes up for a fault of GNU addr2line, seen in 2.40 and 2.42.
//
// A run of code in a DWARF 5 line table lies in file 1 until the table names
// another, and addr2line says file 0. That hits inline functions and templates,
// and with nvcc file 0 is a temporary file that is long gone.

#ifndef UMGUARD_RUNTIME_REPORT_LINETABLE_H
#define UMGUARD_RUNTIME_REPORT_LINETABLE_H

#include "runtime/support/Range.h"

#include <map>
#include <string>
#include <string_view>

namespace umguard {

struct LineSections {
  /// `.debug_line`, `.debug_line_str` and `.debug_str`.
  std::string_view Tables, LineStrings, Strings;
};

/// Sets the path for each of the addresses that lies in such a run. Damaged
/// tables, and those of other versions, are passed over.
void findImpliedFiles(const LineSections &Debug,
                      std::map<Address, std::string> &Files);

} // namespace umguard

#endif
