#include <atomic>
#include <future>

#include "base/hash.hpp"
#include "tests/support/nats_server.hpp"
#include "tests/wire/ports/helpers.hpp"
#include "wire/nats/packing.hpp"
#include "wire/nats/stream.hpp"

namespace mkfan {
namespace {

class NatsFaults : public testing::Test {
protected:
  nats_server server;
  nats_options options{.url = server.url()};
  port_set node = connect_nats(options);
};

value stream_info(const std::string& url, const std::string& name) {
  jetstream api{{.url = url}};
  return patiently([&] { return api.call("STREAM.INFO." + name, "", api.start()).body; });
}

TEST_F(NatsFaults, EverythingWorksAgainAfterTheServerIsKilled) {
  mailbox box{*node.messages, "news"};
  ASSERT_TRUE(node.journals->append("r", 1, "one"));
  node.keys->put("run.r", "value");
  server.kill();
  EXPECT_THAT(failure_of<store_unavailable>([&] { (void)node.journals->append("r", 2, "two"); }),
              HasSubstr(server.url()));
  node.messages->publish("news", "stale");
  mailbox late{*node.messages, "late"};
  server.start();

  EXPECT_FALSE(patiently([&] { return node.journals->append("r", 1, "rival"); }));
  EXPECT_TRUE(node.journals->append("r", 2, "two"));
  EXPECT_THAT(entries_of(*node.journals, "r"), ElementsAre("one", "two"));
  EXPECT_THAT(node.keys->list("run"), ElementsAre(Pair("run.r", "value")));
  do {
    node.messages->publish("late", "");
  } while (!late.next(100ms));
  node.messages->publish("news", "fresh");
  EXPECT_EQ(box.next(), "fresh");
}

TEST_F(NatsFaults, AnErasedKeyStaysErasedOverARestart) {
  node.keys->put("inbox.a", "kept");
  node.keys->put("inbox.b", "erased");
  node.keys->erase("inbox.b");
  server.stop();
  server.start();
  EXPECT_THAT(patiently([&] { return node.keys->list("inbox"); }), ElementsAre(Pair("inbox.a", "kept")));
}

TEST_F(NatsFaults, NodesMayReadAStreamWhileAnotherCreatesIt) {
  for (int round = 0; round < 20; ++round) {
    options.name_space = "fresh" + std::to_string(round);
    const std::array nodes{connect_nats(options), connect_nats(options), connect_nats(options)};
    for (const std::string prefix : {"run", "cache"}) {
      auto getter = std::async(std::launch::async, [&] {
        while (!nodes[1].keys->get(prefix + ".r")) {
        }
      });
      auto lister = std::async(std::launch::async, [&] {
        while (nodes[2].keys->list(prefix).empty()) {
          nodes[2].keys->erase_under(prefix + ".other");
        }
      });
      nodes[0].keys->put(prefix + ".r", "value");
      ASSERT_NO_THROW(getter.get());
      ASSERT_NO_THROW(lister.get());
    }
  }
}

TEST_F(NatsFaults, RivalsMayCreateAStreamTogether) {
  for (int round = 0; round < 20; ++round) {
    options.name_space = "fresh" + std::to_string(round);
    const auto write = [&](const port_set& writer, const std::string& key) {
      writer.blobs->put("r", content_hash(key), key);
      writer.keys->put(key, "value");
      return writer.journals->append("r", 1, key);
    };
    const std::array nodes{connect_nats(options), connect_nats(options)};
    auto rival = std::async(std::launch::async, write, nodes[1], "run.b");
    const bool won = write(nodes[0], "run.a");
    ASSERT_NE(rival.get(), won);
    EXPECT_THAT(nodes[0].keys->list("run"), ElementsAre(Pair("run.a", "value"), Pair("run.b", "value")));
    EXPECT_EQ(nodes[0].blobs->get("r", content_hash("run.b")), "run.b");
  }
}

TEST_F(NatsFaults, AnAppendOfUnknownOutcomeLandsOnce) {
  ASSERT_TRUE(node.journals->append("r", 1, "one"));
  server.freeze();
  EXPECT_THROW((void)node.journals->append("r", 2, "two"), store_unavailable);
  server.thaw();
  EXPECT_TRUE(patiently([&] { return node.journals->append("r", 2, "two"); }));
  EXPECT_FALSE(patiently([&] { return node.journals->append("r", 2, "rival"); }));
  EXPECT_THAT(patiently([&] { return entries_of(*node.journals, "r"); }), ElementsAre("one", "two"));
}

TEST_F(NatsFaults, AFrozenServerHoldsUpNoPublisher) {
  server.freeze();
  for (int i = 0; i < 200; ++i) {  // Far more than the sockets hold.
    node.messages->publish("news", std::string(400'000, 'x'));
  }
  node = {};
  server.thaw();
  settle(*connect_nats(options).messages);
}

TEST_F(NatsFaults, MalformedMessagesAreDropped) {
  mailbox box{*node.messages, "news"};
  settle(*node.messages);
  nats_connection other{options, "test"};
  for (const std::string& frame : {std::string{}, std::string{"?"}, pack('F', {1, 9, 4}, "rest")}) {
    ASSERT_TRUE(other.publish(other.subject("msg.news"), frame));
  }
  other.flush();
  node.messages->publish("news", "sound");
  EXPECT_EQ(box.next(), "sound");
}

TEST_F(NatsFaults, DamagedRecordsAreNamed) {
  jetstream api{options};
  const auto keeps = stream::keeps::every_message;
  stream{api, keeps, "journal.r"}.put("entry", pack('E', {1}, pack('H', {checksum("one")}, "onf")));
  stream{api, keeps, "blobs.r"}.put(content_hash("one") + ".0", pack('P', {3}, "onf"));
  stream::of_keys(api).put("run.r", "?");
  EXPECT_THAT(failure_of([&] { entries_of(*node.journals, "r"); }),
              AllOf(HasSubstr("entry 1"), HasSubstr("damaged")));
  EXPECT_THAT(failure_of([&] { (void)node.blobs->get("r", content_hash("one")); }), HasSubstr("damaged"));
  EXPECT_THAT(failure_of([&] { (void)node.keys->get("run.r"); }), HasSubstr("run.r is damaged"));
}

TEST_F(NatsFaults, ALostEntryIsNeverSkipped) {
  for (const position at : {1, 2, 3}) {
    ASSERT_TRUE(node.journals->append("r", at, "entry"));
  }
  jetstream api{options};
  stream{api, stream::keeps::every_message, "journal.r"}.erase(2);
  EXPECT_THAT(failure_of([&] { entries_of(*node.journals, "r"); }), HasSubstr("entry 2 is missing"));
  EXPECT_FALSE(node.journals->append("r", 3, "rival"));
}

TEST_F(NatsFaults, ANewerFormatIsRefusedByName) {
  jetstream api{options};
  const auto config = R"({"name": "mkfan~default~keys", "description": "mkfan store format 7"})";
  ASSERT_EQ(api.call("STREAM.CREATE.mkfan~default~keys", config, api.start()).error(), 0);
  EXPECT_THAT(failure_of([&] { (void)connect_nats(options); }), HasSubstr("has store format 7"));
}

TEST_F(NatsFaults, AReplacedLargeValueFreesItsParts) {
  node.keys->put("cache.a", noise(2U << 20));
  node.keys->put("cache.a", noise(2U << 20, 2));
  node.keys->erase("cache.a");
  EXPECT_EQ(stream_info(server.url(), "mkfan~default~keyspill")["state"]["messages"].integer_or(-1), 0);
}

TEST_F(NatsFaults, AWorkerWaitsForItsServerAndACommandDoesNot) {
  server.stop();
  EXPECT_THAT(failure_of<store_unavailable>([&] { (void)connect_nats(options); }),
              HasSubstr("cannot reach NATS at " + server.url()));
  options.wait_for_server = true;
  options.stop_waiting = [] { return true; };
  EXPECT_THROW((void)connect_nats(options), store_unavailable);
  options.stop_waiting = [&, tries = 0]() mutable {
    if (++tries == 2) {
      server.start();
    }
    return false;
  };
  settle(*connect_nats(options).messages);
}

std::string account_with(const std::string& limits) {
  return "accounts { A { jetstream { max_mem: 0, " + limits +
         " }, users: [{user: a, password: p}] } }\nno_auth_user: a";
}

TEST(NatsLimits, AFullStoreLosesNothingAndRemovingARunMakesRoom) {
  const nats_server server{account_with("max_file: 1MB")};
  const auto node = connect_nats({.url = server.url(), .word = command_line_wording});
  ASSERT_TRUE(node.journals->append("old", 1, noise(400'000)));
  std::vector<std::string> stored;
  const auto fill = [&] {
    for (unsigned at = 1; node.journals->append("r", at, noise(100'000, at)); ++at) {
      stored.push_back(noise(100'000, at));
    }
  };
  EXPECT_THAT(failure_of(fill), HasSubstr("more space"));
  EXPECT_THAT(failure_of([&] { (void)node.journals->append("new", 1, noise(400'000)); }),
              HasSubstr("more space"));
  EXPECT_TRUE(entries_of(*node.journals, "r") == stored);
  node.journals->remove("old");
  EXPECT_TRUE(node.journals->append("new", 1, "first"));
  EXPECT_THAT(entries_of(*node.journals, "new"), ElementsAre("first"));
  for (const char* entry : {"more", "and more"}) {
    stored.emplace_back(entry);
    EXPECT_TRUE(node.journals->append("r", stored.size(), entry));
    EXPECT_TRUE(node.journals->append("r", stored.size(), entry));
    EXPECT_FALSE(node.journals->append("r", stored.size(), "rival"));
    EXPECT_THAT(entries_of(*node.journals, "r", stored.size(), stored.size()), ElementsAre(entry));
  }
  EXPECT_TRUE(entries_of(*node.journals, "r") == stored);
}

TEST(NatsLimits, AStreamThatMustReserveItsSpaceGrowsUntilTheAccountIsFull) {
  const nats_server server{account_with("max_bytes_required: true, max_file: 60MB")};
  const auto node = connect_nats({.url = server.url(), .word = command_line_wording});
  std::vector<std::string> stored;
  const auto fill = [&] {
    for (unsigned at = 1; node.journals->append("r", at, noise(500'000, at)); ++at) {
      stored.push_back(noise(500'000, at));
    }
  };
  EXPECT_THAT(failure_of(fill), HasSubstr("more space"));
  EXPECT_GT(stored.size(), 60);
  EXPECT_TRUE(entries_of(*node.journals, "r") == stored);
}

TEST(NatsLimits, AStreamGrowsNoFurtherThanTheAccountAllowsOne) {
  const nats_server server{
      account_with("max_bytes_required: true, max_file: 1GB, disk_max_stream_bytes: 10MB")};
  const auto node = connect_nats({.url = server.url(), .word = command_line_wording});
  const std::string bytes = noise(9'000'000);
  node.blobs->put("r", content_hash(bytes), bytes);
  EXPECT_THAT(failure_of([&] { node.blobs->put("r", "other", bytes); }), HasSubstr("more space"));
  EXPECT_TRUE(node.blobs->get("r", content_hash(bytes)) == bytes);
}

TEST_F(NatsFaults, TheRefusalsOfABusyReplicaAreTriedAgain) {
  jetstream api{options};
  const auto verdict_on = [&](int code) {
    const std::string body = R"({"error": {"description": "no", "err_code": )" + std::to_string(code) + "}}";
    return api.interpret({nats_reply::outcome::answered, body}, "subject", api.start());
  };
  for (const int code : {10158, 10163, 10164, 10167}) {
    EXPECT_FALSE(verdict_on(code)) << code;
  }
  EXPECT_TRUE(verdict_on(JSStreamWrongLastSequenceErr));
}

TEST_F(NatsFaults, AStampOutlastsReadsAndNoWrite) {
  ASSERT_TRUE(node.journals->append("r.1", 1, "one"));
  const auto first = node.journals->stamps();
  ASSERT_TRUE(first.contains("r.1"));
  EXPECT_THAT(entries_of(*node.journals, "r.1"), ElementsAre("one"));
  EXPECT_EQ(node.journals->stamps(), first);
  node.journals->remove("r.1");
  ASSERT_TRUE(node.journals->append("r.1", 1, "one"));
  const auto second = node.journals->stamps();
  EXPECT_NE(second, first);
  ASSERT_TRUE(node.journals->append("r.1", 2, "two"));
  EXPECT_NE(node.journals->stamps(), second);
}

TEST(NatsLimits, ASmallMaxPayloadIsRespected) {
  const nats_server server{"max_payload: 4096"};
  const auto node = connect_nats({.url = server.url()});
  const std::string bytes = noise(50'000);
  mailbox box{*node.messages, "news"};
  node.messages->publish("news", bytes);
  ASSERT_TRUE(node.journals->append("r", 1, bytes));
  EXPECT_TRUE(box.next() == bytes);
  EXPECT_TRUE(entries_of(*node.journals, "r").at(0) == bytes);
}

TEST(NatsCluster, TwoClaimantsNeverShareAPositionThoughTheLeaderIsKilled) {
  constexpr position count = 300;
  nats_cluster cluster;
  const nats_options options{.url = cluster.url(), .wait_for_server = true};
  std::atomic<position> reached = 0;
  std::promise<void> halfway;
  const auto claim = [&](const std::string& name) {
    const auto node = connect_nats(options);
    std::vector<position> won;
    for (position at = 1; at <= count; ++at) {
      if (patiently([&] { return node.journals->append("r", at, name + std::to_string(at)); })) {
        won.push_back(at);
      }
      if (++reached == count / 2) {
        halfway.set_value();
      }
    }
    return won;
  };
  auto first = std::async(std::launch::async, claim, "a");
  auto second = std::async(std::launch::async, claim, "b");
  ASSERT_EQ(halfway.get_future().wait_for(90s), std::future_status::ready);
  const value info = stream_info(cluster.url(), "mkfan~default~journal~r");
  EXPECT_EQ(info["config"]["num_replicas"].integer_or(0), 3);
  cluster.named(info["cluster"]["leader"].text()).kill();
  EXPECT_LT(reached, 2 * count);

  std::vector<std::string> claimed(count);
  for (const auto& [name, won] : {std::pair{"a", first.get()}, std::pair{"b", second.get()}}) {
    for (const position at : won) {
      claimed.at(at - 1) += name + std::to_string(at);
    }
  }
  const auto reader = connect_nats(options);
  EXPECT_EQ(patiently([&] { return entries_of(*reader.journals, "r"); }), claimed);
}

TEST(NatsCluster, RivalsStartARunOnce) {
  const nats_cluster cluster;
  const nats_options options{.url = cluster.url(), .wait_for_server = true};
  const std::array nodes{connect_nats(options), connect_nats(options), connect_nats(options)};
  for (const std::string run : {"r1", "r2", "r3", "r4", "r5"}) {
    std::vector<std::future<bool>> tries(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      tries[i] = std::async(std::launch::async, [&, i] {
        return patiently([&] { return nodes.at(i).journals->append(run, 1, std::to_string(i)); });
      });
    }
    std::vector<std::string> winners;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (tries[i].get()) {
        winners.push_back(std::to_string(i));
      }
    }
    EXPECT_EQ(winners.size(), 1);
    EXPECT_EQ(patiently([&] { return entries_of(*nodes[0].journals, run); }), winners);
  }
}

}  // namespace
}  // namespace mkfan
