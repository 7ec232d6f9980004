#include "access/password_checker.h"

namespace koine {

void PasswordChecker::set_users(std::shared_ptr<const Users> users, Worker& worker) {
  std::erase_if(remembered_, [&](const auto& remembered) {
    const auto user = users->by_name.find(remembered.first);
    return user == users->by_name.end() || user->second.password != *stored_for(remembered.first);
  });
  users_ = std::move(users);
  worker_ = &worker;
  slow_decoy_ = nullptr;
  for (const auto& [name, user] : users_->by_name) {
    if (user.password && user.password->is_slow()) slow_decoy_ = &*user.password;
  }
  waiting_.splice(waiting_.begin(), hashing_);
}

PasswordChecker::Finding PasswordChecker::check(Login& login, std::string_view user,
                                                std::string_view password) {
  if (is_listed<AwaitingHash>(login)) return Finding::Pending;
  const bool was_hashed = std::exchange(login.was_hashed_, false);
  if (passes_at_once(user, password)) return Finding::Correct;
  if (was_hashed || slow_decoy_ == nullptr) return Finding::Wrong;
  if (waiting_.size() < waiting_max) {
    login.user_ = user;
    login.password_ = password;
    waiting_.push_back(login);
    serve_line();
  }
  return Finding::Pending;
}

const StoredPassword* PasswordChecker::stored_for(std::string_view user) const {
  const auto found = users_->by_name.find(user);
  if (found == users_->by_name.end() || !found->second.password) return nullptr;
  return &*found->second.password;
}

bool PasswordChecker::passes_at_once(std::string_view user, std::string_view password) const {
  const auto remembered = remembered_.find(user);
  const StoredPassword* stored =
      remembered != remembered_.end() ? &remembered->second : stored_for(user);
  const bool is_quick = stored != nullptr && !stored->is_slow();
  return (is_quick ? *stored : quick_decoy_).matches(password) && is_quick;
}

void PasswordChecker::serve_line() {
  while (!is_worker_busy_ && !waiting_.empty()) {
    Login& login = waiting_.front();
    waiting_.pop_front();
    // A crowd that reconnects with one password costs one hash.
    if (slow_decoy_ == nullptr || passes_at_once(login.user_, login.password_)) {
      release(login);
    } else {
      start_hashing(login);
    }
  }
}

void PasswordChecker::start_hashing(Login& login) {
  const StoredPassword* stored = stored_for(login.user_);
  const bool is_real = stored != nullptr && stored->is_slow();
  const auto matched = std::make_shared<bool>();
  hashing_.push_back(login);
  is_worker_busy_ = true;
  worker_->submit([matched, hash = is_real ? *stored : *slow_decoy_,
                   password = login.password_] { *matched = hash.matches(password); },
                  [this, matched, is_real] {
                    is_worker_busy_ = false;
                    if (!hashing_.empty()) {
                      Login& hashed = hashing_.front();
                      hashing_.pop_front();
                      if (*matched && is_real) {
                        remembered_.insert_or_assign(hashed.user_,
                                                     StoredPassword::in_memory(hashed.password_));
                      }
                      hashed.was_hashed_ = true;
                      release(hashed);
                    }
                    serve_line();
                  });
}

void PasswordChecker::release(Login& login) {
  login.password_ = {};
  login.link_.wake();
}

}  // namespace koine
