#pragma once

#include <openssl/evp.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "tests/wire/ports/helpers.hpp"

namespace mkfan {

/// An NKey, the Ed25519 key of an operator, an account or a user, and the JWTs that it signs.
class nats_identity {
public:
  enum kind : std::uint8_t { account = 0, operator_ = 14 << 3, user = 20 << 3 };

  nats_identity(kind role, unsigned seed)
      : role_{role},
        secret_{noise(key_bytes, seed)},
        key_{EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, raw(secret_), key_bytes),
             EVP_PKEY_free} {}

  [[nodiscard]] std::string public_key() const {
    std::string bytes(key_bytes, '\0');
    std::size_t size = key_bytes;
    EVP_PKEY_get_raw_public_key(key_.get(), raw(bytes), &size);
    return spell(static_cast<char>(role_) + bytes);
  }

  /// A JWT about `subject`, whose `nats` claim has these `fields`.
  [[nodiscard]] std::string issue(const nats_identity& subject, const std::string& fields) const {
    const std::string claims = R"({"iat": 1, "iss": ")" + public_key() + R"(", "sub": ")" +
                               subject.public_key() + R"(", "nats": {"version": 2, )" + fields + "}}";
    std::string signed_part = base64url(R"({"typ": "JWT", "alg": "ed25519-nkey"})") + "." + base64url(claims);
    std::string signature(2 * key_bytes, '\0');
    std::size_t size = signature.size();
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> signer{EVP_MD_CTX_new(), EVP_MD_CTX_free};
    EVP_DigestSignInit(signer.get(), nullptr, nullptr, nullptr, key_.get());
    EVP_DigestSign(signer.get(), raw(signature), &size, raw(signed_part), signed_part.size());
    return signed_part + "." + base64url(signature);
  }

  /// The text of a `.creds` file.
  [[nodiscard]] std::string credentials(const std::string& jwt) const {
    constexpr int seed_kind = 18 << 3;
    const std::string prefix{static_cast<char>(seed_kind | role_ >> 5), static_cast<char>(role_ << 3)};
    return "-----BEGIN NATS USER JWT-----\n" + jwt + "\n------END NATS USER JWT------\n\n" +
           "-----BEGIN USER NKEY SEED-----\n" + spell(prefix + secret_) +
           "\n------END USER NKEY SEED------\n";
  }

private:
  static constexpr std::size_t key_bytes = 32;

  static unsigned char* raw(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

  static std::string base64url(std::string bytes) {
    std::string text(bytes.size() * 2 + 4, '\0');
    text.resize(EVP_EncodeBlock(raw(text), raw(bytes), static_cast<int>(bytes.size())));
    std::erase(text, '=');
    std::ranges::replace(text, '+', '-');
    std::ranges::replace(text, '/', '_');
    return text;
  }

  /// Base32 of the bytes and their CRC-16/XMODEM.
  static std::string spell(std::string bytes) {
    unsigned crc = 0;
    for (const unsigned char byte : bytes) {
      crc ^= byte << 8U;
      for (int bit = 0; bit < 8; ++bit) {
        crc = (crc & 0x8000U) != 0 ? crc << 1U ^ 0x1021U : crc << 1U;
      }
    }
    bytes += {static_cast<char>(crc), static_cast<char>(crc >> 8U)};
    std::string text;
    for (std::size_t bit = 0; bit < bytes.size() * 8; bit += 5) {
      const unsigned pair = raw(bytes)[bit / 8] << 8U | raw(bytes)[bit / 8 + 1];
      text += "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[pair >> (11 - bit % 8) & 31U];
    }
    return text;
  }

  kind role_;
  std::string secret_;
  std::shared_ptr<EVP_PKEY> key_;
};

}  // namespace mkfan
