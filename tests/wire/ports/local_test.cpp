#include "wire/local/local.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>

#include <csignal>
#include <future>
#include <sstream>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/wire/ports/helpers.hpp"
#include "wire/local/host_claim.hpp"
#include "wire/local/run_lock.hpp"

namespace mkfan {
namespace {

namespace fs = std::filesystem;

class LocalStore : public testing::Test {
protected:
  void overwrite(const std::string& file, std::size_t offset, const std::string& bytes) const {
    std::fstream out{state + file, std::ios::in | std::ios::out | std::ios::binary};
    out.seekp(static_cast<std::streamoff>(offset)) << bytes;
  }

  void damage(const std::string& file, const std::string& text) const {
    std::ostringstream content;
    content << std::ifstream{state + file}.rdbuf();
    overwrite(file, content.str().find(text), "X");
  }

  scratch_folder scratch;
  std::string state = scratch / "state/mkfan";
};

/// Makes writes fail as they do on a full disk.
class file_size_limit {
public:
  explicit file_size_limit(rlim_t bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~file_size_limit() { ::setrlimit(RLIMIT_FSIZE, &before_); }

private:
  rlimit before_{};
};

TEST_F(LocalStore, ReadingCreatesNothing) {
  const auto node = open_local(state);
  EXPECT_EQ(node.journals->last("r"), 0);
  EXPECT_FALSE(node.journals->append("r", 2, "late"));
  EXPECT_THAT(node.keys->list("run"), IsEmpty());
  EXPECT_FALSE(is_run_locked(state, "r"));
  node.keys->erase("run.r");
  node.journals->remove("r");
  EXPECT_TRUE(fs::is_empty(scratch.path()));
}

TEST_F(LocalStore, EverythingIsTheOwnersAlone) {
  const auto node = open_local(state);
  const auto lock = try_lock_run(state, "r");
  ASSERT_TRUE(node.journals->append("r", 1, "entry"));
  node.keys->put("run.r", "");
  for (const auto& entry : fs::recursive_directory_iterator{scratch.path()}) {
    EXPECT_EQ(entry.status().permissions() & ~fs::perms::owner_all, fs::perms::none) << entry;
  }
}

TEST_F(LocalStore, AnAppendSurvivesSigkillAndTheLockDoesNot) {
  const auto die_after_appending = [&] {
    const auto lock = try_lock_run(state, "r");
    const auto node = open_local(state);
    if (lock && node.journals->append("r", 1, "one") && node.journals->append("r", 2, "two")) {
      std::raise(SIGKILL);
    }
  };
  GTEST_FLAG_SET(death_test_style, "fast");  // The other style would give the child a folder of its own.
  EXPECT_EXIT(die_after_appending(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_THAT(entries_of(*open_local(state).journals, "r"), ElementsAre("one", "two"));
  EXPECT_TRUE(try_lock_run(state, "r"));
}

TEST_F(LocalStore, AFullDiskLosesNothingAndTheRunGoesOnAfterwards) {
  const auto node = open_local(state);
  std::vector<std::string> stored;
  {
    const file_size_limit full{300'000};
    const auto fill = [&] {
      for (unsigned at = 1; node.journals->append("r", at, noise(20'000, at)); ++at) {
        stored.push_back(noise(20'000, at));
      }
    };
    EXPECT_THAT(failure_of(fill), AllOf(HasSubstr("r.db"), HasSubstr("free space")));
    ASSERT_THAT(stored, Not(IsEmpty()));
    EXPECT_TRUE(entries_of(*open_local(state).journals, "r") == stored);
  }
  EXPECT_TRUE(node.journals->append("r", stored.size() + 1, "more"));
}

TEST_F(LocalStore, OnlyTheFirstHostToClaimItMayOpenIt) {
  EXPECT_FALSE(is_network_folder("/proc/no/such/folder"));
  claim_store(state, "first.example");
  claim_store(state, "second.example");
  require_own_store(state, "first.example", {});
  EXPECT_THAT(failure_of([&] { (void)open_local(state); }),
              AllOf(HasSubstr("'first.example'"), HasSubstr("remove " + state + "/host")));
  fs::remove(state + "/host");
  EXPECT_TRUE(open_local(state).journals->append("r", 1, "one"));
}

TEST_F(LocalStore, AWriteWaitsForAnothersCheckpoint) {
  const port_set node = open_local(state);
  node.keys->put("a", "1");
  std::future<void> write;
  {
    const file_descriptor log = open_file(state + "/keys.db-wal", O_RDWR);
    ASSERT_EQ(::flock(log.get(), LOCK_EX | LOCK_NB), 0);
    write = std::async(std::launch::async, [&] { open_local(state).keys->put("a", "2"); });
    EXPECT_EQ(write.wait_for(100ms), std::future_status::timeout);
    EXPECT_EQ(node.keys->get("a"), "1");
  }
  write.get();
  EXPECT_EQ(node.keys->get("a"), "2");
}

TEST_F(LocalStore, AStampOutlastsReadsAndNoWrite) {
  const auto stamps = [&] { return open_local(state).journals->stamps(); };
  ASSERT_TRUE(open_local(state).journals->append("r.1", 1, "one"));
  fs::last_write_time(state + "/runs/r=1.db", fs::file_time_type::clock::now() - 1h);
  const auto before = stamps();
  ASSERT_TRUE(before.contains("r.1"));
  EXPECT_EQ(open_local(state).journals->last("r.1"), 1);
  EXPECT_EQ(stamps(), before);
  {
    const port_set writer = open_local(state);
    ASSERT_TRUE(writer.journals->append("r.1", 2, "two"));
    EXPECT_THAT(stamps(), IsEmpty());
  }
  EXPECT_NE(stamps(), before);
}

TEST_F(LocalStore, DamageIsNamedAndSparesTheRest) {
  {
    const auto node = open_local(state);
    ASSERT_TRUE(node.journals->append("r", 1, "first entry") &&
                node.journals->append("r", 2, "second entry"));
    node.blobs->put("r", content_hash("some blob"), "some blob");
    node.keys->put("run.r", "some value");
  }
  damage("/runs/r.db", "second entry");
  damage("/runs/r.db", "some blob");
  damage("/keys.db", "some value");
  const auto node = open_local(state);
  EXPECT_THAT(failure_of([&] { entries_of(*node.journals, "r"); }), HasSubstr("r.db is damaged: entry 2"));
  EXPECT_THAT(failure_of([&] { (void)node.blobs->get("r", content_hash("some blob")); }),
              HasSubstr("damaged"));
  EXPECT_THAT(failure_of([&] { (void)node.keys->get("run.r"); }), HasSubstr("damaged: key run.r"));
  EXPECT_THAT(entries_of(*node.journals, "r", 1, 1), ElementsAre("first entry"));
}

TEST_F(LocalStore, ARunWhoseFileIsRuinedCanBeRemoved) {
  ASSERT_TRUE(open_local(state).journals->append("r", 1, "entry"));
  overwrite("/runs/r.db", 0, noise(200));
  const auto node = open_local(state);
  EXPECT_THAT(failure_of([&] { (void)node.journals->last("r"); }), HasSubstr("r.db is damaged"));
  node.journals->remove("r");
  EXPECT_TRUE(fs::is_empty(state + "/runs"));
}

TEST_F(LocalStore, ANewerFormatIsRefusedByNameAndLeftAlone) {
  constexpr std::size_t last_byte_of_user_version = 63;
  ASSERT_TRUE(open_local(state).journals->append("r", 1, "entry"));
  overwrite("/runs/r.db", last_byte_of_user_version, "\x07");
  const auto node = open_local(state);
  EXPECT_THAT(failure_of([&] { (void)node.journals->last("r"); }), HasSubstr("r.db has store format 7"));
  EXPECT_THAT(failure_of([&] { node.journals->remove("r"); }), HasSubstr("upgrade mkfan"));
}

TEST_F(LocalStore, ManyRunsShareAFewDescriptors) {
  const auto node = open_local(state);
  for (int i = 0; i < 100; ++i) {
    ASSERT_TRUE(node.journals->append(std::to_string(i), 1, "entry"));
  }
  EXPECT_LT(std::distance(fs::directory_iterator{"/proc/self/fd"}, {}), 200);
  EXPECT_TRUE(node.journals->append("0", 2, "entry"));
}

TEST_F(LocalStore, OneDriverHoldsARun) {
  auto lock = try_lock_run(state, "r");
  ASSERT_TRUE(lock);
  EXPECT_FALSE(try_lock_run(state, "r"));
  EXPECT_TRUE(try_lock_run(state, "other"));
  EXPECT_TRUE(is_run_locked(state, "r"));
  lock.reset();
  EXPECT_FALSE(is_run_locked(state, "r"));
}

TEST_F(LocalStore, AProbeNeverKeepsADriverOut) {
  const std::jthread prober{[&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      (void)is_run_locked(state, "r");
    }
  }};
  for (int i = 0; i < 2000; ++i) {
    ASSERT_TRUE(try_lock_run(state, "r"));
  }
}

TEST(DefaultStateDir, FollowsTheEnvironment) {
  ::setenv("MKFAN_STATE_DIR", "chosen", 1);
  ::setenv("XDG_STATE_HOME", "/state", 1);
  ::setenv("HOME", "/home/someone", 1);
  EXPECT_EQ(default_state_dir(), "chosen");
  ::unsetenv("MKFAN_STATE_DIR");
  EXPECT_EQ(default_state_dir(), "/state/mkfan");
  ::setenv("XDG_STATE_HOME", "relative", 1);
  EXPECT_EQ(default_state_dir(), "/home/someone/.local/state/mkfan");
  ::unsetenv("HOME");
  EXPECT_THAT(failure_of<input_error>([] { (void)default_state_dir(); }), HasSubstr("--state-dir"));
}

}  // namespace
}  // namespace mkfan
