#include "wire/nats/fragments.hpp"

#include <rapidcheck.h>

#include "tests/wire/ports/helpers.hpp"
#include "wire/nats/packing.hpp"

namespace mkfan {
namespace {

constexpr reassembler::time_point start;

TEST(Fragments, AMessageComesOutWholeOrNotAtAll) {
  EXPECT_TRUE(rc::check([](const std::string& message, const std::vector<bool>& lose) {
    const auto step = *rc::gen::inRange<std::size_t>(1, 20);
    reassembler frames;
    std::optional<std::string> delivered;
    bool lost_one = message.empty();
    for (std::size_t offset = 0, i = 0; offset < message.size(); offset += step, ++i) {
      RC_ASSERT(frames.accept(whole_frame("between"), start).value_or("").value_or("") == "between");
      if (i < lose.size() / 16 && lose[i]) {
        lost_one = true;
      } else {
        delivered = frames.accept(fragment_frame(7, message, offset, step), start).value_or(std::nullopt);
      }
    }
    RC_ASSERT((lost_one ? !delivered : delivered == message));
  }));
}

TEST(Fragments, MalformedFramesAreDropped) {
  for (const std::string& frame :
       {std::string{}, std::string{"?"}, std::string{"Fshort"}, pack('F', {1, 2, 0}, "abc"),
        pack('F', {1, 2, 3}, ""), pack('F', {1, largest_message + 1, 0}, "a")}) {
    EXPECT_FALSE(reassembler{}.accept(frame, start).has_value());
  }
}

TEST(Fragments, UnfinishedMessagesHoldBoundedMemoryForABoundedTime) {
  reassembler frames;
  const auto begin_large = [&](std::uint64_t id, reassembler::time_point now) {
    return frames.accept(pack('F', {id, largest_message, 0}, "a"), now).has_value();
  };
  EXPECT_TRUE(begin_large(1, start) && begin_large(2, start));
  EXPECT_FALSE(begin_large(3, start));
  EXPECT_TRUE(begin_large(3, start + 1min));
}

}  // namespace
}  // namespace mkfan
