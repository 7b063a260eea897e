#include "base/files/files.hpp"
#include "tests/workers/tools/fixture.hpp"

namespace mkfan {
namespace {

namespace fs = std::filesystem;

class FileTools : public tools_fixture {
protected:
  void SetUp() override {
    tools_fixture::SetUp();
    project.write("outside.txt", "not for machines");
    project.write("work/.env", "not for machines");
    project.write("work/notes/a.txt", "héllo");
    fs::create_symlink(project / "outside.txt", project / "work/out.txt");
    fs::create_symlink(project / "work/.env", project / "work/hidden.txt");
    fs::create_directory_symlink(project.path(), project / "work/up");
    configure("", {.workspace = project / "work", .allow_write = true});
  }

  value read(const std::string& path) { return observe("read_file", {{"path", path}}); }
  value write(const std::string& path, bool overwrite = false) {
    return observe("write_file", {{"path", path}, {"content", "new"}, {"overwrite", overwrite}});
  }
};

TEST_F(FileTools, AReadGivesTheWholeObservation) {
  EXPECT_EQ(
      to_json(read("./notes//a.txt")),
      R"({"tool": "read_file", "stub": false, "error": null, "status": "ok", "retryable": false, )"
      R"("untrusted": true, "path": "notes/a.txt", "content": "héllo", "bytes": 6, "truncated": false})");
}

TEST_F(FileTools, AReadIsCutBetweenCharacters) {
  const value seen = observe("read_file", {{"path", "notes/a.txt"}, {"max_bytes", "2"}});
  EXPECT_EQ(seen["content"].text(), "h");
  EXPECT_TRUE(seen["truncated"].truthy());

  project.write("work/long.txt", std::string(300'000, 'x'));
  configure("", {.workspace = project / "work", .guards = {.compat = true}});
  EXPECT_EQ(read("long.txt")["content"].text().size(), 65'536U);
  EXPECT_EQ(observe("read_file", {{"path", "long.txt"}, {"max_bytes", 1e9}})["content"].text().size(),
            262'144U);
  EXPECT_THAT(observe("read_file", {{"path", "long.txt"}, {"max_bytes", "a lot"}})["error"].text(),
              HasSubstr("whole number"));
}

TEST_F(FileTools, WithoutMaxBytesAFileIsReadWholeOrTheCallFails) {
  project.write("work/long.txt", std::string(300'000, 'x'));
  EXPECT_EQ(read("long.txt")["content"].text().size(), 300'000U);
  EXPECT_FALSE(observe("read_file", {{"path", "long.txt"}, {"max_bytes", 1e9}})["truncated"].truthy());
  project.write("work/huge.txt", std::string((16U << 20) + 1, 'x'));
  EXPECT_THAT(call("read_file", {{"path", "huge.txt"}}), fails_with("give max_bytes"));
  project.write("work/latin.txt", "caf\xE9");
  EXPECT_THAT(call("read_file", {{"path", "latin.txt"}}), fails_with("not UTF-8 at byte 3"));
}

TEST_F(FileTools, AByteOrderMarkIsDroppedAndUtf16IsNamed) {
  project.write("work/marked.txt", "\xEF\xBB\xBFtext");
  project.write("work/wide.txt", std::string{"\xFF\xFEh\0i\0", 6});
  EXPECT_EQ(read("marked.txt")["content"].text(), "text");
  EXPECT_THAT(read("wide.txt")["error"].text(), HasSubstr("UTF-16"));
}

TEST_F(FileTools, NothingOutsideTheWorkspaceIsReached) {
  for (const std::string& path :
       std::vector<std::string>{"../outside.txt", "notes/../../outside.txt", "..\\outside.txt", ".env",
                                "out.txt", "hidden.txt", "up/outside.txt", project / "outside.txt"}) {
    EXPECT_EQ(read(path)["status"].text(), "error") << path;
    EXPECT_EQ(read(path)["content"].text(), "") << path;
    EXPECT_FALSE(write(path, true)["written"].truthy()) << path;
  }
  EXPECT_EQ(observe("list_files", {{"path", "up"}})["status"].text(), "error");
  EXPECT_EQ(read_document(project / "outside.txt"), "not for machines");
}

TEST_F(FileTools, ADanglingLinkCarriesNoWriteOutside) {
  fs::create_symlink(project / "planted.txt", project / "work/dangling.txt");
  write("dangling.txt", true);
  EXPECT_FALSE(fs::exists(project / "planted.txt"));
}

TEST_F(FileTools, AListingIsSortedBoundedAndShowsOnlyWhatCanBeRead) {
  EXPECT_EQ(to_json(observe("list_files")["entries"]), R"([{"name": "notes", "kind": "dir"}])");
  for (int i = 1'250; i > 1'000; --i) {
    project.write(fmt::format("work/many/{}.txt", i), "x");
  }
  const value seen = observe("list_files", {{"path", "many"}});
  ASSERT_EQ(seen["entries"].items().size(), 200U);
  EXPECT_EQ(to_json(seen["entries"].items().front()), R"({"name": "1001.txt", "kind": "file", "bytes": 1})");
  EXPECT_EQ(seen["count"].integer_or(0), 250);
  EXPECT_TRUE(seen["truncated"].truthy());
}

TEST_F(FileTools, AWriteIsPrivateAndReplacesOnlyWhenAsked) {
  EXPECT_TRUE(write("out/report.md")["written"].truthy());
  EXPECT_EQ(fs::status(project / "work/out/report.md").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);

  EXPECT_THAT(write("notes/a.txt")["error"].text(), HasSubstr("overwrite"));
  EXPECT_EQ(read("notes/a.txt")["content"].text(), "héllo");
  EXPECT_TRUE(write("notes/a.txt", true)["existed"].truthy());
  EXPECT_EQ(read("notes/a.txt")["content"].text(), "new");
}

TEST_F(FileTools, OnlyDataFilesAreWritten) {
  fs::create_symlink(project.write("work/machine.mkl", "kept"), project / "work/alias.txt");
  for (const char* path : {"a.mkl", "a.MKL", "a.sh", "plain", "alias.txt", "config/runtime.yaml"}) {
    EXPECT_FALSE(write(path, true)["written"].truthy()) << path;
  }
  EXPECT_EQ(read("machine.mkl")["content"].text(), "kept");
}

TEST_F(FileTools, WritingNeedsAGrantAndTheHookSeesTheRefusal) {
  configure("", {.workspace = project / "work"});
  const value seen = write("a.txt");
  EXPECT_THAT(seen["error"].text(), HasSubstr("--allow-write"));
  EXPECT_FALSE(fs::exists(project / "work/a.txt"));
  EXPECT_THAT(ask("write_failed", {}, to_json(seen)), answers("true"));
}

TEST_F(FileTools, TheConfigAndItsVariablesSetTheWorkspace) {
  const std::string yaml =
      fmt::format("tools: {{fs: {{workspace: '{}', write: true}}}}", project / "work/notes");
  configure(yaml);
  EXPECT_EQ(read("a.txt")["content"].text(), "héllo");
  EXPECT_TRUE(write("b.txt")["written"].truthy());

  set_variable("MKLANG_FS_BACKEND", "stub");
  configure(yaml);
  EXPECT_TRUE(read("a.txt")["stub"].truthy());
  EXPECT_EQ(read("a.txt")["content"].text(), "");
  EXPECT_THROW(configure("", {.workspace = project / "absent"}), input_error);
}

}  // namespace
}  // namespace mkfan
