#include "passes/analysis/gpu/Graph.h"

#include "llvm/ADT/BitVector.h"

namespace umguard {

std::optional<unsigned> Graph::find(ObjectId Handle) const {
  const auto Found = std::ranges::find(Nodes, Handle, &Node::Handle);
  if (!Handle || Found == Nodes.end())
    return std::nullopt;
  return Found - Nodes.begin();
}

unsigned Graph::add(Node New) {
  const unsigned Index = find(New.Handle).value_or(Nodes.size());
  Nodes.resize(std::max<std::size_t>(Nodes.size(), Index + 1));
  Nodes[Index] = std::move(New);
  return Index;
}

void Graph::connect(const Edge &New) {
  if (!llvm::is_contained(Edges, New))
    Edges.push_back(New);
}

void Graph::capture(Node New, llvm::ArrayRef<Stream> Streams) {
  const unsigned Index = add(std::move(New));
  for (const Stream &One : Streams)
    for (unsigned Before : std::exchange(Latest[One.Id], {Index}))
      Edges.push_back({Before, Index});
}

void Graph::orderBehind(HandleId To, HandleId From) {
  for (unsigned Before : llvm::to_vector(Latest[From]))
    if (!llvm::is_contained(Latest[To], Before))
      Latest[To].push_back(Before);
}

namespace {

/// The nodes and edges that one path has, with child graphs expanded.
class FlatGraph {
public:
  FlatGraph(const Graph &Whole, llvm::function_ref<bool(const Value &)> IsOn)
      : IsOn(IsOn) {
    expand(Whole);
  }

  std::vector<ScheduledNode> schedule() const {
    const std::vector<unsigned> Order = sorted();
    std::vector<ScheduledNode> Result;
    for (unsigned Index : Order) {
      Result.push_back({*Vertices[Index].Does});
      if (!is(Index, GpuWork::HostFunction))
        continue;
      const llvm::BitVector Surely = orderedWith(Index, /*Guesses=*/false);
      const llvm::BitVector Perhaps = orderedWith(Index, /*Guesses=*/true);
      for (auto [Position, Other] : llvm::enumerate(Order))
        if (!Surely[Other])
          Result.back().Beside.emplace_back(
              Position, Confidence::mustIf(!Perhaps[Other]));
    }
    return Result;
  }

private:
  /// Each with whether the edge to it is guessed.
  using Neighbours = llvm::SmallVector<std::pair<unsigned, bool>, 2>;
  struct Vertex {
    /// Null if it does no work.
    const Graph::Node *Does = nullptr;
    Neighbours Ahead = {}, Behind = {};
  };

  bool is(unsigned Index, GpuWork::Kind Kind) const {
    return Vertices[Index].Does && Vertices[Index].Does->Work->Is == Kind;
  }

  void link(unsigned From, unsigned To, bool Guessed = false) {
    Vertices[From].Behind.emplace_back(To, Guessed);
    Vertices[To].Ahead.emplace_back(From, Guessed);
  }

  /// A node becomes a run of vertices. A child's lie between two empty ones.
  void expand(const Graph &Part) {
    std::vector<std::pair<unsigned, unsigned>> Runs;
    for (const Graph::Node &Node : Part.Nodes) {
      const unsigned First = Vertices.size();
      const bool Present = IsOn(Node.Switch);
      Vertices.push_back({Present && Node.Work ? &Node : nullptr});
      if (Present && Node.Child) {
        expand(*Node.Child);
        const unsigned Last = Vertices.size();
        Vertices.emplace_back();
        link(First, Last);
        for (unsigned Inner = First + 1; Inner < Last; ++Inner) {
          link(First, Inner);
          link(Inner, Last);
        }
      }
      Runs.emplace_back(First, Vertices.size() - 1);
    }
    for (const Graph::Edge &Edge : Part.Edges)
      if (IsOn(Edge.Switch))
        link(Runs[Edge.From].second, Runs[Edge.To].first, Edge.Guessed);
  }

  /// Those that do work. An event is recorded as early as its edges allow, so
  /// that it stands for no more than it must. The nodes that a loop adds may
  /// form a cycle, which is cut where the search meets it.
  std::vector<unsigned> sorted() const {
    std::vector<unsigned> Order;
    llvm::BitVector Seen(Vertices.size());
    std::vector<std::pair<unsigned, unsigned>> Stack;
    auto Visit = [&](unsigned Index) {
      if (!Seen[Index])
        Stack.emplace_back(Index, 0);
      Seen.set(Index);
    };
    for (const bool OnlyRecords : {true, false})
      for (unsigned Root = 0; Root < Vertices.size(); ++Root) {
        if (!OnlyRecords || is(Root, GpuWork::EventRecord))
          Visit(Root);
        while (!Stack.empty()) {
          const Vertex &Top = Vertices[Stack.back().first];
          if (const unsigned Next = Stack.back().second++;
              Next < Top.Ahead.size()) {
            Visit(Top.Ahead[Next].first);
            continue;
          }
          if (Top.Does)
            Order.push_back(Stack.back().first);
          Stack.pop_back();
        }
      }
    return Order;
  }

  /// `Start`, with all that is ahead of it or behind it.
  llvm::BitVector orderedWith(unsigned Start, bool Guesses) const {
    llvm::BitVector Ordered(Vertices.size());
    for (const auto Direction : {&Vertex::Ahead, &Vertex::Behind}) {
      llvm::BitVector Seen(Vertices.size());
      for (std::vector<unsigned> Work{Start}; !Work.empty();) {
        const unsigned Index = Work.back();
        Work.pop_back();
        if (Seen[Index])
          continue;
        Seen.set(Index);
        for (const auto &[Next, Guessed] : Vertices[Index].*Direction)
          if (Guesses || !Guessed)
            Work.push_back(Next);
      }
      Ordered |= Seen;
    }
    return Ordered;
  }

  llvm::function_ref<bool(const Value &)> IsOn;
  std::vector<Vertex> Vertices;
};

} // namespace

std::vector<ScheduledNode>
schedule(const Graph &Whole, llvm::function_ref<bool(const Value &)> IsOn) {
  return FlatGraph(Whole, IsOn).schedule();
}

} // namespace umguard
