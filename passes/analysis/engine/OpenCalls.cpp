#include "passes/analysis/engine/OpenCalls.h"

#include "passes/analysis/engine/EntryRunner.h"
#include "passes/ir/CxxAbi.h"
#include "passes/ir/Locations.h"
#include "passes/ir/TypeInfo.h"
#include "passes/libraries/Signature.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace umguard {

namespace {

/// Its members are unknown. Its virtual functions are the class's own, unless
/// it may be a part of some other class.
ObjectId objectOfClass(Engine &E, const std::string &Class) {
  Memory &Mem = E.memory();
  const ObjectId Id = Mem.name(Digest(std::hash<std::string>()(Class)), {});
  if (Mem.info(Id).Initial)
    return Id;
  ObjectState Object;
  Object.Bytes.Fill = unknownBytes(E.values());
  if (const auto *Table = findLeafTable(E.program().Code, Class))
    Object.Bytes.write(
        E.values(), 0, PointerSize,
        Value::address(EntryRunner(E).addressOf(*Table).Base, 2 * PointerSize));
  Mem.info(Id).Initial = Shared<ObjectState>(std::move(Object));
  return Id;
}

/// Brings back what the context led to when it was registered, and what has
/// since been destroyed: the library holds a copy or a reference. Returns the
/// context as the library has it.
Value keepAlive(Engine &E, State &S, const State &Then, const Closure &Handed) {
  Memory &Mem = E.memory();
  for (const Value &Address : Mem.reachable(Then, Handed.Context))
    if (const auto &Now = S.Heap.get(Address.Base);
        !Now || !Now->Freed.isNull())
      S.Heap.edit(Address.Base) = Then.Heap.get(Address.Base);
  if (!isFunctionInvoker(*Handed.Function))
    return Handed.Context;
  // The variable that held it may have been given another target.
  const ObjectId Copy = Mem.name(Digest(Handed.Function, Handed.Context),
                                 {.Kind = ObjectKind::Heap});
  S.Heap.edit(Copy) =
      Shared<ObjectState>(Mem.object(Then, Handed.Context.Base));
  return Value::address(Copy, Handed.Context.Offset);
}

/// `F` if it is the user's, or else the nearest such function that it calls.
const llvm::Function *findOwnCallee(Engine &E, const llvm::Function &F) {
  llvm::SetVector<const llvm::Function *> Seen;
  Seen.insert(&F);
  const llvm::Function *Own = nullptr;
  for (std::size_t Next = 0; Next < Seen.size(); ++Next) {
    if (!isOwn(E.functions(), *Seen[Next]))
      Seen.insert(E.functions()[*Seen[Next]].Callees.begin(),
                  E.functions()[*Seen[Next]].Callees.end());
    // A call through a pointer has many possible targets.
    else if (!Own || E.calls().reached(*Own))
      Own = Seen[Next];
  }
  return Own;
}

} // namespace

bool isOwn(const Functions &Summaries, const llvm::Function &F) {
  return !F.isDeclaration() && isUserCode(F) && !Summaries[F].Model;
}

bool setsUp(const FunctionInfo &Info) {
  return isConstructor(Info.Name) ||
         (has(Info.All, Traits::Allocates) && !has(Info.All, Traits::Launches));
}

bool canKeepState(const Functions &Summaries, const llvm::Function &F) {
  const libraries::Signature Source(F);
  // Text, such as a name or a command line, is no handle.
  auto MayBeHandle = [&](const libraries::Signature::Parameter &One) {
    return One.Index && F.getArg(*One.Index)->getType()->isPointerTy() &&
           One.Type != "char**" && (One.Type != "char*" || !One.PointsToConst);
  };
  return !Summaries.variables().namedBy(F).empty() ||
         F.getReturnType()->isPointerTy() || F.hasStructRetAttr() ||
         llvm::any_of(Source.parameters(), MayBeHandle);
}

bool tearsDown(const FunctionInfo &Info) {
  return Info.Name.Base.starts_with('~') ||
         (has(Info.All, Traits::Frees) &&
          !has(Info.All, Traits::Allocates | Traits::Launches));
}

void addNamedBy(const llvm::Value &Holder,
                llvm::SetVector<const llvm::Value *> &Found) {
  auto AddOperands = [&](const llvm::User &One) {
    for (const llvm::Value *Operand : One.operands())
      if (llvm::isa<llvm::Constant>(Operand) &&
          !llvm::isa<llvm::ConstantData>(Operand))
        Found.insert(Operand);
  };
  if (const auto *F = llvm::dyn_cast<llvm::Function>(&Holder))
    llvm::for_each(llvm::instructions(*F), AddOperands);
  else
    AddOperands(llvm::cast<llvm::User>(Holder));
}

OpenCall openCallOf(Engine &E, const llvm::Function &F, EntryKind Kind) {
  const FunctionName &Name = E.functions()[F].Name;
  OpenCall Call{&F,
                {},
                Kind,
                Name.Base == "operator()" ? "this callback"
                                          : quoted(Name.Qualified),
                locationOf(F)};
  for (const llvm::Argument &Parameter : F.args())
    Call.Arguments.push_back(
        Parameter.getName() == "this"
            ? Value::address(objectOfClass(E, exactScopeOf(F)))
            : Value());
  return Call;
}

std::vector<OpenCall> bindCallbacks(Engine &E, State &S,
                                    llvm::ArrayRef<Registration> Registered) {
  // A library's table is as good as its exported functions.
  const EntryKind Kind = E.program().Code.getFunction("main")
                             ? EntryKind::Callback
                             : EntryKind::Direct;
  std::vector<OpenCall> Calls;
  for (const Registration &One : Registered) {
    const Closure &Handed = One.Handed;
    const llvm::Function &F = *Handed.Function;
    const llvm::Function *Own = findOwnCallee(E, F);
    if (!Own || (!Handed.IsMeant && E.calls().reached(*Own)) ||
        E.functions()[F].Name.Base.starts_with('~'))
      continue;
    OpenCall &Call = Calls.emplace_back(openCallOf(E, F, Kind));
    if (isFunctionInvoker(F)) {
      Call.Name = "this callback";
      Call.Loc = One.Loc.File.empty() ? locationOf(*Own) : One.Loc;
    }
    if (Handed.Context.defined())
      Call.Arguments[Handed.Parameter] = keepAlive(E, S, One.Then, Handed);
  }
  return Calls;
}

Outcomes runOpenCall(Engine &E, State S, const OpenCall &Call) {
  const EntryRunner Runner(E);
  const HandedObjects::OpenScope Open(E.handed(), S);
  Outcomes Ends = Runner.enter(std::move(S), Runner.addressOf(*Call.Function),
                               Call.Arguments);
  for (const Outcome &End : Ends)
    E.handed().giveResults(End);
  return Ends;
}

State whenIdle(State S, const State &Initial) {
  Ownership Gpu = S.gpu();
  Gpu.assumeComplete([](const Work &) { return true; });
  S.Now = Initial.Now;
  S.editGpu() = std::move(Gpu);
  S.Facts.takeThreadFacts(Initial.Facts);
  return S;
}

} // namespace umguard
