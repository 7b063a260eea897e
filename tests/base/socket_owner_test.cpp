#include "base/os/socket_owner.hpp"

#include <arpa/inet.h>
#include <gtest/gtest.h>

#include "base/os/descriptor.hpp"

namespace mkfan {
namespace {

class SocketOwner : public testing::Test {
protected:
  void SetUp() override {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* any = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    ASSERT_EQ(bind(listener_.get(), any, size), 0);
    ASSERT_EQ(listen(listener_.get(), 1), 0);
    ASSERT_EQ(getsockname(listener_.get(), any, &size), 0);
    server_end_.port = ntohs(address.sin_port);
    ASSERT_EQ(connect(client_.get(), any, size), 0);
    ASSERT_EQ(getsockname(client_.get(), any, &size), 0);
    client_end_.port = ntohs(address.sin_port);
  }

  descriptor listener_{socket(AF_INET, SOCK_STREAM, 0)};
  descriptor client_{socket(AF_INET, SOCK_STREAM, 0)};
  tcp_end server_end_{"127.0.0.1"};
  tcp_end client_end_{"127.0.0.1"};
};

TEST_F(SocketOwner, IsWhoeverConnectedAlsoOnceTheyHaveSentAll) {
  EXPECT_EQ(socket_owner(client_end_, server_end_), geteuid());
  ASSERT_EQ(shutdown(client_.get(), SHUT_WR), 0);
  EXPECT_EQ(socket_owner(client_end_, server_end_), geteuid());
}

TEST_F(SocketOwner, IsNobodyOnceTheSocketIsClosed) {
  client_.close();
  EXPECT_EQ(socket_owner(client_end_, server_end_), std::nullopt);
}

TEST_F(SocketOwner, IsNotWhoeverListensOnThePort) {
  EXPECT_EQ(socket_owner(server_end_, {"127.0.0.1", 1}), std::nullopt);
}

}  // namespace
}  // namespace mkfan
