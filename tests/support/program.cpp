// SPDX-License-Identifier: BSD-3-Clause

#include "support/program.hpp"

#include "support/files.hpp"

#include <nlohmann/json.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>

// POSIX leaves it to the program to declare this, and macOS takes that at its word.
extern "C" char** environ; // NOLINT(readability-redundant-declaration)

namespace tercet::test {
namespace {

nlohmann::json value_at(const std::string& json, const std::string& pointer) {
  return nlohmann::json::parse(json).at(nlohmann::json::json_pointer(pointer));
}

} // namespace

std::string built_file(const std::string& name) {
  return std::filesystem::path(TERCET_BUILD_DIR) / name;
}

double ProgramResult::number(const std::string& pointer) const {
  return value_at(out, pointer).get<double>();
}

std::string ProgramResult::text(const std::string& pointer) const {
  const auto value = value_at(out, pointer);
  return value.is_string() ? value.get<std::string>() : value.dump();
}

ProgramResult run_program(std::vector<std::string> arguments, const std::string& name) {
  std::string program = built_file(name);
  std::vector<char*> argv{program.data()};
  for (auto& argument : arguments) {
    argv.push_back(argument.data());
  }
  argv.push_back(nullptr);

  const ScratchFolder folder;
  const std::string out = folder.write("out", "");
  const std::string err = folder.write("err", "");
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, err.c_str(), O_WRONLY, 0);
  pid_t child = 0;
  const int error = posix_spawn(&child, program.c_str(), &streams, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child) {
    throw std::system_error(error != 0 ? error : errno, std::generic_category(), program);
  }
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = read_bytes(out),
          .err = read_bytes(err)};
}

} // namespace tercet::test
