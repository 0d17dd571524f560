#include "passes/analysis/solver/Texts.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace umguard {
namespace {

/// The queries about one text, with the answers that a path allows.
class TextPuzzle {
public:
  TextPuzzle(llvm::ArrayRef<TextQuery> Queries, const PathCondition &Path) {
    for (const TextQuery &Query : Queries)
      if (const Range Allowed = Path.range(Query.Answer);
          Query.Is < TextQuery::Length
              ? Allowed.single().has_value()
              : !Allowed.contains(Range(0, Range::Max)))
        Clues.push_back({&Query, Allowed});
  }

  Feasibility solve() const {
    if (Clues.size() < 2)
      return Feasibility::Possible;
    for (const Clue &One : Clues)
      if (One.holds(TextQuery::Equals))
        return fits(One.Query->Literal) ? Feasibility::Possible
                                        : Feasibility::Impossible;
    if (lacksPartOfWhatItHas())
      return Feasibility::Impossible;
    return llvm::any_of(candidates(),
                        [&](const std::string &Text) { return fits(Text); })
               ? Feasibility::Possible
               : Feasibility::Undecided;
  }

private:
  struct Clue {
    const TextQuery *Query;
    Range Allowed;

    bool holds(TextQuery::Kind Is) const {
      return Query->Is == Is && !Allowed.contains(0);
    }
  };

  static std::int64_t answerFor(const TextQuery &Query,
                                const std::string &Text) {
    switch (Query.Is) {
    case TextQuery::Equals:
      return Text == Query.Literal;
    case TextQuery::StartsWith:
      return Text.starts_with(Query.Literal);
    case TextQuery::Contains:
      return llvm::StringRef(Text).contains(Query.Literal);
    case TextQuery::Length:
      return std::ssize(Text);
    case TextQuery::Number:
      break;
    }
    return std::strtoll(Text.c_str(), nullptr, 10);
  }

  bool fits(const std::string &Text) const {
    return llvm::all_of(Clues, [&](const Clue &One) {
      return One.Allowed.contains(answerFor(*One.Query, Text));
    });
  }

  bool lacksPartOfWhatItHas() const {
    return llvm::any_of(Clues, [&](const Clue &Has) {
      const bool IsStart = Has.holds(TextQuery::StartsWith);
      return (IsStart || Has.holds(TextQuery::Contains)) &&
             llvm::any_of(Clues, [&](const Clue &Other) {
               const TextQuery &Query = *Other.Query;
               const std::int64_t Least = answerFor(Query, Has.Query->Literal);
               return (Query.Is == TextQuery::Contains ||
                       Query.Is == TextQuery::Length ||
                       (IsStart && Query.Is == TextQuery::StartsWith)) &&
                      Other.Allowed.high() < Least;
             });
    });
  }

  /// A prefix or a number, then all that was found, and then enough padding.
  std::vector<std::string> candidates() const {
    std::vector<std::string> Heads{""};
    std::string Tail;
    std::int64_t Length = 0;
    for (const Clue &One : Clues) {
      if (One.holds(TextQuery::StartsWith))
        Heads.push_back(One.Query->Literal);
      else if (One.holds(TextQuery::Contains))
        Tail += "~" + One.Query->Literal;
      else if (One.Query->Is == TextQuery::Length)
        Length = std::min<std::int64_t>(One.Allowed.low(),
                                        most(Limit::StringLength));
      else if (One.Query->Is == TextQuery::Number && !One.Allowed.empty())
        for (const std::int64_t Near : {-1, 1, 7})
          Heads.push_back(std::to_string(
              std::clamp(Near, One.Allowed.low(), One.Allowed.high())));
    }
    std::vector<std::string> All;
    for (const std::string &Head : Heads)
      for (std::string Text : {Head + Tail, Head + Tail + "~",
                               Head + llvm::StringRef(Tail).substr(1).str()}) {
        Text.resize(std::max(std::ssize(Text), Length), '~');
        All.push_back(std::move(Text));
      }
    return All;
  }

  llvm::SmallVector<Clue> Clues;
};

} // namespace

Feasibility checkTexts(const ValueTable &Values, const PathCondition &Path) {
  Feasibility Least = Feasibility::Possible;
  for (const auto &[Text, Queries] : Values.textQueries())
    if (Queries.size() > 1)
      Least = std::min(Least, TextPuzzle(Queries, Path).solve());
  return Least;
}

} // namespace umguard
