#include "actors/worker/fencing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/hash.hpp"

namespace mkfan {
namespace {

constexpr std::size_t nonce_digits = 12;

/// Nothing for a call that is the only one of its kind.
std::optional<std::size_t> shared_bytes_of(const model_request& asked) {
  const std::optional<std::size_t> marked = asked.user.shared_bytes();
  return marked || asked.call.rows == 1 ? marked : 0;
}

/// Those of the fences in the shared part. Each follows from the value that it is around, so a model that has
/// seen one knows nothing of the nonce that its own reply will get.
std::vector<std::string> stable_nonces(const fenced_text& user, const pb::Call& record) {
  std::vector<std::string> nonces;
  for (const auto& [start, end] : user.fences()) {
    if (start < record.shared_bytes()) {
      const std::string digest = sha256(std::string_view{user.text()}.substr(start, end - start));
      nonces.push_back(sha256(record.shared_nonce() + digest).substr(0, nonce_digits));
    }
  }
  return nonces;
}

}  // namespace

void choose_nonce(const model_request& asked, const std::function<std::uint64_t()>& random,
                  pb::Call& record) {
  if (asked.user.has_fence()) {
    do {
      record.set_nonce(fmt::format("{:0{}x}", random() >> 16, nonce_digits));
    } while (!asked.user.accepts(record.nonce()));
  }
}

void share_prefix(const model_request& asked, std::uint64_t run_uid, pb::Call& record) {
  if (const std::optional<std::size_t> bytes = shared_bytes_of(asked)) {
    record.set_shared_bytes(*bytes);
    record.set_shared_nonce(fmt::format("{:016x}", run_uid));
  }
}

void apply_fences(model_request& asked, const pb::Call& record) {
  const fenced_text& user = asked.user;
  model_call& call = asked.call;
  std::vector<std::string> stable = stable_nonces(user, record);
  // A reply or a tool may have passed a stable nonce on. With it, a value could pose as a fence's end.
  const bool is_quoted =
      !std::ranges::all_of(stable, [&](const std::string& nonce) { return user.accepts(nonce); });
  if (is_quoted) {
    stable.clear();
  }
  call.user = user.render(record.nonce(), stable);
  call.caches_prefix = !record.shared_nonce().empty();
  call.shared_bytes = is_quoted ? 0
                                : std::min<std::size_t>(record.shared_bytes(), user.text().size()) +
                                      stable.size() * fenced_text::markup_bytes(nonce_digits);
  const std::optional<std::size_t> shared = shared_bytes_of(asked);
  call.forgone_bytes = shared && !call.caches_prefix ? call.system.size() + *shared : 0;
  call.forgone_to_nonce = call.forgone_bytes > 0 && user.has_fence() && user.fences().front().first < *shared;
}

}  // namespace mkfan
