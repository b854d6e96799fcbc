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

TEST(NearNames, FindsTyposAndMissingQualifiers) {
  constexpr std::array<std::string_view, 3> kNames = {"b2World::Step", "b2World::Solve", "main"};
  EXPECT_EQ(SuggestNearNames("step()", kNames), "; did you mean 'b2World::Step'?");
  EXPECT_THAT(SuggestNearNames("b2world::Stpe", kNames), HasSubstr("mean 'b2World::Step'"));
  EXPECT_EQ(SuggestNearNames("render", kNames), "");
}

}  // namespace
}  // namespace hookline
