// Finds where an allocation's pointer may go, on any branch of any function.

#ifndef UMGUARD_PASSES_REWRITE_SAFETY_POINTERSEARCH_H
#define UMGUARD_PASSES_REWRITE_SAFETY_POINTERSEARCH_H

#include "passes/rewrite/safety/Definitions.h"

#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace umguard::rewrite {

/// A place in the text that an allocation's pointer may reach.
struct ReachedNode {
  Definition Here;
  FlowNode Node;
};

/// Follows one allocation's pointer through the value-flow graph.
class PointerSearch {
public:
  PointerSearch(const Snapshot &Now, const Definitions &Code,
                const Stack &Allocation)
      : Now(Now), Code(Code) {
    followCall(Allocation, FlowNode::Allocation, "", /*Held=*/false);
  }

  /// The variables, parameters, members and GPU operands that it may reach.
  std::vector<ReachedNode> Reached;
  /// It may get to code along no edge of the graph.
  bool Escapes = false;

private:
  // `Held` says that the node may hold the pointer in one of its elements, so
  // that a load from the node yields it. `Callers` is the call stack under
  // which the function allocated the memory, or empty if the pointer came
  // otherwise.
  void receive(Definition Here, const FlowNode &To, bool Held,
               llvm::ArrayRef<Position> Callers);
  void followEdges(Definition Here, const FlowNode &From, bool Held,
                   llvm::ArrayRef<Position> Callers);
  void followCall(llvm::ArrayRef<Position> Frames, FlowNode::Kind Is,
                  llvm::StringRef Callee, bool Held);
  bool isNew(const Function *In, const FlowNode &Node, bool Held);

  const Snapshot &Now;
  const Definitions &Code;
  std::set<
      std::tuple<const Function *, FlowNode::Kind, std::string, unsigned, bool>>
      Visited;
};

} // namespace umguard::rewrite

#endif
