#include "server/tls_stream.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <utility>

#include "base/log/log.h"

namespace koine {
namespace {

using Callback = std::function<void()>;

class TlsStream final : public Stream {
 public:
  TlsStream(std::unique_ptr<Stream> socket, SSL_CTX* context, EventLoop& loop, TlsSide side)
      : socket_(std::move(socket)),
        peer_(socket_->peer()),
        loop_(loop),
        ssl_(SSL_new(context), SSL_free) {
    BIO* bio = BIO_new(socket_method());
    KOINE_CHECK(ssl_ != nullptr && bio != nullptr);
    BIO_set_data(bio, this);
    BIO_set_init(bio, 1);
    SSL_set_bio(ssl_.get(), bio, bio);
    if (side == TlsSide::Server) {
      SSL_set_accept_state(ssl_.get());
    } else {
      SSL_set_verify(ssl_.get(), SSL_VERIFY_PEER, nullptr);
      SSL_set_connect_state(ssl_.get());
    }
  }

  [[nodiscard]] std::string peer() const override { return peer_; }
  [[nodiscard]] Endpoint own_end() const override { return socket_->own_end(); }
  [[nodiscard]] bool is_encrypted() const override { return true; }

  Transfer read(std::span<char> into) override {
    std::size_t total = 0;
    read_allowance_ = into.size();
    read_needs_ = Need::Nothing;
    while (total < into.size() && read_needs_ == Need::Nothing && !input_ended_) {
      std::size_t count = 0;
      ERR_clear_error();
      if (SSL_read_ex(ssl_.get(), into.data() + total, into.size() - total, &count) == 1) {
        total += count;
      } else {
        read_needs_ = need_after_failure();
        input_ended_ = read_needs_ == Need::Nothing;
      }
    }
    is_established_ |= SSL_is_init_finished(ssl_.get()) == 1;
    if (write_needs_ == Need::Input) {
      write_needs_ = Need::Nothing;
      if (writer_) call_soon(std::exchange(writer_, nullptr));
    }
    // The end is told by itself, after the last bytes have been dealt with.
    return {total, input_ended_ && total == 0};
  }

  Transfer write(ByteView bytes) override {
    if (is_broken_) return {0, true};
    write_needs_ = is_established_ ? Need::Nothing : Need::Input;
    std::size_t total = 0;
    while (total < bytes.size() && write_needs_ == Need::Nothing) {
      std::size_t count = 0;
      ERR_clear_error();
      if (SSL_write_ex(ssl_.get(), bytes.data() + total, bytes.size() - total, &count) == 1) {
        total += count;
      } else if (write_needs_ = need_after_failure(); write_needs_ == Need::Nothing) {
        return {total, true};
      }
    }
    return {total, write_needs_ == Need::Input && input_ended_};
  }

  [[nodiscard]] bool has_hung_up() override { return socket_->has_hung_up(); }

  void end_output() override {
    if (is_established_ && !is_broken_) SSL_shutdown(ssl_.get());
    socket_->end_output();
  }

  void when_readable(Callback ready) override {
    switch (read_needs_) {
      // OpenSSL may hold input of which the socket knows nothing.
      case Need::Nothing: call_soon(std::move(ready)); break;
      case Need::Input: socket_->when_readable(std::move(ready)); break;
      case Need::Room:
        reader_ = std::move(ready);
        await_room();
        break;
    }
  }

  void when_writable(Callback ready) override {
    if (write_needs_ == Need::Nothing) {
      call_soon(std::move(ready));
      return;
    }
    writer_ = std::move(ready);
    // One that needs input is called after the next read.
    if (write_needs_ == Need::Room) await_room();
  }

 private:
  /// What must happen on the socket before a call can go on. Either direction can need either.
  enum class Need : std::uint8_t { Nothing, Input, Room };

  static const BIO_METHOD* socket_method() {
    static const BIO_METHOD* const method = [] {
      BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "stream");
      BIO_meth_set_read_ex(made, read_socket);
      BIO_meth_set_write_ex(made, write_socket);
      BIO_meth_set_ctrl(made, [](BIO* bio, int command, long, void*) -> long {
        const bool is_true =
            command == BIO_CTRL_FLUSH || (command == BIO_CTRL_EOF && owner(bio).socket_ended_);
        return is_true ? 1 : 0;
      });
      return made;
    }();
    return method;
  }

  static TlsStream& owner(BIO* bio) { return *static_cast<TlsStream*>(BIO_get_data(bio)); }

  static int read_socket(BIO* bio, char* into, std::size_t size, std::size_t* count) {
    TlsStream& self = owner(bio);
    const Transfer transfer =
        self.read_allowance_ > 0 ? self.socket_->read({into, size}) : Transfer{};
    self.read_allowance_ -= std::min(self.read_allowance_, transfer.count);
    self.socket_ended_ = transfer.ended;
    return report(bio, transfer, BIO_FLAGS_READ, *count);
  }

  static int write_socket(BIO* bio, const char* bytes, std::size_t size, std::size_t* count) {
    return report(bio, owner(bio).socket_->write({bytes, size}), BIO_FLAGS_WRITE, *count);
  }

  static int report(BIO* bio, Transfer transfer, int direction, std::size_t& count) {
    BIO_clear_retry_flags(bio);
    if (transfer.count == 0 && !transfer.ended)
      BIO_set_flags(bio, direction | BIO_FLAGS_SHOULD_RETRY);
    count = transfer.count;
    return count > 0 ? 1 : 0;
  }

  /// `Nothing` if that direction has ended.
  Need need_after_failure() {
    const int error = SSL_get_error(ssl_.get(), 0);
    if (error == SSL_ERROR_WANT_READ) return Need::Input;
    if (error == SSL_ERROR_WANT_WRITE) return Need::Room;
    if (error != SSL_ERROR_ZERO_RETURN) is_broken_ = true;
    if (error == SSL_ERROR_SSL) log::warning("TLS with {} failed: {}", peer_, take_tls_error());
    return Need::Nothing;
  }

  /// The socket takes one wait of a kind, which both directions share.
  void await_room() {
    if (std::exchange(awaits_room_, true)) return;
    socket_->when_writable([this] {
      awaits_room_ = false;
      if (reader_) call_soon(std::exchange(reader_, nullptr));
      if (writer_) call_soon(std::exchange(writer_, nullptr));
    });
  }

  void call_soon(Callback ready) {
    loop_.post([alive = std::weak_ptr(ssl_), ready = std::move(ready)] {
      if (!alive.expired()) ready();
    });
  }

  std::unique_ptr<Stream> socket_;
  /// Kept because a socket that has been reset no longer knows it.
  const std::string peer_;
  EventLoop& loop_;
  std::shared_ptr<SSL> ssl_;
  Callback reader_;
  Callback writer_;
  Need read_needs_ = Need::Nothing;
  Need write_needs_ = Need::Nothing;
  /// What the current read may still take from the socket. Records that yield no plain text could
  /// otherwise keep the loop for ever.
  std::size_t read_allowance_ = 0;
  bool awaits_room_ = false;
  bool is_established_ = false;
  bool is_broken_ = false;
  bool socket_ended_ = false;
  bool input_ended_ = false;
};

}  // namespace

std::unique_ptr<Stream> with_tls(std::unique_ptr<Stream> socket, const TlsContext& context,
                                 EventLoop& loop, TlsSide side) {
  return std::make_unique<TlsStream>(std::move(socket), context.get(), loop, side);
}

}  // namespace koine
