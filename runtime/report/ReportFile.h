// The file that `--report` writes.

#ifndef UMGUARD_RUNTIME_REPORT_REPORTFILE_H
#define UMGUARD_RUNTIME_REPORT_REPORTFILE_H

#include "runtime/report/Journal.h"

namespace umguard {

/// In the format that `Opts` give, or else that the file's name suggests.
std::string formatReport(const Outcome &Result, const Options &Opts,
                         const std::string &Program);

} // namespace umguard

#endif
