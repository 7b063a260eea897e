#include "frontends/cli/views/trace_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/human.hpp"
#include "base/text.hpp"
#include "frontends/cli/views/fitted_line.hpp"
#include "frontends/terminal/report.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr std::size_t branches_in_tree = 5;
constexpr std::size_t preview_chars = 200;

struct tree_node {
  std::vector<std::pair<std::string, style>> pieces;
  std::vector<tree_node> below;

  tree_node& add(std::string text, style look = style::plain) {
    if (!text.empty()) {
      pieces.emplace_back(pieces.empty() ? std::move(text) : "  " + text, look);
    }
    return *this;
  }
};

std::string draw(const std::vector<tree_node>& nodes, const std::string& indent, std::size_t width,
                 palette paint) {
  std::string text;
  for (const tree_node& node : nodes) {
    const bool is_last = &node == &nodes.back();
    fitted_line line{width, paint};
    line.add(indent + (is_last ? "└─ " : "├─ "), style::dim);
    for (const auto& [piece, look] : node.pieces) {
      line.add(piece, look);
    }
    text += line.text() + "\n" + draw(node.below, indent + (is_last ? "   " : "│  "), width, paint);
  }
  return text;
}

style look_of(const value& status) {
  const std::string& name = status.text();
  return style_of_status(name == "ok" ? "done" : name == "failed" ? "halt" : name);
}

std::string spelled(const value& content) {
  return content.if_string() != nullptr ? content.text() : to_json(content);
}

std::string preview(const value& content) {
  const std::string text = content.is_null() ? "" : spelled(content);
  const std::string_view head = first_code_points(text, preview_chars);
  return fmt::format("{}{}", head, head.size() < text.size() ? "…" : "");
}

std::string tokens_text(std::uint64_t tokens) {
  return tokens > 0 ? counted(tokens, "token") : "";
}

tree_node group_node(const value& group) {
  const std::uint64_t total = as_count(group["total"]);
  tree_node node;
  node.add(group["kind"].text() == "fold" ? counted(total, "call") + " to fold"
                                          : counted(total, "branch", "branches"));
  for (const char* status : {"ok", "failed", "waiting", "pending"}) {
    if (const std::uint64_t count = as_count(group[status]); count > 0) {
      node.add(human_count(count) + " " + status, look_of(status));
    }
  }
  if (const std::int64_t deeper = group["failures"].integer_or(0) - group["failed"].integer_or(0);
      deeper > 0) {
    node.add(human_count(static_cast<std::uint64_t>(deeper)) + " failed further down", style::red);
  }
  for (const value& branch : group["branches"].items()) {
    if (node.below.size() == branches_in_tree) {
      node.below.emplace_back().add(fmt::format("… to {}/{}", group["path"].text(), total - 1), style::dim);
      break;
    }
    node.below.emplace_back()
        .add(branch["branch"].text(), style::cyan)
        .add(branch["status"].text(), look_of(branch["status"]))
        .add(preview(branch["error"].truthy() ? branch["error"] : branch["output"]), style::dim);
  }
  return group["kind"].text() == "call" ? node.below.front() : node;
}

/// Hands out a task's groups to the steps that opened them.
class group_finder {
public:
  explicit group_finder(const value& groups) : groups_{groups.items()} {}

  /// Call it for each step, in order.
  [[nodiscard]] std::vector<tree_node> of_visit(const std::string& state) {
    const int visit = ++visits_[state];
    const std::string label = visit == 1 ? state : fmt::format("{}@{}", state, visit);
    std::vector<tree_node> nodes;
    for (; next_ < groups_.size(); ++next_) {
      const std::string& found = groups_[next_]["label"].text();
      if (found != label && !found.starts_with(label + "~")) {
        break;
      }
      nodes.push_back(group_node(groups_[next_]));
    }
    return nodes;
  }

  [[nodiscard]] std::vector<tree_node> rest() const {
    std::vector<tree_node> nodes;
    for (std::size_t index = next_; index < groups_.size(); ++index) {
      nodes.push_back(group_node(groups_[index]));
    }
    return nodes;
  }

private:
  const value_list& groups_;
  std::size_t next_ = 0;
  std::map<std::string, int> visits_;
};

tree_node step_node(const value& step, group_finder& groups) {
  const std::string& policy = step["policy"].text();
  const bool was_decided = step["gate"].truthy() && step["gate_via"].text() != "otherwise";
  tree_node node{.below = groups.of_visit(step["state"].text())};
  node.add(step["state"].text(), style::bold)
      .add(policy == "ok" ? "" : policy, step["to"].truthy() ? style::yellow : style::red)
      .add(step["to"].truthy() ? "→ " + step["to"].text() : "")
      .add(was_decided ? "when " + step["gate"].text() : "")
      .add(tokens_text(as_count(step["cost"]["input_tokens"]) + as_count(step["cost"]["output_tokens"])),
           style::dim)
      .add(preview(step["output"]), style::dim);
  return node;
}

std::string tree_text(const value& branch, std::size_t width, palette paint) {
  group_finder groups{branch["groups"]};
  std::vector<tree_node> steps;
  for (const value& step : branch["trace"].items()) {
    steps.push_back(step_node(step, groups));
  }
  const value_list& trace = branch["trace"].items();
  const bool ended_in_last_step = !trace.empty() && trace.back()["to"].is_null();
  if (branch["at"].truthy() && !ended_in_last_step) {
    steps.emplace_back(tree_node{.below = groups.rest()})
        .add(branch["at"].text(), style::bold)
        .add(branch["status"].text(), look_of(branch["status"]));
  }
  return draw(steps, "", width, paint);
}

std::string machine_text(const value& machine) {
  return fmt::format("{} {}{}", machine["name"].text(), machine["version"].text(),
                     machine["current"].truthy() ? "" : " (an earlier version)");
}

std::string heading(const value& branch, palette paint) {
  const value& name = branch["branch"].truthy() ? branch["branch"] : branch["run"];
  std::vector<std::string> facts{machine_text(branch["machine"]),
                                 counted(as_count(branch["tokens"]), "token")};
  if (branch["callee"].truthy()) {
    facts.front() += " calls " + machine_text(branch["callee"]);
  }
  if (branch["branch"].truthy() && branch["worker"].truthy()) {
    facts.push_back(human_duration(branch["ms"].number_or(0) / 1000) + " on " + branch["worker"].text());
  }
  fitted_line line{0, paint};
  line.add(name.text(), style::bold)
      .add("  " + branch["status"].text(), look_of(branch["status"]))
      .add(fmt::format("  {}", fmt::join(facts, " · ")), style::dim);
  return line.text() + "\n";
}

/// A label, and beside it all the lines of a text. Nothing for null.
std::string field(std::string_view label, const value& content, palette paint, style look = style::plain) {
  std::string text;
  if (!content.is_null()) {
    for (const std::string& line : split(printable(spelled(content)), '\n')) {
      text += fmt::format("{} {}\n", paint(style::dim, fmt::format("{:>9} │", text.empty() ? label : "")),
                          paint(look, line));
    }
  }
  return text;
}

std::string attempts_text(const value& call) {
  std::vector<std::string> attempts;
  for (const value& attempt : call["attempts"].items()) {
    const std::string took = human_duration(attempt["ms"].number_or(0) / 1000);
    attempts.push_back(
        attempt["status"].truthy() ? fmt::format("HTTP {} in {}", as_count(attempt["status"]), took) : took);
  }
  if (call["cached"].truthy()) {
    return "none: the reply came from the cache";
  }
  return (call["batched"].truthy() ? "a line of a batch"
                                   : fmt::format("{}", fmt::join(attempts, ", then "))) +
         (call["packed"].truthy() ? ", in a pack of " + counted(as_count(call["packed"]), "row") : "");
}

std::string call_text(const std::string& title, const value& call, palette paint) {
  std::vector<std::string> facts{call["kind"].text() + " in " + call["state"].text()};
  facts.insert(facts.end(), {call["provider"].text(), call["model"].text(), call["name"].text(),
                             tokens_text(as_count(call["tokens"])), call["finish_reason"].text(),
                             call["worker"].text(), call["started"].text()});
  std::erase(facts, "");
  std::string text = fmt::format("\n{}  {}\n", paint(style::bold, title),
                                 printable_line(fmt::format("{}", fmt::join(facts, " · "))));
  for (const char* key : {"system", "user", "input", "reasoning"}) {
    text += field(key, call[key], paint);
  }
  for (const value& shown : call["pictures"].items()) {
    text += field("picture",
                  fmt::format("{} ({} × {})", shown["path"].text(), as_count(shown["width"]),
                              as_count(shown["height"])),
                  paint);
  }
  for (const value& cut : call["cuts"].items()) {
    text += field("cut", cut, paint, style::yellow);
  }
  text += field("reply", call["reply"], paint, style::green);
  text += field(call["status"].text(), call["error"], paint, style::red);
  return text + (call["status"].truthy() && call["kind"].text() != "person"
                     ? field("attempts", attempts_text(call), paint)
                     : "");
}

std::string ending_text(const value& branch, palette paint) {
  return field("error", branch["error"], paint, style::red) + field("hint", branch["hint"], paint);
}

}  // namespace

std::string steps_text(const value& branch, std::size_t width, palette paint) {
  return heading(branch, paint) + tree_text(branch, width, paint) + ending_text(branch, paint);
}

std::string branch_text(const value& branch, std::size_t width, palette paint) {
  std::string text = heading(branch, paint) + field("item", branch["item"], paint);
  for (const char* unit : {"rows", "bytes"}) {
    if (const value& range = branch[unit]; range.truthy()) {
      text += field(unit, fmt::format("{} to {}", as_count(range["from"]), as_count(range["to"])), paint);
    }
  }
  text += field("output", branch["output"], paint) + ending_text(branch, paint);
  text += field("tier", branch["tier"], paint) + field("agreement", branch["agreement"], paint);
  if (const std::string tree = tree_text(branch, width, paint); !tree.empty()) {
    text += "\n" + tree;
  }
  std::size_t number = 0;
  for (const value& call : branch["calls"].items()) {
    text += call_text(fmt::format("call {}", ++number), call, paint);
  }
  return text + (branch["next"].truthy() ? call_text("not answered yet", branch["next"], paint) : "");
}

std::string failures_text(const std::string& run, const value_list& groups, palette paint) {
  if (groups.empty()) {
    return "No branch has failed.\n";
  }
  std::string text;
  for (const value& group : groups) {
    std::vector<std::string> names;
    for (const value& branch : group["branches"].items()) {
      names.push_back(branch.text());
    }
    if (const std::uint64_t count = as_count(group["count"]); count > names.size()) {
      names.push_back("and " + human_count(count - names.size()) + " more");
    }
    text += fmt::format("{} {}\n", paint(style::red, human_count(as_count(group["count"])) + " ×"),
                        paint(style::bold, printable_line(group["cause"].text())));
    text += field("such as", group["error"] == group["cause"] ? value{} : group["error"], paint);
    text += field("branches", fmt::format("{}", fmt::join(names, ", ")), paint, style::cyan) + "\n";
  }
  return text +
         fmt::format("`mkfan trace {0} BRANCH` shows one, and `mkfan retry {0}` runs them again.\n", run);
}

}  // namespace mkfan
