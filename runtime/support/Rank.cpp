#include "runtime/support/Rank.h"

#include "common/support/Outputs.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <filesystem>
#include <utility>

namespace umguard {

std::optional<unsigned> mpiRank() {
  for (const auto &[Rank, Size] :
       {std::pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        std::pair("PMI_RANK", "PMI_SIZE"),
        std::pair("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")})
    if (parseNumber(environment(Size)) > 1U)
      return parseNumber(environment(Rank));
  return std::nullopt;
}

std::string withRank(const std::string &Path) {
  const std::optional<unsigned> Rank = mpiRank();
  std::error_code Ignored;
  if (!Rank || Path.empty() || std::filesystem::is_other(Path, Ignored) ||
      standardStreamAt(Path))
    return Path;
  std::filesystem::path Own = Path;
  return Own.replace_extension("rank" + std::to_string(*Rank) +
                               Own.extension().native());
}

} // namespace umguard
