#include "runtime/interpreter/prompt.hpp"

#include <fmt/format.h>

#include "base/limits.hpp"

namespace mkfan {
namespace {

/// No model reads more, and a list of millions of rows must not be formatted to find that out.
constexpr std::size_t most_whole_chars = limits::row_bytes;

/// Asks for the chunks that `max_chars` will take, judging each by its first item. A missing chunk starts the
/// formatting over, which for a long list would take time by the square.
void load_ahead(const value& content, chunk_source& chunks, std::size_t max_chars) {
  const chunked_list* list = content.if_chunked();
  list_reader items{content, chunks};
  for (std::size_t index = 0, chars = 0; list != nullptr && index < list->size() && chars < max_chars;) {
    const std::size_t count = list->chunks()[list->chunk_of(index)].count;
    chars += count * (format_value(items.at(index), chunks).text.size() + 4);
    index += count;
  }
}

}  // namespace

void fenced_text::append(const fenced_text& more) {
  for (const auto& [start, end] : more.fences_) {
    fences_.emplace_back(text_.size() + start, text_.size() + end);
  }
  if (!shared_bytes_ && more.shared_bytes_) {
    shared_bytes_ = text_.size() + *more.shared_bytes_;
  }
  text_ += more.text_;
}

void fenced_text::append_fenced(std::string_view text) {
  fences_.emplace_back(text_.size(), text_.size() + text.size());
  text_ += text;
}

std::string fenced_text::render(std::string_view nonce, std::span<const std::string> first) const {
  std::string rendered;
  rendered.reserve(text_.size() + fences_.size() * markup_bytes(nonce.size()));
  std::size_t copied = 0;
  for (std::size_t index = 0; index < fences_.size(); ++index) {
    const auto [start, end] = fences_[index];
    const std::string_view tag = index < first.size() ? first[index] : nonce;
    rendered.append(text_, copied, start - copied).append("<data-").append(tag).append(">\n");
    rendered.append(text_, start, end - start).append("\n</data-").append(tag).append(">");
    copied = end;
  }
  rendered.append(text_, copied);
  return rendered;
}

bool scope::varies(const placeholder& name) const {
  return overlay.contains(name.root()) || (varying != nullptr && varying->contains(name.root()));
}

const value& scope::root_of(const placeholder& name) const {
  const value* root = overlay.find(name.root());
  return root != nullptr ? *root : context[name.root()];
}

void scope::replace(const std::string& path, value content) {
  const std::string root = path.substr(0, path.find('.'));
  if (!overlay.contains(root)) {
    overlay.set(root, context[root]);
  }
  overlay = with_path(std::move(overlay), path, std::move(content));
}

renderer::renderer(const state_site& site)
    : chunks_{site.chunks},
      may_cut_{site.cuts_values()},
      value_chars_{may_cut_ ? site.rules.value_chars : most_whole_chars} {}

std::optional<std::string> renderer::overflow() const {
  if (may_cut_ || cuts.empty()) {
    return std::nullopt;
  }
  return fmt::format("{} has over {} characters, which no model reads; go `over` it, and reduce the results",
                     cuts.front(), value_chars_);
}

std::string renderer::show(const value& content, std::string_view what, attachments* into) {
  if (!may_cut_) {
    load_ahead(content, chunks_, value_chars_);
  }
  formatted shown = format_value(content, chunks_, value_chars_, into);
  if (shown.cut) {
    cuts.emplace_back(what);
  }
  return std::move(shown.text);
}

fenced_text renderer::prompt(const text_template& source, const scope& names) {
  fenced_text text;
  for (std::size_t i = 0; i < source.placeholders.size(); ++i) {
    const placeholder& name = source.placeholders[i];
    text.append(source.literals[i]);
    if (names.varying != nullptr && !text.shared_bytes() && names.varies(name)) {
      text.mark_shared(text.text().size());
    }
    const std::size_t pictures = attached.pictures.size();
    const std::string shown = show(names[name], "{{" + name.path + "}}", &attached);
    if (text.shared_bytes() && attached.pictures.size() > pictures) {
      text.mark_shared(0);  // Pictures are sent ahead of the text.
    }
    if (names.tainted.contains(name.root())) {
      text.append_fenced(shown);
    } else {
      text.append(shown);
    }
  }
  text.append(source.literals.back());
  if (names.varying != nullptr && !text.shared_bytes()) {
    text.mark_shared(text.text().size());
  }
  return text;
}

value_map renderer::input(const machine_state& state, const scope& names) {
  const key_set no_fences;
  value_map resolved;
  for (const auto& [key, literal, text] : state.input) {
    value content = literal;
    if (text && text->whole() != nullptr) {
      content = names[*text->whole()];
    } else if (text) {
      content = prompt(*text, {names.context, no_fences, names.overlay}).render("");
    }
    resolved.set(key, content.is_null() ? value{""} : std::move(content));
  }
  return resolved;
}

}  // namespace mkfan
