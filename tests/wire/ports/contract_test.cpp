// What wire/ports/ports.hpp promises, checked on both sides.
#include <atomic>
#include <future>

#include "base/hash.hpp"
#include "tests/support/nats_server.hpp"
#include "tests/wire/ports/helpers.hpp"
#include "wire/local/local.hpp"
#include "wire/ports/names.hpp"

namespace mkfan {
namespace {

constexpr std::size_t above_max_payload = (3U << 20) + 1;

class PortContract : public testing::TestWithParam<std::string> {
protected:
  /// What another process would have.
  port_set open_another() { return server ? connect_nats({.url = server->url()}) : open_local(state.path()); }
  std::uintmax_t stored_bytes() { return (server ? server->folder() : state).bytes(); }

  scratch_folder state;
  std::unique_ptr<nats_server> server = GetParam() == "nats" ? std::make_unique<nats_server>() : nullptr;
  port_set node = open_another();
  transport& messages = *node.messages;
  journal& log = *node.journals;
  blob_store& blobs = *node.blobs;
  key_value& keys = *node.keys;
};

INSTANTIATE_TEST_SUITE_P(, PortContract, testing::Values("local", "nats"),
                         [](const auto& side) { return side.param; });

TEST_P(PortContract, AJournalKeepsEntriesInOrderAndRunsApart) {
  const std::string binary = noise(1000);
  ASSERT_TRUE(log.append("a", 1, "one"));
  ASSERT_TRUE(log.append("b", 1, "other"));
  ASSERT_TRUE(log.append("a", 2, ""));
  ASSERT_TRUE(log.append("a", 3, binary));
  EXPECT_THAT(entries_of(*open_another().journals, "a"), ElementsAre("one", "", binary));
  EXPECT_THAT(entries_of(log, "a", 2, 2), ElementsAre(""));
  EXPECT_THAT(entries_of(log, "b"), ElementsAre("other"));
}

TEST_P(PortContract, AnUnknownRunIsEmpty) {
  EXPECT_EQ(log.last("none"), 0);
  EXPECT_THAT(entries_of(log, "none"), IsEmpty());
  EXPECT_THAT(failure_of([&] { entries_of(log, "none", 1, 1); }), HasSubstr("entry 1 is missing"));
  log.remove("none");
  blobs.remove("none");
}

TEST_P(PortContract, ATakenPositionFencesOtherBytesAndAcceptsTheSame) {
  const auto rival = open_another();
  for (const position at : {1, 2, 3}) {
    ASSERT_TRUE(log.append("r", at, "ours"));
    EXPECT_FALSE(rival.journals->append("r", at, "theirs"));
    EXPECT_FALSE(rival.journals->append("r", at, "theirs"));
    EXPECT_TRUE(log.append("r", at, "ours"));
  }
  EXPECT_TRUE(log.append("r", 1, "ours"));
  EXPECT_THAT(entries_of(log, "r"), ElementsAre("ours", "ours", "ours"));
}

TEST_P(PortContract, AJournalHasNoGaps) {
  EXPECT_FALSE(log.append("r", 2, "early"));
  ASSERT_TRUE(log.append("r", 1, "one"));
  EXPECT_FALSE(log.append("r", 3, "early"));
  EXPECT_FALSE(log.append("r", 0, "never"));
  EXPECT_THAT(failure_of([&] { entries_of(log, "r", 1, 2); }), HasSubstr("entry 2 is missing"));
}

TEST_P(PortContract, ALargeEntryTakesOnePosition) {
  const std::string large = noise(above_max_payload);
  ASSERT_TRUE(log.append("r", 1, large));
  EXPECT_TRUE(log.append("r", 1, large));
  EXPECT_FALSE(log.append("r", 1, noise(above_max_payload, 2)));
  ASSERT_TRUE(log.append("r", 2, "small"));
  blobs.remove("r");
  EXPECT_TRUE(entries_of(log, "r") == (std::vector<std::string>{large, "small"}));
}

TEST_P(PortContract, AVisitorMayUseTheStoresDuringALongRead) {
  constexpr position count = 1500;
  for (position at = 1; at <= count; ++at) {
    ASSERT_TRUE(log.append("r", at, std::to_string(at)));
  }
  log.read("r", 1, count, [&](position at, std::string_view entry) {
    ASSERT_EQ(entry, std::to_string(at));
    ASSERT_TRUE(log.append("r", count + at, entry));
  });
  EXPECT_EQ(log.last("r"), 2 * count);
}

TEST_P(PortContract, RacingWritersWinEachPositionOnce) {
  constexpr position count = 100;
  const auto race = [&](const std::string& name) {
    const auto own = open_another();
    std::vector<position> won;
    for (position at = 1; at <= count; ++at) {
      if (patiently([&] { return own.journals->append("r", at, name); })) {
        won.push_back(at);
      }
    }
    return won;
  };
  auto others = std::async(std::launch::async, race, "b");
  const auto ours = race("a");
  EXPECT_EQ(ours.size() + others.get().size(), count);
  const auto stored = entries_of(log, "r");
  for (const position at : ours) {
    EXPECT_EQ(stored.at(at - 1), "a");
  }
}

TEST_P(PortContract, ARemovedRunFencesItsOwnerAndFreesItsId) {
  ASSERT_TRUE(log.append("r", 1, "old"));
  const auto other = open_another();
  other.journals->remove("r");
  EXPECT_FALSE(log.append("r", 2, "late"));
  EXPECT_EQ(log.last("r"), 0);
  ASSERT_TRUE(other.journals->append("r", 1, "new"));
  EXPECT_FALSE(log.append("r", 1, "old"));
  EXPECT_THAT(entries_of(log, "r"), ElementsAre("new"));
}

TEST_P(PortContract, RemovingARunFreesItsSpace) {
  const std::string large = noise(above_max_payload);
  blobs.put("r", content_hash(large), large);
  ASSERT_TRUE(log.append("r", 1, large));
  EXPECT_GT(stored_bytes(), 2 * large.size());
  log.remove("r");
  EXPECT_TRUE(blobs.get("r", content_hash(large)) == large);
  blobs.remove("r");
  EXPECT_LT(stored_bytes(), 100'000);
}

TEST_P(PortContract, ABlobOfAnySizeComesBack) {
  for (const std::size_t size : {std::size_t{0}, std::size_t{1}, std::size_t{1} << 20, above_max_payload}) {
    const std::string bytes = noise(size);
    blobs.put("r", content_hash(bytes), bytes);
    blobs.put("r", content_hash(bytes), bytes);
    EXPECT_TRUE(open_another().blobs->get("r", content_hash(bytes)) == bytes) << size;
  }
  EXPECT_EQ(log.last("r"), 0);
  EXPECT_THAT(failure_of([&] { (void)blobs.get("r", content_hash("x")); }), HasSubstr("missing"));
  EXPECT_THAT(failure_of([&] { (void)blobs.get("other", content_hash("")); }), HasSubstr("missing"));
}

TEST_P(PortContract, TheLastWriteOfAKeyWins) {
  for (const std::string key : {"run.a", "cache.a"}) {
    keys.erase(key);
    EXPECT_EQ(keys.get(key), std::nullopt);
    for (const std::string& bytes : {noise(above_max_payload), std::string{}, noise(10)}) {
      keys.put(key, bytes);
      EXPECT_TRUE(open_another().keys->get(key) == bytes);
    }
    keys.erase(key);
    keys.erase(key);
    EXPECT_EQ(keys.get(key), std::nullopt);
  }
}

TEST_P(PortContract, ListGivesTheKeysUnderAPrefixSorted) {
  EXPECT_THAT(keys.list("run"), IsEmpty());
  for (const char* key : {"run.b", "run.a.x", "run.B", "run.gone", "run", "run-x.a", "runs.a", "cache.a"}) {
    keys.put(key, key);
  }
  keys.erase("run.gone");
  keys.put("run.b", "new");
  EXPECT_THAT(keys.list("run"),
              ElementsAre(Pair("run.B", "run.B"), Pair("run.a.x", "run.a.x"), Pair("run.b", "new")));
  EXPECT_THAT(keys.list("run.a"), ElementsAre(Pair("run.a.x", "run.a.x")));
  EXPECT_THAT(keys.list("cache"), ElementsAre(Pair("cache.a", "cache.a")));
}

TEST_P(PortContract, ErasingUnderAPrefixSparesItsNeighbours) {
  keys.erase_under("inbox.a");
  for (const char* key : {"inbox.a.1", "inbox.a.2", "inbox.ab.1", "cache.a"}) {
    keys.put(key, key);
  }
  keys.erase_under("inbox.a");
  keys.erase_under("cache");
  EXPECT_THAT(keys.list("inbox"), ElementsAre(Pair("inbox.ab.1", "inbox.ab.1")));
  EXPECT_EQ(keys.get("cache.a"), std::nullopt);
}

TEST_P(PortContract, ErasingByContentSeesEachEntryUnderThePrefixOnce) {
  std::size_t seen = 0;
  const auto is_old = [&](std::string_view bytes, std::optional<std::int64_t> /*written_ms*/) {
    ++seen;
    return bytes.starts_with("old");
  };
  keys.erase_if("cache", is_old);
  constexpr std::size_t count = 1100;  // More than one batch.
  for (std::size_t i = 0; i < count; ++i) {
    keys.put("cache.a." + std::to_string(i), "old");
  }
  keys.put("cache.a.7", "new");
  keys.put("cache.a.large", "old" + noise(above_max_payload));
  keys.put("cache.ab", "old");
  keys.erase_if("cache.a", is_old);
  EXPECT_EQ(seen, count + 1);
  EXPECT_THAT(keys.list("cache"), ElementsAre(Pair("cache.a.7", "new"), Pair("cache.ab", "old")));
}

TEST_P(PortContract, ANameCannotReachOutsideItsStore) {
  for (const std::string name : {"", "../x", "a b", "*", "a.>", ".", ".."}) {
    EXPECT_THAT(failure_of([&] { (void)log.append(name, 1, ""); }), HasSubstr("not a valid name"));
    EXPECT_THAT(failure_of([&] { blobs.remove(name); }), HasSubstr("not a valid name"));
    EXPECT_THAT(failure_of([&] { keys.put(name, ""); }), HasSubstr("not a valid name"));
    EXPECT_THAT(failure_of([&] { mailbox{messages, name}; }), HasSubstr("not a valid name"));
  }
}

TEST_P(PortContract, EachRunIdHasAPlaceOfItsOwn) {
  const std::vector<std::string> runs{
      "a", "a.b", "a..b", "a:b", "a+b", "a.db", ".a", "...", std::string(128, ':')};
  for (const std::string& run : runs) {
    ASSERT_TRUE(log.append(run, 1, run));
    EXPECT_TRUE(is_valid_key("run." + run_token(run)));
    EXPECT_EQ(run_of_token(run_token(run)), run);
  }
  for (const std::string& run : runs) {
    EXPECT_THAT(entries_of(log, run), ElementsAre(run));
    log.remove(run);
  }
  EXPECT_EQ(run_token("20260131-120000_aZ"), "20260131-120000_aZ");
  EXPECT_FALSE(is_valid_run_id("a=b"));
  EXPECT_FALSE(is_valid_run_id(std::string(129, 'a')));
}

TEST_P(PortContract, EverySubscriberOfASubjectGetsAMessage) {
  mailbox first{messages, "a.b"};
  mailbox second{messages, "a.b"};
  mailbox other{messages, "a"};
  messages.publish("nobody", "lost");
  messages.publish("a.b", "");
  messages.publish("a.b", "two");
  messages.publish("a", "only");
  for (mailbox* box : {&first, &second}) {
    EXPECT_EQ(box->next(), "");
    EXPECT_EQ(box->next(), "two");
  }
  EXPECT_EQ(other.next(), "only");
}

TEST_P(PortContract, ALargeMessageArrivesWhole) {
  mailbox box{messages, "large"};
  for (const std::size_t size : {512U << 10, (512U << 10) + 1, 2U << 20, 100U << 20}) {
    const std::string message = noise(size);
    messages.publish("large", message);
    EXPECT_TRUE(box.next() == message) << size;
  }
}

TEST_P(PortContract, AHandlerMayPublishAndEndItsOwnSubscription) {
  mailbox replies{messages, "reply"};
  transport::subscription once;
  once = messages.subscribe("request", [&](const std::string& message) {
    once.reset();
    messages.publish("reply", message);
  });
  messages.publish("request", "first");
  messages.publish("request", "second");
  EXPECT_EQ(replies.next(), "first");
  EXPECT_EQ(replies.next(100ms), std::nullopt);
}

TEST_P(PortContract, SubscriptionsComeAndGoUnderTraffic) {
  std::atomic<int> late_calls = 0;
  const std::jthread sender{[&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      messages.publish("busy", "x");
      std::this_thread::sleep_for(50us);
    }
  }};
  for (int i = 0; i < 300; ++i) {
    const auto ended = std::make_shared<std::atomic<bool>>(false);
    auto subscription = messages.subscribe("busy", [&late_calls, ended](const std::string&) {
      std::this_thread::sleep_for(100us);
      late_calls += *ended ? 1 : 0;
    });
    std::this_thread::sleep_for(500us);
    subscription.reset();
    *ended = true;
  }
  EXPECT_EQ(late_calls, 0);
}

}  // namespace
}  // namespace mkfan
