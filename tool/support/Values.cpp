#include "tool/support/Values.h"

#include "tool/support/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace umguard::tool {

std::string asUtf8(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

std::vector<StringRef> splitList(StringRef Text) {
  std::vector<StringRef> Items;
  for (StringRef Item : split(Text, ','))
    if (!Item.trim().empty())
      Items.push_back(Item.trim());
  return Items;
}

Expected<std::size_t> parseChoice(StringRef Kind, StringRef Name,
                                  ArrayRef<StringRef> Choices) {
  const auto *It = llvm::find(Choices, Name);
  if (It == Choices.end())
    return unknownName(Kind, Name, Choices);
  return It - Choices.begin();
}

Expected<std::uint64_t> parseNumber(StringRef Text, std::uint64_t Least,
                                    std::uint64_t Most) {
  std::uint64_t Number = 0;
  if (Text.getAsInteger(10, Number) || Number < Least || Number > Most)
    return failure("expected a number from " + Twine(Least) + " to " +
                   Twine(Most) + ", but found '" + Text + "'");
  return Number;
}

} // namespace umguard::tool
