#include "pipeline/simulator/listener.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include "pipeline/base/host_port.h"
#include "vision/error.h"

namespace ocelli {

gst::Owner<GSocketAddress> listening_address(const std::string& address) {
  const auto [host, port] = split_host_port(address).value_or(HostPort{});
  const gst::Owner<GInetAddress> ip(
      g_inet_address_new_from_string(host == "localhost" ? "127.0.0.1" : host.c_str()));
  if (!ip || !port) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("bad address '{:.60}': it must be IP:PORT, as in 127.0.0.1:8554", address));
  }
  return gst::Owner<GSocketAddress>(g_inet_socket_address_new(ip.get(), *port));
}

gst::Owner<GSocket> listen_on(const std::string& address) {
  const auto where = listening_address(address);
  GError* error = nullptr;
  gst::Owner<GSocket> socket(g_socket_new(g_socket_address_get_family(where.get()), G_SOCKET_TYPE_STREAM,
                                          G_SOCKET_PROTOCOL_TCP, &error));
  if (socket) {
    g_socket_set_blocking(socket.get(), FALSE);
    g_socket_set_listen_backlog(socket.get(), SOMAXCONN);
    if (g_socket_bind(socket.get(), where.get(), TRUE, &error) && g_socket_listen(socket.get(), &error))
      return socket;
  }
  const gst::Owner<GError> owner(error);
  const bool held = g_error_matches(error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE);
  throw Error(ErrorCode::unavailable,
              fmt::format("cannot listen on {}: {}", address, held ? "the port is in use" : error->message));
}

LocalAddress local_address(GSocket* listener) {
  const gst::Owner<GInetSocketAddress> bound(
      G_INET_SOCKET_ADDRESS(g_socket_get_local_address(listener, nullptr)));
  GInetAddress* ip = g_inet_socket_address_get_address(bound.get());
  const bool v6 = g_inet_address_get_family(ip) == G_SOCKET_FAMILY_IPV6;
  std::string host = gst::Owner<char>(g_inet_address_to_string(ip)).get();
  if (g_inet_address_get_is_any(ip)) host = v6 ? "::1" : "127.0.0.1";
  return {v6 ? '[' + host + ']' : host, g_inet_socket_address_get_port(bound.get())};
}

}  // namespace ocelli
