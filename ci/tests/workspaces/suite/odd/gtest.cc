#include <gtest/gtest.h>

TEST(Numbers, Add) { EXPECT_EQ(1 + 1, 2); }

TEST(Numbers, Skipped) { GTEST_SKIP() << "it shows a skip"; }

TEST(Numbers, DISABLED_Wrong) { EXPECT_EQ(1 + 1, 3); }
