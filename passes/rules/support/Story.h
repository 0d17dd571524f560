// Reads from call stacks what the story of a finding needs: who did something,
// through which calls, and which line to blame.

#ifndef UMGUARD_PASSES_RULES_SUPPORT_STORY_H
#define UMGUARD_PASSES_RULES_SUPPORT_STORY_H

#include "passes/analysis/events/CallStack.h"

namespace umguard {

/// As `CallStack::frames`, but the call that starts a thread is one frame, and
/// not one for the start and one for the call of the thread's function.
llvm::SmallVector<UserFrame, 4> storyFrames(const CallStack &Stack,
                                            ContextId At);

/// As `storyFrames` gives them: the innermost first.
using UserFrames = llvm::ArrayRef<UserFrame>;

/// The qualified name of the function that holds the frame.
std::string functionOf(const UserFrame &Frame);

/// Appends a note for each call, from the inside out.
void addCallNotes(UserFrames Frames, std::vector<Note> &Notes);

/// As in "thread 'reader'" or "host function 'done'". Empty for the main
/// thread.
std::string describeThread(UserFrames Frames);
/// Where that thread or host function is started. Absent for the main thread.
std::optional<Note> threadStartNote(UserFrames Frames);
bool isInHostFunction(UserFrames Frames);

/// The index of the frame to blame for one side of a conflict. What happens in
/// a header is blamed on its caller, unless the header's function holds the
/// `Other` side too. In
///   fill(a);  a.at(0) = 1;
/// those two calls are to blame, wherever the launch and the store are.
std::size_t leadFrame(UserFrames Frames, UserFrames Other);

/// What the user calls the memory that the innermost frame reaches through
/// `Pointer`. That is its name in the lead frame or, where a method touches its
/// own object and does not hold the `Other` side, the caller's name for that
/// object. Empty if no variable holds it there.
std::string nameInFrames(UserFrames Frames, const llvm::Value &Pointer,
                         UserFrames Other);

/// The name of the one variable that the call at `Frame` hands over, as in
/// `name == ""` or `sort(p, p + n)`. Empty if it hands over other memory too.
std::string nameInCall(const UserFrame &Frame);

} // namespace umguard

#endif
