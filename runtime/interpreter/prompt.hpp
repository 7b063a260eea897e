#pragma once

#include "runtime/interpreter/site.hpp"

namespace mkfan {

/// A user message whose fences have no nonce yet. The interpreter has no random source, and the cache
/// and the journal both want the text without one.
class fenced_text {
public:
  void append(std::string_view text) { text_ += text; }
  void append_fenced(std::string_view text);

  [[nodiscard]] bool has_fence() const { return !fences_.empty(); }
  /// Whether the nonce occurs nowhere in the text, so that no value can close its own fence.
  [[nodiscard]] bool accepts(std::string_view nonce) const { return text_.find(nonce) == std::string::npos; }
  [[nodiscard]] std::string render(std::string_view nonce) const;

  /// Without the fences,
  [[nodiscard]] const std::string& text() const { return text_; }
  /// which are around these ranges of its bytes.
  [[nodiscard]] const std::vector<std::pair<std::size_t, std::size_t>>& fences() const { return fences_; }

private:
  std::string text_;
  std::vector<std::pair<std::size_t, std::size_t>> fences_;
};

/// The names that one execution of a state can read.
struct scope {
  const value_map& context;
  const key_set& tainted;
  value_map overlay;  ///< `item` and `index`, or a fold's part of a list. It hides the context's keys.

  [[nodiscard]] const value& root_of(const placeholder& name) const;
  [[nodiscard]] const value& operator[](const placeholder& name) const { return name.below(root_of(name)); }
  /// Makes the placeholder with this path read `content`.
  void replace(const std::string& path, value content);
};

/// Renders templates, and notes each value that it had to cut.
class renderer {
public:
  explicit renderer(const state_site& site);

  std::vector<std::string> cuts;
  attachments attached;  ///< Of the templates that it has filled.

  /// Why a value could not go whole, where the rules allow no cut.
  [[nodiscard]] std::optional<std::string> overflow() const;

  [[nodiscard]] std::string show(const value& content, std::string_view what) {
    return show(content, what, nullptr);
  }
  [[nodiscard]] fenced_text prompt(const text_template& source, const scope& names);
  /// A state's `input`, resolved.
  [[nodiscard]] value_map input(const machine_state& state, const scope& names);

private:
  [[nodiscard]] std::string show(const value& content, std::string_view what, attachments* into);

  chunk_source& chunks_;
  bool may_cut_;
  std::size_t value_chars_;
};

}  // namespace mkfan
