#include <gtest/gtest.h>

#include <cask/detail/compiled/infer.hpp>

namespace test {
namespace {

namespace declare = cask::detail::declare;
using cask::detail::Dimensions, cask::detail::infer, cask::detail::ItemType;

constexpr ItemType bytes{ItemType::unsigned_integer, 1}, halves{ItemType::ieee_float, 2};
constexpr ItemType int64{ItemType::signed_integer, 8}, uint64{ItemType::unsigned_integer, 8};

TEST(Infer, EachRowHasItsSlots) {
  const auto outputs = infer(declare::SegmentTopK::schema, {{2, 3, 100}, {2, 3}, 5}, {halves});
  EXPECT_EQ(outputs[1].shape, (Dimensions{2, 3, 5}));
  EXPECT_EQ(outputs[2].shape, (Dimensions{2, 3, 5}));
  EXPECT_EQ(outputs[1].type, halves);
  EXPECT_EQ(outputs[2].type, int64);
}

TEST(Infer, ASumHasTheKindOfItsSourceAndNotOfTheFirstInput) {
  const cask::detail::Schema& schema = declare::InclusiveSumByKey::schema;
  EXPECT_EQ(infer(schema, {{7}, {}}, {halves, bytes})[2].type, uint64);
  EXPECT_EQ(infer(schema, {{7}, {}}, {bytes, halves})[2].type, halves);
  EXPECT_EQ(infer(schema, {{7}, {}}, {bytes, {ItemType::boolean, 1}})[2].type, int64);
}

TEST(Infer, ThereIsRoomForTotalsAndForAllThatMayBeKept) {
  EXPECT_EQ(infer(declare::Offsets::schema, {{7}, {}}, {bytes})[1].shape, Dimensions{8});
  const auto outputs = infer(declare::CountingSort::schema, {{7}, {}, 3}, {bytes});
  EXPECT_EQ(outputs[1].shape, Dimensions{7});
  EXPECT_EQ(outputs[2].shape, Dimensions{4});
}

}  // namespace
}  // namespace test
