#include "base/files/atomic_file.hpp"

#include <gtest/gtest.h>

#include "base/files/files.hpp"
#include "tests/support/scratch_folder.hpp"

namespace mkfan {
namespace {

namespace fs = std::filesystem;

TEST(AtomicFile, WithoutACommitTheOldFileStaysAndNothingElse) {
  const scratch_folder folder;
  atomic_file{folder.write("f", "old")}.write(std::string(1U << 20, 'x'));
  EXPECT_EQ(read_document(folder / "f"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator{folder.path()}, {}), 1);
}

TEST(AtomicFile, APrivateFileStaysPrivate) {
  const scratch_folder folder;
  write_atomically(folder / "f", "first", 0600);
  write_atomically(folder / "f", "second");
  EXPECT_EQ(read_document(folder / "f"), "second");
  EXPECT_EQ(fs::status(folder / "f").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(AtomicFile, WritesThroughALink) {
  const scratch_folder folder;
  fs::create_symlink(folder.write("real", "old"), folder / "link");
  write_atomically(folder / "link", "new");
  EXPECT_EQ(read_document(folder / "real"), "new");
}

}  // namespace
}  // namespace mkfan
