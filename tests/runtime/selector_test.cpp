#include "hookline/selector/selector.h"

#include <gmock/gmock.h>

#include <array>

#include "hookline/selector/near_names.h"
#include "hookline/support/error.h"

namespace hookline {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

bool Selects(std::string_view selector, const std::string& name = "b2World::Step") {
  return Selector(selector).Matches(name, "/home/me/src/world.cpp", "/opt/lib/libbox.so",
                                    "physics,hot");
}

TEST(Selector, GlobsCoverTheWholeName) {
  EXPECT_TRUE(Selects("b2World::*"));
  EXPECT_TRUE(Selects(" b2World::Step\r"));
  EXPECT_FALSE(Selects("Step"));
  EXPECT_TRUE(Selects("Grid::operator[]", "Grid::operator[]"));
  EXPECT_TRUE(Selects("game::update", "game::(anonymous namespace)::update"));
  for (const char* text : {"Search::Find", "Search::*", "*::Find", "Search<Road*"})
    EXPECT_TRUE(Selects(text, "Search<Road<2>>::Find<int>")) << text;
  EXPECT_TRUE(Selects("Box::operator<", "(anonymous namespace)::Box<int>::operator<"));
  EXPECT_FALSE(Selects("Search<Rail*", "Search<Road<2>>::Find<int>"));
}

TEST(Selector, PathsMatchFromAnyFolder) {
  EXPECT_TRUE(Selects("file:src/*.cpp"));
  EXPECT_TRUE(Selects("File: ./src/world.cpp"));
  EXPECT_FALSE(Selects("file:orld.cpp"));
  EXPECT_TRUE(Selects("module:libbox.so"));
  EXPECT_FALSE(Selects("module:world.cpp"));
}

TEST(Selector, GroupsMatchByWholeName) {
  EXPECT_TRUE(Selects("group:hot"));
  EXPECT_TRUE(Selects("group:phys*"));
  EXPECT_FALSE(Selects("group:phys"));
}

TEST(Selector, KnowsWhenItIsOneName) {
  EXPECT_EQ(Selector(R"(Grid<int\*>::at)").ExactName(), "Grid<int*>::at");
  EXPECT_EQ(Selector("Grid*").ExactName(), std::nullopt);
  EXPECT_EQ(Selector("file:grid").ExactName(), std::nullopt);
}

TEST(Selector, RegularExpressionsSearch) {
  EXPECT_TRUE(Selects("re:::(Step|Solve)$"));
  EXPECT_FALSE(Selects("re:^Step"));
}

TEST(Selector, MistakesAreNamed) {
  EXPECT_THAT([] { Selects("re:("); }, ThrowsMessage<Error>(HasSubstr("regular expression")));
  EXPECT_THAT([] { Selects("path:a.c"); }, ThrowsMessage<Error>(HasSubstr("prefix 'path:'")));
  EXPECT_THAT([] { Selects("file:"); }, ThrowsMessage<Error>(HasSubstr("empty")));
}

std::string Repeat(std::string_view text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST(Selector, CostlyRegularExpressionsAreRefused) {
  for (const std::string& pattern : std::vector<std::string>{
           "((f{99}){99}){99}", "f{4097}", "^f{,2000}", "f{18446744073709551617}",
           "f" + Repeat("+", 30), "[]x)(]{99}{99}", "[[:alpha:](]{99}{99}", R"((a)\1)",
           Repeat(R"((\b)*)", 16), Repeat(R"(\b)", 30), Repeat("(a*)*", 30),
           "^" + Repeat("(a?|b?)", 100), "(" + Repeat("a$|", 50) + "b)" + Repeat("a?", 100),
           Repeat("(", 100'000)}) {
    EXPECT_THAT([&] { Selects("re:" + pattern); }, ThrowsMessage<Error>(HasSubstr("too complex")))
        << pattern.substr(0, 40);
  }
  EXPECT_THAT([] { Selects(R"(re:a{1\,99}{1\,99})"); },
              ThrowsMessage<Error>(HasSubstr("only digits")));
}

TEST(Selector, OrdinaryRegularExpressionsAreNot) {
  EXPECT_TRUE(Selects("re:^" + Repeat("([a-z]+_)+", 12) + "end$", Repeat("ab_", 12) + "end"));
  EXPECT_TRUE(
      Selects("re:^(b2World|b2Body|b2Fixture|b2ContactManager|b2Island)(::[A-Z][a-z]+){1,99}$"));
  EXPECT_TRUE(Selects(R"(re:(^|::)\bStep\b)"));
  EXPECT_TRUE(Selects("re:" + Repeat("^other$|", 100) + "^b2World::Step$"));
  EXPECT_TRUE(Selects(R"(re:\{lambda[\1{(]+\\1)", R"({lambda(\1)"));
}

TEST(NearNames, FindsTyposAndMissingQualifiers) {
  constexpr std::array<std::string_view, 3> kNames = {"b2World::Step", "b2World::Solve", "main"};
  EXPECT_EQ(SuggestNearNames("step()", kNames), "; did you mean 'b2World::Step'?");
  EXPECT_THAT(SuggestNearNames("b2world::Stpe", kNames), HasSubstr("mean 'b2World::Step'"));
  EXPECT_EQ(SuggestNearNames("render", kNames), "");
}

}  // namespace
}  // namespace hookline
