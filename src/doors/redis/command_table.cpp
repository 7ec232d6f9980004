#include <array>
#include <vector>

#include "doors/redis/arguments.h"
#include "doors/redis/command.h"

namespace koine::redis {
namespace {

/// Hashed by hand, because a name in any case must be found without being copied.
class CommandTable {
 public:
  static constexpr std::size_t name_size_max = 32;

  CommandTable() {
    for (const Family family :
         {list_commands(),         bit_commands(),        client_commands(),
          connection_commands(),   copy_commands(),       expiry_commands(),
          hash_commands(),         key_commands(),        pop_commands(),
          pubsub_commands(),       sample_commands(),     script_commands(),
          server_commands(),       set_commands(),        sorted_algebra_commands(),
          sorted_range_commands(), sorted_set_commands(), stream_read_commands(),
          stream_write_commands(), string_commands(),     transaction_commands()}) {
      for (const Command& command : family) {
        all_.push_back(&command);
        const Command*& slot = slots_.at(slot_of(command.name));
        KOINE_CHECK(slot == nullptr && 2 * all_.size() < slots_.size());
        slot = &command;
      }
    }
  }

  [[nodiscard]] const std::vector<const Command*>& all() const { return all_; }
  [[nodiscard]] const Command* find(std::string_view name) const {
    return name.size() > name_size_max ? nullptr : slots_[slot_of(name)];
  }

 private:
  [[nodiscard]] std::size_t slot_of(std::string_view name) const {
    std::size_t slot = 0;
    for (const char letter : name) slot = (31 * slot) + static_cast<unsigned char>(letter | 0x20);
    for (;; ++slot) {
      slot %= slots_.size();
      if (slots_[slot] == nullptr || is_word(name, slots_[slot]->name)) return slot;
    }
  }

  std::vector<const Command*> all_;
  std::array<const Command*, 1024> slots_{};
};

const CommandTable& command_table() {
  static const CommandTable table;
  return table;
}

}  // namespace

std::span<const Command* const> all_commands() { return command_table().all(); }

const Command* find_command(std::string_view name) { return command_table().find(name); }

const Command* find_command(Arguments request) {
  const Command* command = find_command(request[0]);
  if (command == nullptr || command->name.find('|') != std::string_view::npos) return nullptr;
  if (!command->is_container() || request.size() == 1) return command;
  return find_command(std::string(command->name) + '|' +
                      std::string(request[1].substr(0, CommandTable::name_size_max)));
}

}  // namespace koine::redis
