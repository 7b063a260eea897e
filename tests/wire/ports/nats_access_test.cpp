#include <fmt/core.h>

#include "base/diagnostic.hpp"
#include "tests/support/certificate.hpp"
#include "tests/support/nats_server.hpp"
#include "tests/wire/ports/helpers.hpp"
#include "tests/wire/ports/nats_identity.hpp"
#include "wire/nats/dial.hpp"

namespace mkfan {
namespace {

void expect_admitted(const nats_options& options) {
  const auto node = connect_nats(options);
  node.keys->put("run.r", "value");
  EXPECT_EQ(node.keys->get("run.r"), "value");
  settle(*node.messages);
}

/// Even a worker gives up, for waiting would not help.
std::string refusal(nats_options options) {
  options.wait_for_server = true;
  options.stop_waiting = [] {
    ADD_FAILURE() << "it waited";
    return true;
  };
  return failure_of([&] { (void)connect_nats(options); });
}

std::string bad_option(const nats_options& options) {
  return failure_of<input_error>([&] { (void)connect_nats(options); });
}

TEST(NatsAccess, UserAndPassword) {
  const nats_server server{"authorization { user: ada, password: s3cret }"};
  const auto url_with = [&](const char* secret) {
    return fmt::format("nats://ada:{}@127.0.0.1:{}", secret, server.port());
  };
  expect_admitted({.url = server.url(), .user = "ada", .password = "s3cret"});
  expect_admitted({.url = url_with("s3cret")});
  EXPECT_THAT(refusal({.url = server.url()}), HasSubstr("refused access"));
  EXPECT_THAT(refusal({.url = url_with("wr0ng")}), AllOf(HasSubstr(server.url()), Not(HasSubstr("wr0ng"))));
}

TEST(NatsAccess, Token) {
  const nats_server server{"authorization { token: s3cret }"};
  expect_admitted({.url = server.url(), .token = "s3cret"});
  EXPECT_THAT(refusal({.url = server.url(), .token = "wr0ng"}),
              AllOf(HasSubstr("refused access"), Not(HasSubstr("wr0ng"))));
}

/// A server that admits the users whom one account has signed for.
class NatsCredentials : public testing::Test {
protected:
  [[nodiscard]] nats_options with_file(const std::string& text) const {
    std::ofstream{server.folder() / "user.creds"} << text;
    return {.url = server.url(), .credentials_file = server.folder() / "user.creds"};
  }

  const nats_identity root{nats_identity::operator_, 1};
  const nats_identity system{nats_identity::account, 2};
  const nats_identity team{nats_identity::account, 3};
  const nats_identity member{nats_identity::user, 4};
  const std::string unlimited = R"("subs": -1, "data": -1, "payload": -1)";
  const std::string jwt = team.issue(member, R"("type": "user", )" + unlimited);
  const nats_server server{fmt::format(
      "operator: \"{0}\"\nsystem_account: {1}\nresolver: MEMORY\nresolver_preload {{ {1}: \"{2}\", {3}: "
      "\"{4}\" }}",
      root.issue(root, R"("type": "operator")"), system.public_key(),
      root.issue(system, R"("type": "account")"), team.public_key(),
      root.issue(
          team,
          R"("type": "account", "limits": {"conn": -1, "imports": -1, "streams": -1, "disk_storage": -1, )" +
              unlimited + "}"))};
};

TEST_F(NatsCredentials, OnlyTheUsersOwnKeyIsAdmitted) {
  const nats_identity stranger{nats_identity::user, 5};
  expect_admitted(with_file(member.credentials(jwt)));
  EXPECT_THAT(bad_option(with_file("-----BEGIN NATS USER JWT-----\r\n")), HasSubstr("Windows line endings"));
  EXPECT_THAT(refusal(with_file(stranger.credentials(jwt))), HasSubstr("refused access"));
  EXPECT_THAT(refusal(with_file("not credentials")), HasSubstr("cannot log in"));
}

// The server picks the nonce, and one in 256 gives a signature that NATS.c 3.4 leaves out.
TEST_F(NatsCredentials, NoSoundLoginIsRefused) {
  const nats_options options = with_file(member.credentials(jwt));
  for (int login = 0; login < 1000; ++login) {
    ASSERT_NO_THROW((void)dial(options, "test")) << "login " << login;
  }
}

TEST(NatsAccess, TlsChecksBothSides) {
  const scratch_folder keys;
  make_certificate(keys, "server", "DNS:localhost");
  make_certificate(keys, "client", "DNS:client");
  const nats_server server{
      fmt::format(R"(tls {{ cert_file: "{}", key_file: "{}", ca_file: "{}", verify: true, timeout: 10 }})",
                  keys / "server.pem", keys / "server.key", keys / "client.pem")};
  const nats_options sound{.url = fmt::format("tls://localhost:{}", server.port()),
                           .ca_file = keys / "server.pem",
                           .certificate_file = keys / "client.pem",
                           .key_file = keys / "client.key"};
  expect_admitted(sound);

  auto other_authority = sound;
  other_authority.ca_file = keys / "client.pem";
  EXPECT_THAT(refusal(other_authority), HasSubstr("TLS"));
  auto other_host = sound;
  other_host.url = server.url();
  EXPECT_THAT(refusal(other_host), HasSubstr("TLS"));
  EXPECT_THAT(
      failure_of([&] {
        (void)connect_nats({.url = sound.url, .ca_file = sound.ca_file, .word = command_line_wording});
      }),
      HasSubstr("--nats-cert"));
}

TEST(NatsAccess, AServerThatDoesNotSpeakFirstMayWantTlsFirst) {
  const nats_server server;
  server.freeze();
  EXPECT_THAT(failure_of([&] { (void)connect_nats({.url = server.url()}); }),
              AllOf(HasSubstr("no greeting"), HasSubstr("handshake_first"), HasSubstr("SNI")));
}

TEST(NatsAccess, ATlsUrlNeverFallsBackToPlainText) {
  const nats_server server;
  EXPECT_THAT(refusal({.url = fmt::format("tls://127.0.0.1:{}", server.port())}),
              HasSubstr("does not offer TLS"));
}

TEST(NatsAccess, TheDocumentedPermissionsSufficeAndADenialIsNamed) {
  const nats_server server{R"(authorization { users: [
    {user: ada, password: p, permissions: {
      publish: ["mkfan.team.>", "$JS.API.INFO", "$JS.API.STREAM.>"], subscribe: ["mkfan.team.>"]}}]})"};
  expect_admitted({.url = server.url(), .name_space = "team", .user = "ada", .password = "p"});
  EXPECT_THAT(refusal({.url = server.url(), .name_space = "other", .user = "ada", .password = "p"}),
              HasSubstr("Permissions Violation"));
}

TEST(NatsAccess, JetStreamMustBeOn) {
  const nats_server server{"", false};
  EXPECT_THAT(refusal({.url = server.url()}), HasSubstr("has JetStream off"));
}

TEST(NatsAccess, NamespacesShareAServerAndNothingElse) {
  const nats_server server;
  const auto ours = connect_nats({.url = server.url(), .name_space = "a"});
  const auto colleague = connect_nats({.url = server.url(), .name_space = "a"});
  const auto theirs = connect_nats({.url = server.url(), .name_space = "b"});
  ASSERT_TRUE(ours.journals->append("r", 1, "ours"));
  ours.keys->put("run.r", "");
  EXPECT_TRUE(theirs.journals->append("r", 1, "theirs"));
  EXPECT_THAT(theirs.keys->list("run"), IsEmpty());

  mailbox box{*colleague.messages, "news"};
  settle(*colleague.messages);
  theirs.messages->publish("news", "theirs");
  settle(*theirs.messages);
  ours.messages->publish("news", "ours");
  EXPECT_EQ(box.next(), "ours");
}

TEST(NatsAccess, BadOptionsAreNamedWithoutSecrets) {
  const nats_server server;
  const std::string url = server.url();
  const std::string absent = server.folder() / "absent";
  EXPECT_THAT(bad_option({.url = url, .name_space = "a.b"}), HasSubstr("not a valid namespace"));
  EXPECT_THAT(bad_option({.url = url, .credentials_file = absent}), HasSubstr("cannot read"));
  EXPECT_THAT(bad_option({.url = url, .ca_file = server.folder() / "server.conf"}), HasSubstr("server.conf"));
  EXPECT_THAT(bad_option({.url = url, .key_file = absent}), HasSubstr("--nats-cert"));
  EXPECT_THAT(bad_option({.url = url, .password = "s3cret"}), HasSubstr("--nats-user"));
  EXPECT_THAT(bad_option({.url = fmt::format("http://ada:s3cret@127.0.0.1:{}", server.port())}),
              AllOf(HasSubstr("not a NATS URL"), Not(HasSubstr("s3cret"))));
  EXPECT_EQ(without_secrets("nats://ada:a,b@c@one:4222,nats://two"), "nats://one:4222,nats://two");
}

}  // namespace
}  // namespace mkfan
