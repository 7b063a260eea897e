#include "client/inspect/abridged.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace mkfan {
namespace {

class abridger {
public:
  abridger(chunk_source& chunks, abridgement most) : chunks_{chunks}, most_{most} {}

  [[nodiscard]] value operator()(const value& content) {
    if (content.if_map() != nullptr) {
      value_map entries;
      for (const auto& [key, each] : content.entries()) {
        entries.set(key, (*this)(each));
      }
      return entries;
    }
    return content.is_list() ? items_of(content) : start_of(content);
  }

private:
  static constexpr std::size_t most_of_one_list = 100;

  [[nodiscard]] value items_of(const value& list) {
    list_reader items{list, chunks_};
    std::size_t shown = std::min(items.size(), most_.items);
    if (list.if_chunked() != nullptr) {
      shown = std::min({shown, most_of_one_list, items_left_});
      items_left_ -= shown;
    }
    value_list head;
    for (std::size_t index = 0; index < shown; ++index) {
      head.push_back((*this)(items.at(index)));
    }
    if (shown < items.size()) {
      head.emplace_back(fmt::format("… {} more", items.size() - shown));
    }
    return head;
  }

  [[nodiscard]] value start_of(const value& scalar) const {
    const std::string_view start = first_code_points(scalar.text(), most_.chars);
    return start.size() < scalar.text().size() ? value{std::string{start} + "…"} : scalar;
  }

  chunk_source& chunks_;
  abridgement most_;
  std::size_t items_left_ = 2000;  ///< Over all lists, because nested ones multiply.
};

}  // namespace

value abridged(const value& content, chunk_source& chunks, abridgement most) {
  return abridger{chunks, most}(content);
}

}  // namespace mkfan
