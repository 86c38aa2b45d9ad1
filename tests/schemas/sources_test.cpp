// A call is not finished until the package, the benchmark and the manual have it too.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "every_schema.hpp"

namespace test {
namespace {

const std::filesystem::path root = CASK_SOURCE_DIRECTORY;

std::string text_of(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

std::string text_of_all(const std::filesystem::path& folder, const std::string& extension) {
  std::string text;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
    if (file.path().extension() == extension) text += text_of(file.path());
  }
  return text;
}

/// Whether `text` has `start`, and then one of the characters in `ends`.
bool has(const std::string& text, const std::string& start, std::string_view ends) {
  for (const char end : ends) {
    if (text.find(start + end) != std::string::npos) return true;
  }
  return false;
}

TEST(EveryCall, IsInTheListOfAllCalls) {
  const std::string declarations = text_of(root / "include/cask/detail/calls/schemas.hpp");
  std::size_t declared = 0;
  for (std::size_t at = 0; (at = declarations.find("\nCASK_DECLARE(", at + 1)) != std::string::npos;) ++declared;
  EXPECT_EQ(every_schema().size(), declared) << "add the new call to AllCalls";
}

TEST(EveryCall, WithoutAFunctorHasAPythonFunction) {
  const std::string package = text_of_all(root / "python/cask", ".py");
  for (const auto& schema : every_schema()) {
    if (schema.takes_function()) continue;
    EXPECT_TRUE(has(package, std::string("\"") + schema.name, "\""))
        << "python/cask has no Operator of " << schema.name;
  }
}

TEST(EveryCall, HasABenchmarkRow) {
  const std::string rows = text_of_all(root / "bench/rows", ".cu") + text_of_all(root / "bench/rows", ".cuh");
  for (const auto& schema : every_schema()) {
    EXPECT_TRUE(has(rows, std::string("cask::") + schema.name, "(")) << "bench/rows has no row of " << schema.name;
  }
}

TEST(EveryCall, HasALineInTheManual) {
  std::istringstream manual(text_of(root / "docs/calls.md"));
  std::string tables;
  for (std::string line; std::getline(manual, line);) {
    if (line.rfind("| `", 0) == 0) tables += line;
  }
  for (const auto& schema : every_schema()) {
    EXPECT_TRUE(has(tables, std::string("`") + schema.name, "`(")) << "no table in docs/calls.md has " << schema.name;
  }
}

}  // namespace
}  // namespace test
