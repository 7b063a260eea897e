#pragma once

#include <memory>
#include <vector>

#include "runtime/interpreter/task.hpp"

namespace mkfan {

/// Whether the request can share a call. Not if its text could pass for a pack's frame, or it wants reasoning
/// of its own.
[[nodiscard]] bool suits_a_pack(const model_request& request);

/// One row's part of a pack's reply and of its bill, as the answer to the request that it would make alone.
struct row_share {
  std::size_t index = 0;
  request_id request;
  std::vector<std::string> cuts;
  call_result reply;
};

/// How a pack has ended. Rows with no share go alone, unless it is halved.
struct unpacking {
  std::vector<row_share> shares;
  bool is_halved = false;
};

/// A task that asks for several rows of a plain `over` in one call. The rows' own tasks know nothing of it:
/// each is later given its share, so it replays, traces and retries like a row that was asked alone.
class pack {
public:
  struct row {
    std::size_t index = 0;
    value item;
  };

  pack(std::shared_ptr<const plan> shared, std::vector<row> rows)
      : plan_{std::move(shared)}, rows_{std::move(rows)} {}

  void give(call_result reply);
  /// @throws missing_chunk
  [[nodiscard]] std::variant<call_request, unpacking> advance(content_source& content);

private:
  struct member {
    std::size_t index = 0;
    call_request alone;

    [[nodiscard]] const model_request& asked() const { return std::get<model_request>(alone.what); }
  };

  void gather(content_source& content);
  [[nodiscard]] call_request ask() const;
  [[nodiscard]] unpacking share_out(const call_result& reply) const;

  std::shared_ptr<const plan> plan_;
  std::vector<row> rows_;
  std::size_t gathered_ = 0;
  std::vector<member> members_;
  std::optional<call_result> reply_;
};

}  // namespace mkfan
