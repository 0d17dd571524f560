// Reads from call stacks what the story of a finding needs: who did something,
// through which calls, and which line to blame.

#ifndef UMGUARD_PASSES_RULES_SUPPORT_STORY_H
#define UMGUARD_PASSES_RULES_SUPPORT_STORY_H

#include "passes/analysis/events/CallStack.h"

namespace umguard {

/// As `CallStack::frames` gives them: the innermost first.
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
/// `Pointer`: in the words of frame `Lead`, or of the caller of a method that
/// touches its own object. Empty if no variable holds it there.
std::string nameInFrames(UserFrames Frames, const llvm::Value &Pointer,
                         std::size_t Lead);

} // namespace umguard

#endif
