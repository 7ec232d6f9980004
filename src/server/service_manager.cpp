#include "server/service_manager.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/datagram_protocol.hpp>
#include <fmt/core.h>

#include "base/ambient.h"

namespace koine {

Result<void> tell_service_manager_of_readiness() try {
  std::string path = environment_variable("NOTIFY_SOCKET");
  if (path.empty()) return {};
  // That is how an abstract socket is spelt.
  if (path.front() == '@') path.front() = '\0';
  using Datagrams = boost::asio::local::datagram_protocol;
  boost::asio::io_context context;
  Datagrams::socket(context, Datagrams())
      .send_to(boost::asio::buffer(std::string_view("READY=1")), Datagrams::endpoint(path));
  return {};
} catch (const boost::system::system_error& error) {
  return Failure{fmt::format("cannot write to NOTIFY_SOCKET: {}", error.code().message())};
}

}  // namespace koine
