#include "passes/analysis/domain/State.h"

namespace umguard {

bool mayMerge(const State &A, const State &B, bool CompareKernels) {
  if (!A.Facts.mayMergeWith(B.Facts))
    return false;
  if (A.Now == B.Now)
    return true;
  const Activity &X = *A.Now;
  const Activity &Y = *B.Now;
  return X.Running == Y.Running && X.MayBeJoined == Y.MayBeJoined &&
         X.Locks == Y.Locks && X.LastError == Y.LastError &&
         (CompareKernels ? X.Gpu == Y.Gpu : X.Gpu.behavesLike(Y.Gpu));
}

} // namespace umguard
