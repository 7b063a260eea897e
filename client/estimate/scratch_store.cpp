#include "client/estimate/scratch_store.hpp"

#include <cstdlib>
#include <filesystem>

#include "wire/local/local.hpp"

namespace mkfan {

scratch_store::scratch_store() : store_{open_local(folder_.path), folder_.path} {}

scratch_store::folder::folder() : path{std::filesystem::temp_directory_path() / "mkfan-XXXXXX"} {
  if (mkdtemp(path.data()) == nullptr) {
    throw std::system_error{errno, std::generic_category(), "cannot make the folder " + path};
  }
}

scratch_store::folder::~folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

}  // namespace mkfan
