#include "tool/support/Errors.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

using namespace llvm;

namespace umguard::tool {

std::optional<StringRef> nearestName(StringRef Name,
                                     ArrayRef<StringRef> Choices) {
  Name = Name.ltrim('-');
  constexpr std::size_t ShortestGuess = 3;
  if (Name.size() < ShortestGuess)
    return std::nullopt;

  std::optional<StringRef> Nearest;
  unsigned Least = std::clamp<unsigned>(Name.size() / 3, 1, 3) + 2;
  for (StringRef Choice : Choices) {
    const StringRef Bare = Choice.ltrim('-');
    // Without replacements, two swapped letters cost the same as one wrong one.
    const unsigned Distance =
        Bare.contains(Name) ? 2 : Bare.edit_distance_insensitive(Name, false);
    if (Distance < Least) {
      Least = Distance;
      Nearest = Choice;
    }
  }
  return Nearest;
}

Error unknownName(StringRef Kind, StringRef Name, ArrayRef<StringRef> Choices) {
  const std::string Unknown = ("unknown " + Kind + " '" + Name + "'").str();
  if (std::optional<StringRef> Nearest = nearestName(Name, Choices))
    return failure(Unknown + "; did you mean '" + *Nearest + "'?");
  return failure(Unknown + "; expected one of: " + join(Choices, ", "));
}

} // namespace umguard::tool
