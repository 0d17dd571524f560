// This process's place in a parallel job, as `mpirun` and `srun` tell it.

#ifndef UMGUARD_RUNTIME_SUPPORT_RANK_H
#define UMGUARD_RUNTIME_SUPPORT_RANK_H

#include <optional>
#include <string>

namespace umguard {

/// Nothing unless the job has several processes.
std::optional<unsigned> mpiRank();

/// "out/report.rank3.json" for "out/report.json", so that the ranks do not
/// overwrite each other's file. A device, such as /dev/stdout, keeps its name.
std::string withRank(const std::string &Path);

} // namespace umguard

#endif
