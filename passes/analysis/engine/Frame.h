// One call of a function, as the interpreter runs it.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_FRAME_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_FRAME_H

#include "passes/analysis/domain/Join.h"

#include <map>

namespace llvm {
class BasicBlock;
class BranchInst;
class CallBase;
class Function;
class GEPOperator;
class LandingPadInst;
class Loop;
class SwitchInst;
class Type;
} // namespace llvm

namespace umguard {

class Engine;
struct FunctionBody;

/// Runs the blocks in reverse post-order, so that all paths into a block are
/// merged before it runs. A loop runs as a unit: it is unrolled while that is
/// cheap and its trip count is known, and summarised from there on.
class Frame {
public:
  /// `Depth` counts the calls of `F` that are in progress, this one included.
  Frame(Engine &E, const llvm::Function &F, unsigned Depth);

  Outcomes run(State S, llvm::ArrayRef<Value> Arguments);

private:
  struct Path {
    State S;
    PersistentMap<Value> Registers;
  };
  using Paths = std::vector<Path>;
  /// The paths that wait for a block to run.
  struct Arrivals {
    const llvm::BasicBlock *Block = nullptr;
    Paths Waiting;
    /// `nextSelector` when the latest arrived.
    SymbolId Since = 0;
  };
  /// By the block's order.
  using Agenda = std::map<unsigned, Arrivals>;

  /// The function, or one iteration of a loop in it.
  struct Region {
    /// With `HeaderTest`, the paths that stay in the loop stop behind its
    /// header.
    enum Part : std::uint8_t {
      Whole,
      HeaderExits,
      AllButHeaderExits,
      HeaderTest
    };

    const llvm::Loop *Loop = nullptr;
    Part Runs = Whole;
    /// Every exit may be taken, because another thread decides.
    bool OpenExits = false;
    /// Paths that go on inside it, back to its loop's header, and out of it.
    Agenda Ahead;
    Paths Repeating;
    Agenda *Exits = nullptr;
    /// The conditions of the exits that could be neither ruled out nor proved.
    llvm::SmallVector<Value, 1> Undecided;
    /// The header's was a comparison of pointers, as at the end of a container.
    bool SeeksEnd = false;
    /// The first test was decided, though not by the distance of two numbers,
    /// as in `for (p = table; p->name; ++p)`.
    bool SeeksSentinel = false;
    /// For each exit that was not taken, how far apart its operands were.
    llvm::SmallDenseMap<const llvm::BranchInst *, std::uint64_t, 4> Distances;
  };
  class LoopRun;

  // Control flow.
  void runRegion(Region &R, const llvm::BasicBlock *Entry, Paths Entering);
  void runBlock(Region &R, const llvm::BasicBlock &Block, Paths Running);
  void runCall(Region &R, const llvm::CallBase &Call, Paths &Running);
  void runLoop(Region &Outer, const llvm::Loop &L, Paths Entering);
  void leave(Region &R, Path P, const llvm::Instruction &Terminator);
  bool assumeSmaller(Path &P, const llvm::Value &Condition, bool Truth);
  void branch(Region &R, Path P, const llvm::BranchInst &Branch);
  void dispatch(Region &R, Path P, const llvm::SwitchInst &Switch);
  void follow(Region &R, Path P, const llvm::BasicBlock *From,
              const llvm::BasicBlock *To);
  void route(Region &R, Path P, const llvm::BasicBlock *To);
  void finish(State S, const Value &Result, bool Threw);
  std::size_t partnerOf(const Paths &Kept, const Path &New) const;
  void add(Paths &Into, Path New, const llvm::BasicBlock *At,
           bool Inside = false);
  Join join(Path &Into, const Path &Other, const llvm::BasicBlock *At,
            bool Inside, Join::Mode How, LoopSummary Loop = {});

  // Tests whose outcome is a guess.
  bool isGuess(const Value &Condition) const;
  bool governsWait(const llvm::Instruction &Test) const;
  void branchOnForgotten(const Region &R, Path &P,
                         const llvm::Instruction &Terminator);
  Paths doubtLoose(const Region &R, Path P, const llvm::Instruction &Test,
                   const Value &Condition);

  // Instructions that do not change the flow.
  Value get(const Path &P, const llvm::Value *V);
  void set(Path &P, const llvm::Value *V, const Value &New);
  Value evaluate(Path &P, const llvm::Instruction &I);
  Value local(const llvm::Value &Variable);
  Value address(const Path &P, const llvm::GEPOperator &GEP);
  Value load(Path &P, const llvm::Instruction &I);
  void noteFlagTest(const Path &P, const llvm::Value &Operand,
                    unsigned Predicate, const Value &Bound);
  Value noteSource(const llvm::Instruction &I, const Value &Pointer,
                   const Value &Loaded);
  Value atomicUpdate(Path &P, const llvm::Instruction &I);
  bool mayOverflow(const Value &V) const;
  Value noteInteger(const Path &P, const llvm::Instruction &I,
                    const Value &Result);
  Value cast(const Path &P, const llvm::Instruction &I);
  Value compareCounter(const Path &P, const llvm::ICmpInst &Test, Value A,
                       Value B);
  Value compare(const Path &P, const llvm::Instruction &I);
  Value aggregate(const Path &P, const llvm::Instruction &I);
  Value land(const Path &P, const llvm::LandingPadInst &Pad);
  std::int64_t sizeOf(llvm::Type *Type) const;

  Engine &E;
  const llvm::Function &F;
  const FunctionBody &Body;
  const unsigned Depth;
  llvm::SmallVector<ObjectId, 8> Locals;
  /// The blocks that a test of a forgotten number has chosen between.
  struct DoubtfulBlock {
    const llvm::BasicBlock *Block;
    /// The work that was pending at the test.
    llvm::SmallVector<WorkTag, 2> Pending = {};
  };
  llvm::SmallVector<DoubtfulBlock, 0> Doubtful;
  Outcomes Results;
};

} // namespace umguard

#endif
