// Executable graphs. One runs as a single piece of work, described by what its
// nodes were when it was instantiated.

#ifndef UMGUARD_RUNTIME_CORE_GRAPHS_H
#define UMGUARD_RUNTIME_CORE_GRAPHS_H

#include "runtime/core/Operations.h"

namespace umguard {

/// A host node that tells the runtime when it runs. It lives for ever, since
/// graphs are cloned and updated out of sight.
cu::HostNode wrapHostNode(Runtime &R, cu::HostNode Own);
/// The program's own node again. Any other is returned as it is.
cu::HostNode unwrapHostNode(cu::HostNode Wrapped);

/// After `Exec` was made or updated from `Source`.
void describeGraph(Runtime &R, cu::GraphExec Exec, cu::Graph Source);
/// After a node of `Exec` was changed, so that its arguments are out of date.
void forgetGraphArguments(Runtime &R, cu::GraphExec Exec);
void forgetGraph(Runtime &R, cu::GraphExec Exec);

cu::Result launchGraph(Runtime &R, cu::GraphExec Exec, StreamArgument On,
                       Forward Launch);

} // namespace umguard

#endif
