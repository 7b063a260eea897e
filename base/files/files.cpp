#include "base/files/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace mkfan {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_unreadable(const std::string& path, int cause) {
  std::string remedy = cause == EISDIR ? "name a file inside it" : "check the path and its permissions";
  if (cause == ENOENT) {
    const fs::path folder = fs::path{path}.parent_path();
    std::vector<std::string> names;
    for (const std::string& each : files_in(folder, {""})) {
      names.push_back(fs::path{each}.filename());
    }
    if (const auto meant = nearest_name(fs::path{path}.filename().string(), names)) {
      remedy = fmt::format("did you mean '{}'?", (folder / *meant).string());
    }
  }
  throw input_error{diagnostic{.code = "unreadable-file",
                               .where = {path},
                               .message = "cannot read the file: " + std::generic_category().message(cause),
                               .remedy = remedy}};
}

}  // namespace

std::string read_document(const std::string& path, std::size_t most_bytes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "rbe"), std::fclose};
  if (!file) {
    refuse_unreadable(path, errno);
  }
  std::string bytes;
  std::array<char, 1U << 14> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    bytes.append(block.data(), count);
    if (bytes.size() > most_bytes) {
      throw input_error{diagnostic{.code = "too-large",
                                   .where = {path},
                                   .message = fmt::format("the file is larger than {} MiB", most_bytes >> 20),
                                   .remedy = advise("file-too-large")}};
    }
  }
  if (std::ferror(file.get()) != 0) {
    refuse_unreadable(path, errno);
  }
  return bytes;
}

std::vector<std::string> files_in(const std::string& folder, const std::vector<std::string_view>& suffixes) {
  std::vector<std::string> paths;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder.empty() ? "." : folder, ignored}) {
    const std::string name = entry.path().filename();
    const bool wanted = std::any_of(suffixes.begin(), suffixes.end(),
                                    [&](std::string_view suffix) { return name.ends_with(suffix); });
    if (wanted && !name.starts_with('.') && entry.is_regular_file(ignored)) {
      paths.push_back(fs::path{folder} / name);
    }
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::string real_path(const std::string& path) {
  std::error_code failure;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, failure), failure);
  return failure ? path : real.string();
}

bool is_visible_in(const std::string& root, const std::string& target) {
  // A path outside `root` starts with "..", so one test covers both.
  const fs::path relative = fs::path{target}.lexically_relative(root);
  return relative == "." || std::none_of(relative.begin(), relative.end(),
                                         [](const fs::path& part) { return part.native().starts_with('.'); });
}

}  // namespace mkfan
