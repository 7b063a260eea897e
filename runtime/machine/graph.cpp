#include "runtime/machine/graph.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace mkfan {
namespace {

/// How each syntax draws a node.
struct outline {
  std::string_view mermaid_open;
  std::string_view mermaid_close;
  std::string_view dot;
};

constexpr outline generative_outline{"(", ")", "shape=box, style=rounded"};
constexpr outline call_outline{"[[", "]]", "shape=box, peripheries=2"};
constexpr outline tool_outline{"{{", "}}", "shape=hexagon"};
constexpr outline terminal_outline{"([", "])", "shape=ellipse"};

using label = std::vector<std::string>;  ///< Its lines.

struct node {
  std::string id;  ///< Made up, since a state's name may be a keyword or hold anything.
  outline look;
  label text;
};

struct edge {
  std::string from;
  std::string to;
  label text;
  bool dashed = false;
};

struct diagram {
  std::vector<node> nodes;
  std::vector<edge> edges;
};

/// On one line, and short enough to draw.
std::string caption(std::string_view text) {
  constexpr std::size_t longest = 60;
  text = trim(text);
  std::string line{first_code_points(text, longest)};
  std::replace_if(
      line.begin(), line.end(), [](unsigned char each) { return each < ' ' || each == 0x7F; }, ' ');
  return line.size() < text.size() ? line + "…" : line;
}

node node_of(const machine_state& state, std::string id) {
  node drawn{std::move(id), generative_outline, {state.name}};
  if (state.kind != state_kind::generative) {
    const bool is_call = state.kind == state_kind::call;
    drawn.look = is_call ? call_outline : tool_outline;
    drawn.text.push_back((is_call ? "call " : "tool ") + state.target);
  }
  if (state.over) {
    const placeholder* list = state.over->whole();
    drawn.text.push_back(list != nullptr ? "over " + list->path : "over");
  } else if (state.sample > 0) {
    drawn.text.push_back(fmt::format("sample {}", state.sample));
  }
  return drawn;
}

label label_of(const gate& each, bool is_only_gate) {
  label text;
  if (each.kind == gate_kind::hook) {
    text.push_back("hook " + each.hook);
  } else if (each.kind == gate_kind::prose || !is_only_gate) {
    text.push_back(each.when);
  }
  if (each.policy == gate_policy::repair) {
    text.push_back(fmt::format("repair {}", each.repairs));
  } else if (each.policy == gate_policy::escalate) {
    text.emplace_back("escalate");
  }
  return text;
}

diagram draw(const machine& subject) {
  const auto id_of = [&](const std::string& name) {
    const auto found = subject.state_index.find(name);
    return name == end_state || found == subject.state_index.end() ? "done"
                                                                   : fmt::format("s{}", found->second);
  };
  diagram drawn{.nodes = {{"start", terminal_outline, {subject.name}}},
                .edges = {{"start", id_of(subject.entry)}}};
  bool can_fail = false;
  for (std::size_t i = 0; i < subject.states.size(); ++i) {
    const machine_state& state = subject.states[i];
    drawn.nodes.push_back(node_of(state, fmt::format("s{}", i)));
    for (const gate& each : state.gates) {
      const bool fails = each.policy == gate_policy::fail;
      can_fail |= fails;
      drawn.edges.push_back({drawn.nodes.back().id, fails ? "fail" : id_of(each.to),
                             label_of(each, state.gates.size() == 1), each.policy != gate_policy::ok});
    }
  }
  drawn.nodes.push_back({"done", terminal_outline, {std::string{end_state}}});
  if (can_fail) {
    drawn.nodes.push_back({"fail", terminal_outline, {"FAIL"}});
  }
  return drawn;
}

std::string quoted(const label& text, std::string_view line_break, std::string (*escape)(char)) {
  std::string written;
  for (const std::string& line : text) {
    written += written.empty() ? "" : line_break;
    for (const char each : caption(line)) {
      written += escape(each);
    }
  }
  return '"' + (written.empty() ? " " : written) + '"';  // Mermaid refuses an empty label.
}

/// Mermaid finds HTML, Markdown, formulas, icons and directives even inside quotes.
std::string mermaid_label(const label& text) {
  return quoted(text, "<br>", [](char each) {
    const bool is_special = std::string_view{"\"#$%&*:<>\\`"}.find(each) != std::string_view::npos;
    return is_special ? fmt::format("#{};", static_cast<int>(each)) : std::string{each};
  });
}

std::string dot_label(const label& text) {
  return quoted(text, "\\n", [](char each) {
    if (each == '"' || each == '\\') {
      return std::string{'\\', each};
    }
    return each == '&' ? std::string{"&amp;"} : std::string{each};
  });
}

}  // namespace

std::string to_mermaid(const machine& subject) {
  const diagram drawn = draw(subject);
  std::string text = "flowchart TD\n";
  for (const node& each : drawn.nodes) {
    text += fmt::format("  {}{}{}{}\n", each.id, each.look.mermaid_open, mermaid_label(each.text),
                        each.look.mermaid_close);
  }
  for (const edge& each : drawn.edges) {
    text += fmt::format("  {} {}{} {}\n", each.from, each.dashed ? "-.->" : "-->",
                        each.text.empty() ? "" : "|" + mermaid_label(each.text) + "|", each.to);
  }
  return text;
}

std::string to_dot(const machine& subject) {
  const diagram drawn = draw(subject);
  std::string text = "digraph machine {\n";
  for (const node& each : drawn.nodes) {
    text += fmt::format("  {} [label={}, {}];\n", each.id, dot_label(each.text), each.look.dot);
  }
  for (const edge& each : drawn.edges) {
    text += fmt::format("  {} -> {} [label={}{}];\n", each.from, each.to, dot_label(each.text),
                        each.dashed ? ", style=dashed" : "");
  }
  return text + "}\n";
}

}  // namespace mkfan
