#pragma once

#include "admin/catalog/catalog.h"

namespace koine {

/// Slow work that a request waits for, off the loop. The request may end first.
template <typename T>
class Errand {
 public:
  [[nodiscard]] bool has_begun() const { return state_ != nullptr; }

  /// Requires: `job` owns all that it uses.
  void begin(Catalog& catalog, std::function<T()> job) {
    state_ = std::make_shared<State>();
    catalog.run_aside([state = state_, job = std::move(job)] { state->result.emplace(job()); },
                      [state = state_] { state->is_done = true; });
  }

  /// Null until it is done.
  [[nodiscard]] T* result() const { return state_ && state_->is_done ? &*state_->result : nullptr; }

 private:
  struct State {
    std::optional<T> result;
    bool is_done = false;
  };

  std::shared_ptr<State> state_;
};

}  // namespace koine
