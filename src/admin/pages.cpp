#include "admin/pages.h"

#include <algorithm>

#include "admin/assets.h"
#include "base/packing/crc32c.h"

namespace koine::admin {

namespace {

/// No markup that is made of a message could run or fetch anything.
constexpr std::string_view page_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

std::string_view content_type_of(std::string_view path) {
  if (path.ends_with(".html")) return "text/html; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
  return path.ends_with(".svg") ? "image/svg+xml" : "application/yaml";
}

}  // namespace

std::optional<Reply> page_for(const http::Incoming& request) {
  const std::span<const Asset> all = assets();
  const auto asset = std::ranges::find(
      all, request.path() == "/" ? "/console/index.html" : request.path(), &Asset::path);
  if (asset == all.end() || (request.method != "GET" && request.method != "HEAD"))
    return std::nullopt;
  const std::string tag = fmt::format("\"{:x}\"", crc32c(asset->bytes));
  Reply reply = request.find("if-none-match") == tag
                    ? Reply{304}
                    : Reply{200, content_type_of(asset->path), std::string(asset->bytes)};
  reply.headers = {{"ETag", tag}, {"Content-Security-Policy", std::string(page_policy)}};
  return reply;
}

}  // namespace koine::admin
