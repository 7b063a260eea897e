#include "frontends/agent/console/conversation.hpp"

#include <filesystem>

#include "base/diagnostic.hpp"
#include "base/files/atomic_file.hpp"
#include "base/files/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "client/store/start.hpp"
#include "runtime/value/format.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr std::int64_t conversation_format = 1;
constexpr std::size_t most_conversation_bytes = 256U << 20;

}  // namespace

value_list conversation::recent(std::size_t most_chars) const {
  value_list latest;
  std::size_t used = 0;
  for (auto each = turns.rbegin(); each != turns.rend(); ++each) {
    const std::string user = format_value(each->message, no_chunks(), most_chars / 2).text;
    const std::string console = format_value(each->reply, no_chunks(), most_chars / 2).text;
    used += count_code_points(user) + count_code_points(console);
    if (used > most_chars) {
      break;
    }
    latest.emplace_back(value_map{{"user", user}, {"console", console}});
  }
  std::reverse(latest.begin(), latest.end());
  return latest;
}

void conversation::save() const {
  value_list said;
  for (const turn& each : turns) {
    said.emplace_back(value_map{{"message", each.message}, {"reply", each.reply}});
  }
  const value document =
      value_map{{"format", conversation_format},
                {"turns", std::move(said)},
                {"draft", draft ? value_map{{"name", draft->name}, {"source", draft->source}} : value{}}};
  std::filesystem::create_directories(std::filesystem::path{path}.parent_path());
  write_atomically(path, to_json(document) + "\n", 0600);
}

std::string conversations_folder(const std::string& state_folder, const std::string& workspace) {
  return std::filesystem::path{state_folder} / "conversations" / content_hash(workspace);
}

conversation new_conversation(const std::string& folder) {
  return {folder + "/" + new_run_id() + ".json"};
}

conversation latest_conversation(const std::string& folder) {
  const std::vector<std::string> paths = files_in(folder, {".json"});
  if (paths.empty()) {
    throw input_error{{.code = "no-conversation",
                       .message = "there is no earlier conversation in this workspace",
                       .remedy = "leave --continue out"}};
  }
  conversation found{*std::max_element(paths.begin(), paths.end(), [](const auto& a, const auto& b) {
    return std::filesystem::last_write_time(a) < std::filesystem::last_write_time(b);
  })};
  const value document = parse_json(read_document(found.path, most_conversation_bytes)).value_or(value{});
  if (document["format"] != value{conversation_format}) {
    throw input_error{{.code = "bad-conversation",
                       .where = {found.path},
                       .message = "the conversation is damaged, or was written by a newer mkfan",
                       .remedy = "leave --continue out"}};
  }
  for (const value& each : document["turns"].items()) {
    found.turns.push_back({each["message"].text(), each["reply"].text()});
  }
  if (const value& draft = document["draft"]; !draft.is_null()) {
    found.draft = {draft["name"].text(), draft["source"].text()};
  }
  return found;
}

}  // namespace mkfan
