#include "passes/analysis/domain/DiscardedBytes.h"

#include "passes/limits/Limits.h"

#include <utility>

namespace umguard {

void DiscardedBytes::add(const Range &Bytes, Confidence Trust) {
  remove(Bytes);
  if (!Bytes.empty())
    Pieces.push_back({Bytes, Trust});
}

void DiscardedBytes::remove(const Range &Bytes) {
  if (Bytes.empty())
    return;
  for (const auto &[Old, Trust] : std::exchange(Pieces, {})) {
    if (Old.low() < Bytes.low())
      Pieces.push_back({Old.intersect({Range::Min, Bytes.low() - 1}), Trust});
    if (Old.high() > Bytes.high())
      Pieces.push_back({Old.intersect({Bytes.high() + 1, Range::Max}), Trust});
  }
  if (Pieces.size() <= most(Limit::DiscardedPieces))
    return;
  Range Hull = Range::none();
  for (const Piece &Each : Pieces)
    Hull = Hull.unite(Each.Bytes);
  Pieces = {{{Hull.low(), Hull.high()}, Confidence::may()}};
}

void DiscardedBytes::doubt(const Range &Bytes) {
  for (const Piece &Old : std::vector(Pieces))
    add(Old.Bytes.intersect(Bytes), Confidence::may());
}

void DiscardedBytes::intersect(const DiscardedBytes &Other) {
  for (const Piece &Mine : std::exchange(Pieces, {}))
    for (const Piece &Theirs : Other.Pieces)
      if (const Range Both = Mine.Bytes.intersect(Theirs.Bytes); !Both.empty())
        Pieces.push_back({Both, Mine.Trust & Theirs.Trust});
}

} // namespace umguard
