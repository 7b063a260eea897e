#pragma once

#include <span>

#include "runtime/interpreter/site.hpp"

namespace mkfan {

/// A user message whose fences have no nonce yet. The interpreter has no random source, and the cache
/// and the journal both want the text without one.
class fenced_text {
public:
  void append(std::string_view text) { text_ += text; }
  /// Keeps its fences, and its shared part if this text has no mark yet.
  void append(const fenced_text& more);
  void append_fenced(std::string_view text);
  /// Says that other calls begin with the same text, up to that many bytes.
  void mark_shared(std::size_t bytes) { shared_bytes_ = bytes; }

  [[nodiscard]] bool has_fence() const { return !fences_.empty(); }
  /// Whether the nonce occurs nowhere in the text, so that no value can close its own fence.
  [[nodiscard]] bool accepts(std::string_view nonce) const { return text_.find(nonce) == std::string::npos; }
  /// The first fences take a nonce each from `first`, and the others `nonce`.
  [[nodiscard]] std::string render(std::string_view nonce, std::span<const std::string> first = {}) const;
  /// What one fence adds to the text.
  [[nodiscard]] static constexpr std::size_t markup_bytes(std::size_t nonce_bytes) {
    return std::string_view{"<data->\n\n</data->"}.size() + 2 * nonce_bytes;
  }

  /// Without the fences,
  [[nodiscard]] const std::string& text() const { return text_; }
  /// which are around these ranges of its bytes.
  [[nodiscard]] const std::vector<std::pair<std::size_t, std::size_t>>& fences() const { return fences_; }
  /// Of `text`. Nothing outside a fan-out, where not even the system text is shared.
  [[nodiscard]] std::optional<std::size_t> shared_bytes() const { return shared_bytes_; }

private:
  std::string text_;
  std::vector<std::pair<std::size_t, std::size_t>> fences_;
  std::optional<std::size_t> shared_bytes_;
};

/// The names that one execution of a state can read.
struct scope {
  const value_map& context;
  const key_set& tainted;
  value_map overlay;  ///< `item` and `index`, or a fold's part of a list. It hides the context's keys.
  /// The keys that differ among the branches that execute this state. Null when there are no such branches.
  const key_set* varying = nullptr;

  [[nodiscard]] bool varies(const placeholder& name) const;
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
