#include "passes/rewrite/safety/PointerSearch.h"

namespace umguard::rewrite {

bool PointerSearch::isNew(const Function *In, const FlowNode &Node, bool Held) {
  return Visited
      .emplace(In, Node.Is, Node.Name, Node.Parameter.value_or(Node.At.Offset),
               Held)
      .second;
}

/// Follows what the call in the first frame yields.
void PointerSearch::followCall(llvm::ArrayRef<Position> Frames,
                               FlowNode::Kind Is, llvm::StringRef Callee,
                               bool Held) {
  const Function *In = Now.functionAt(Frames.front());
  bool Found = false;
  for (const PointerFlow &Edge :
       In ? llvm::ArrayRef(In->PointerFlows) : llvm::ArrayRef<PointerFlow>())
    if (Edge.From.Is == Is && Edge.From.At.isAt(Frames.front().Offset) &&
        (Callee.empty() || Edge.From.Name == Callee)) {
      Found = true;
      if (Held || !Edge.Loads)
        receive({Frames.front().File, In}, Edge.To, Held, Frames.drop_front());
    }
  Escapes |= !Found;
}

void PointerSearch::followEdges(Definition Here, const FlowNode &From,
                                bool Held, llvm::ArrayRef<Position> Callers) {
  auto IsSameNode = [&](const FlowNode &Other) {
    if (Other.Is != From.Is || Other.Parameter != From.Parameter)
      return false;
    return From.Parameter ||
           (Other.Name == From.Name &&
            (From.Is != FlowNode::Local || Other.At.Offset == From.At.Offset));
  };
  for (const PointerFlow &Edge : Here.In->PointerFlows)
    if (IsSameNode(Edge.From) && (Held || !Edge.Loads))
      receive(Here, Edge.To, Held, Callers);
}

void PointerSearch::receive(Definition Here, const FlowNode &To, bool Held,
                            llvm::ArrayRef<Position> Callers) {
  Escapes |= To.Escapes;
  const bool IsOutput =
      To.Is == FlowNode::Returned ||
      (To.Is == FlowNode::Local && To.Parameter && To.Escapes);
  if (IsOutput && !Callers.empty()) {
    followCall(Callers, FlowNode::Result, Here.In->Name, Held);
  } else if (IsOutput) {
    receive(Here,
            {.Is = FlowNode::Result,
             .Name = Here.In->Name,
             .Escapes = true,
             .IsExported = Here.In->IsExported},
            Held, {});
  }
  Held |= To.IsElement;
  const bool IsGlobal = To.Is == FlowNode::Named || To.Is == FlowNode::Result;
  if (To.Is == FlowNode::Argument) {
    Reached.push_back({Here, To});
    bool IsDefined = false;
    for (const Definition &Callee : Code.named(To.Name))
      if (*To.Parameter < Callee.In->Locals.size()) {
        IsDefined = true;
        const std::string &Name = Callee.In->Locals[*To.Parameter]->Name;
        receive(Callee, {FlowNode::Local, Name, {}, To.Parameter}, Held, {});
      }
    Escapes |= !IsDefined;
  } else if (isNew(IsGlobal ? nullptr : Here.In, To, Held)) {
    Reached.push_back({Here, To});
    if (To.Is == FlowNode::Local)
      followEdges(Here, To, Held, Callers);
    else if (IsGlobal)
      for (const Definition &Anywhere : Code.all())
        followEdges(Anywhere, To, Held, {});
  }
}

} // namespace umguard::rewrite
