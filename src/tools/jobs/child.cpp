#include "tools/jobs/child.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <memory>
#include <system_error>

#include "base/text.h"

namespace koine::jobs {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Not a pipe, which a command that does not read would block or break.
File file_holding(std::string_view bytes) {
  File file(fdopen(memfd_create("job", MFD_CLOEXEC), "w+"), std::fclose);
  const bool is_ready = file &&
                        std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
                        std::fflush(file.get()) == 0 && lseek(fileno(file.get()), 0, SEEK_SET) == 0;
  if (!is_ready) file.reset();
  return file;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!added.contains(std::string(*entry, std::strcspn(*entry, "="))))
      entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// Gives an error number.
int spawn(const ChildSpec& spec, pid_t& pid) {
  const File input = file_holding(spec.input);
  if (!input) return errno;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(input.get()), STDIN_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  sigaddset(&ignored_here, SIGPIPE);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  std::vector<std::string> command = spec.command;
  std::vector<std::string> environment = environment_with(spec.environment);
  const int error = posix_spawnp(&pid, command.front().c_str(), &actions, &attributes,
                                 pointers_to(command).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

Result<std::optional<std::string>> run_child(const ChildSpec& spec, const std::stop_token& stop) {
  pid_t pid = 0;
  if (const int error = spawn(spec, pid); error != 0) {
    return Failure{fmt::format("cannot run {}: {}", in_quotes(spec.command.front()),
                               std::generic_category().message(error))};
  }
  siginfo_t end{};
  {
    // It is reaped only afterwards, so that its number cannot have become another's.
    const std::stop_callback killer(stop, [pid] { kill(-pid, SIGKILL); });
    if (waitid(P_PID, pid, &end, WEXITED | WNOWAIT) != 0) {
      return Failure{"cannot wait for the command: " + std::generic_category().message(errno)};
    }
  }
  waitpid(pid, nullptr, 0);
  if (end.si_code != CLD_EXITED)
    return fmt::format("the command was ended by signal {}", end.si_status);
  if (end.si_status != 0) return fmt::format("the command exited with status {}", end.si_status);
  return std::nullopt;
}

}  // namespace koine::jobs
