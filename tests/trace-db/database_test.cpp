#include <gmock/gmock.h>

#include "hookline/testing/all_zones.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using ::testing::ElementsAre;
using testing::ErrorOf;
using ::testing::HasSubstr;
using testing::ScriptedTrace;
using testing::Select;

class DatabaseTest : public ::testing::Test {
 protected:
  Database Open() {
    trace_.Block(1, "0 main{ 10 tick{ 20 } tick{ 50 }");
    trace_.Block(2, "30 tick{ 90 }");
    trace_.Block(1, "60 }");
    return Database::Open(trace_.End());
  }

  ScriptedTrace trace_{format::FrameMode::kCall, "tick"};
  Database db_ = Open();
};

TEST_F(DatabaseTest, ParametersKeepTheirTypes) {
  const std::vector<Value> values = {Value(), int64_t{-1}, 2.5, std::string("a\0b", 3), "", Blob{}};
  std::vector<Value> row;
  Rows rows = db_.Query("SELECT ?, ?, ?, ?, ?, ?", values);
  ASSERT_TRUE(rows.Next(row));
  EXPECT_EQ(row, values);
  EXPECT_FALSE(rows.Next(row) || rows.Next(row));
  EXPECT_THAT(ErrorOf([&] { return db_.Query("SELECT ?"); }), HasSubstr("takes 1 parameters"));
}

TEST_F(DatabaseTest, TheLastOfSeveralStatementsGivesTheRows) {
  EXPECT_THAT(Select(db_, R"(CREATE TEMP TABLE slow AS SELECT * FROM zone WHERE dur > 30;;
                             SELECT name FROM slow; -- The end.)"),
              ElementsAre("main", "tick"));
  EXPECT_EQ(ErrorOf([&] { Select(db_, " -- Nothing."); }), "the query is empty");
}

TEST_F(DatabaseTest, NothingCanBeChanged) {
  EXPECT_THAT(ErrorOf([&] { Select(db_, "DELETE FROM frame"); }), HasSubstr("read-only"));
  EXPECT_THAT(ErrorOf([&] { Select(db_, "DROP TABLE zone"); }), HasSubstr("read-only"));
}

TEST_F(DatabaseTest, ZonesComeAsColumns) {
  EXPECT_THAT(testing::AllZones(db_).parent_id, ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(testing::AllZones(db_, {.thread_id = {1, 1}, .dur = {.min = 30}}).id,
              ElementsAre(1, 3));
  EXPECT_THAT(testing::AllZones(db_, {.ts = {0, 30}, .function_ids = {{9, 2}}}).dur,
              ElementsAre(10, 30, 60));
}

}  // namespace
}  // namespace hookline::db
