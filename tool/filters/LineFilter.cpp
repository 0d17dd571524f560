#include "tool/filters/LineFilter.h"

#include "passes/text/JsonText.h"
#include "tool/support/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/JSON.h"

#include <limits>

using namespace llvm;

namespace umguard::tool {

Error LineFilter::add(StringRef Json) {
  if (text::isNestedTooDeeply(Json))
    return failure("it is nested too deeply");
  Expected<json::Value> Document = json::parse(Json);
  if (!Document)
    return Document.takeError();
  auto Malformed = [] {
    return failure(
        R"(expected a list such as [{"name":"a.cu","lines":[[1,9]]}])");
  };
  const json::Array *Files = Document->getAsArray();
  if (!Files)
    return Malformed();

  for (const json::Value &File : *Files) {
    std::string Name;
    std::vector<std::vector<std::int64_t>> Lines;
    json::Path::Root Where;
    json::ObjectMapper Fields(File, Where);
    if (!Fields || !Fields.map("name", Name) ||
        !Fields.mapOptional("lines", Lines))
      return Malformed();
    if (Lines.empty())
      Lines.push_back({0, std::numeric_limits<std::int64_t>::max()});
    for (const std::vector<std::int64_t> &Pair : Lines) {
      if (Pair.size() != 2)
        return Malformed();
      Ranges.push_back({Name, Pair[0], Pair[1]});
    }
  }
  return Error::success();
}

bool LineFilter::admits(const Finding &F) const {
  return Ranges.empty() || admits(F.Loc) ||
         any_of(F.Notes, [&](const Note &N) { return admits(N.Loc); });
}

bool LineFilter::admits(const Location &Loc) const {
  return any_of(Ranges, [&](const Range &R) {
    StringRef Name = R.Name;
    Name.consume_front("./");
    return (Loc.File == Name || Loc.File.ends_with("/" + Name.str())) &&
           R.First <= Loc.Line && Loc.Line <= R.Last;
  });
}

} // namespace umguard::tool
