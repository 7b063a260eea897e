#include "wire/journal/seed_alignment.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <set>

namespace mkfan {
namespace {

using seed_list = std::vector<std::optional<std::uint64_t>>;

/// Each letter is an item. Every third read has to wait.
seed_list aligned(const std::string& before, const std::string& now) {
  pb::Group group;
  group.set_width(now.size());
  group.add_seed_items()->set_count(before.size());
  int reads = 0;
  const auto reader_of = [&reads](const std::string& letters) {
    return [&reads, &letters, item = std::string{}](std::uint64_t index) mutable {
      item = letters.at(index);
      return ++reads % 3 == 0 ? nullptr : &item;
    };
  };
  seed_alignment alignment{group};
  while (!alignment.compare(reader_of(before), reader_of(now))) {
  }
  seed_list seeds;
  for (std::uint64_t index = 0; index < now.size(); ++index) {
    seeds.push_back(alignment.seed_of(index));
  }
  return seeds;
}

TEST(SeedAlignment, ASeedFollowsItsItem) {
  EXPECT_THAT(aligned("abc", "axbc"), testing::ElementsAre(0, std::nullopt, 1, 2));
  EXPECT_THAT(aligned("abc", "ac"), testing::ElementsAre(0, 2));
  EXPECT_THAT(aligned("abc", "cab"), testing::ElementsAre(2, 0, 1));
}

TEST(SeedAlignment, ChangedItemsGetTheSeedsThatAreLeftInOrder) {
  EXPECT_THAT(aligned("abcd", "axcy"), testing::ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(aligned("abc", "xacy"), testing::ElementsAre(1, 0, 2, std::nullopt));
}

RC_GTEST_PROP(SeedAlignment, NoSeedIsGivenTwiceOrKeptFromItsItem, ()) {
  const auto letters = rc::gen::container<std::string>(rc::gen::inRange('a', 'f'));
  const std::string before = *letters;
  const std::string now = *letters;
  const seed_list seeds = aligned(before, now);
  std::set<std::uint64_t> given;
  std::string followed;
  for (std::size_t index = 0; index < now.size(); ++index) {
    if (const std::optional<std::uint64_t> seed = seeds[index]) {
      RC_ASSERT(given.insert(*seed).second);
      followed.append(before.at(*seed) == now[index] ? 1 : 0, now[index]);
    }
  }
  for (char letter = 'a'; letter < 'f'; ++letter) {
    RC_ASSERT(std::ranges::count(followed, letter) ==
              std::min(std::ranges::count(before, letter), std::ranges::count(now, letter)));
  }
}

}  // namespace
}  // namespace mkfan
