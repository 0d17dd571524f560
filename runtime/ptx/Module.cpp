#include "runtime/ptx/Module.h"

#include "runtime/ptx/Tokens.h"

namespace umguard::ptx {

/// The name of the function that starts here, if a body follows.
static std::string_view definedAt(std::string_view Text) {
  Tokens In(Text);
  if (const std::string_view Kind = In.take();
      Kind != ".entry" && Kind != ".func")
    return {};
  if (In.accept("("))
    In.skipPast(")");
  const std::string_view Name = In.take();
  while (!In.peek().empty() && In.peek() != ";" && In.peek() != "{")
    In.take();
  return In.peek() == "{" ? Name : std::string_view();
}

Module::Module(std::string Ptx) : Text(std::move(Ptx)) {
  const std::string_view All = Text;
  for (const char *Directive : {".entry", ".func"})
    for (std::size_t At = 0; (At = All.find(Directive, At)) != All.npos; ++At)
      if (const std::string_view Name = definedAt(All.substr(At));
          !Name.empty())
        Unparsed.emplace(Name, All.substr(At));
}

const Function *Module::find(std::string_view Symbol) {
  if (const auto Source = Unparsed.extract(Symbol))
    if (std::optional<Function> Read = parseFunction(Source.mapped()))
      Parsed.emplace(Source.key(), std::move(*Read));
  const auto Found = Parsed.find(Symbol);
  return Found == Parsed.end() ? nullptr : &Found->second;
}

} // namespace umguard::ptx
