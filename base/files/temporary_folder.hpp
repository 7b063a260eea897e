#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

namespace mkfan {

/// A new folder that only its owner can enter. It goes, with all that is in it, when this does.
class temporary_folder {
public:
  temporary_folder() {
    if (mkdtemp(path_.data()) == nullptr) {
      throw std::system_error{errno, std::generic_category(), "cannot create " + path_};
    }
  }
  temporary_folder(const temporary_folder&) = delete;
  temporary_folder& operator=(const temporary_folder&) = delete;
  ~temporary_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

private:
  std::string path_ = std::filesystem::temp_directory_path() / "mkfan-XXXXXX";
};

}  // namespace mkfan
