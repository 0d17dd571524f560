// How rules and recorders follow the interpreter, which knows none of them.

#ifndef UMGUARD_PASSES_ANALYSIS_EVENTS_OBSERVER_H
#define UMGUARD_PASSES_ANALYSIS_EVENTS_OBSERVER_H

#include "passes/analysis/events/Events.h"

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
} // namespace llvm

namespace umguard {

/// The path on which an event happens. An observer can read all of its state,
/// and change only its own facts.
class ObservedPath {
public:
  explicit ObservedPath(State &S) : S(S) {}

  const State &operator*() const { return S; }
  const State *operator->() const { return &S; }
  template <typename Fact> const Fact &get() const {
    return S.Facts.get<Fact>();
  }
  template <typename Fact> void set(Fact New) { S.Facts.set(std::move(New)); }

private:
  State &S;
};

/// Override the events that matter. Each is announced at the instruction that
/// causes it and, unless it says otherwise, before it takes effect.
class Observer {
public:
  virtual ~Observer() = default;

  /// Otherwise a costly call may be passed over while the GPU is idle.
  virtual bool needsEveryAccess() const { return false; }
  /// `All` are the targets of the pointer, of which the access is to one.
  virtual void onHostAccess(ObservedPath, const ObjectAccess &,
                            const Targets & /*All*/) {}
  /// If it is certain, the program crashes here, and no `onHostAccess` follows.
  virtual void onFreedAccess(ObservedPath, const ObjectAccess &, FreedObject) {}
  /// Announced when the later of the two is met, which may be the work.
  virtual void onConcurrentAccess(const ConcurrentAccess &) {}
  virtual void onTableLookup(ObservedPath, const TableLookup &) {}

  virtual void onSubmission(ObservedPath, const Submission &) {}
  /// A kernel's device code is compiled and analysed only if some observer
  /// needs every footprint, or needs to know what the kernel does with one of
  /// the objects that it can reach.
  virtual bool needsAllFootprints() const { return false; }
  virtual bool needsFootprint(const State &, const DeviceUse &,
                              const StreamSet &) const {
    return false;
  }
  /// After the wait.
  virtual void onWait(ObservedPath, const Wait &) {}
  /// A call that one might take for a wait is none, for the given reason.
  virtual void onNoWait(ObservedPath, const std::string & /*Reason*/) {}

  /// After managed memory is allocated.
  virtual void onAllocation(ObservedPath, const std::string & /*Call*/,
                            ObjectId) {}
  virtual void onRelease(ObservedPath, const Release &) {}
  virtual void onAttach(ObservedPath, const AttachCall &) {}
  virtual void onHint(ObservedPath, const HintCall &) {}
  /// A handle for another process is requested.
  virtual void onExport(ObservedPath, const std::string & /*Call*/,
                        const Value & /*Pointer*/) {}
  /// After the path's `OpenCaptures` have gained one.
  virtual void onCaptureBegin(ObservedPath) {}
  virtual void onStreamDestruction(ObservedPath, const std::string & /*Call*/,
                                   const StreamSet &) {}

  virtual void onFailure(ObservedPath, const Failure &) {}
  /// The program looks at the thread's last error, and there is one.
  virtual void onErrorRead(ObservedPath) {}
  /// The program asks for the text of an error, as it does to complain.
  virtual void onErrorText(ObservedPath) {}
  /// `Setting` is the name of a variable, or begins with it.
  virtual void onEnvironmentChange(llvm::StringRef /*Setting*/) {}

  /// A library without a description is called, and nothing ties it to the GPU.
  virtual void onUnknownLibrary(ObservedPath, const llvm::Function &) {}

  virtual void onEntry(ObservedPath, EntryKind) {}
  virtual void onExit(ObservedPath, ExitKind) {}
  /// Some or all of `F` is not run here. With `Busy`, work may be pending.
  virtual void onSkippedCode(ObservedPath, const llvm::Function & /*F*/,
                             bool /*Busy*/) {}
  /// Later iterations of a loop will come back to this point.
  virtual void onLoopSummary(ObservedPath) {}
  /// `Other` is about to be joined into the path.
  virtual void onJoin(ObservedPath, const State & /*Other*/,
                      bool /*ClosesLoop*/) {}
  /// After the last entry point.
  virtual void onEnd() {}
};

/// Tells each observer of an event, in the order in which they were added.
class Observers {
public:
  void add(Observer &New) { All.push_back(&New); }

  /// For its lifetime, events happen only on a path, or only if a constraint
  /// holds, such as that a pointer has one of its targets.
  class Assuming {
  public:
    Assuming(const Observers &Audience, const PathCondition *Path,
             const Constraint &Also = {})
        : Audience(Audience), Outer(std::exchange(Audience.Innermost, this)),
          Path(Path), Also(Also) {}
    Assuming(const Assuming &) = delete;
    Assuming &operator=(const Assuming &) = delete;
    ~Assuming() { Audience.Innermost = Outer; }

  private:
    friend Observers;
    const Observers &Audience;
    const Assuming *const Outer;
    const PathCondition *const Path;
    const Constraint Also;
  };
  /// All that must hold for the current event to happen.
  void addConditions(llvm::SmallVectorImpl<const PathCondition *> &Paths,
                     Guard &Also) const {
    for (const Assuming *One = Innermost; One; One = One->Outer) {
      if (One->Path)
        Paths.push_back(One->Path);
      if (One->Also.Symbol)
        Also.push_back(One->Also);
    }
  }

  /// As in `announce(&Observer::onExit, S, ExitKind::Failure)`.
  template <typename... Parameters, typename... Arguments>
  void announce(void (Observer::*Event)(ObservedPath, Parameters...), State &S,
                const Arguments &...Details) const {
    const Assuming Taken(*this, &S.Path);
    for (Observer *One : All)
      (One->*Event)(ObservedPath(S), Details...);
  }
  /// For an event that belongs to no one path.
  template <typename... Parameters, typename... Arguments>
  void announceGlobally(void (Observer::*Event)(Parameters...),
                        const Arguments &...Details) const {
    for (Observer *One : All)
      (One->*Event)(Details...);
  }
  bool needEveryAccess() const {
    return llvm::any_of(All, std::mem_fn(&Observer::needsEveryAccess));
  }
  bool needAllFootprints() const {
    return llvm::any_of(All, std::mem_fn(&Observer::needsAllFootprints));
  }
  bool needFootprint(const State &S, const DeviceUse &Use,
                     const StreamSet &On) const {
    return llvm::any_of(All, [&](const Observer *One) {
      return One->needsFootprint(S, Use, On);
    });
  }

private:
  std::vector<Observer *> All;
  mutable const Assuming *Innermost = nullptr;
};

} // namespace umguard

#endif
