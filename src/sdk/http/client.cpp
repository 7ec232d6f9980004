#include "sdk/http/client.h"

#include <curl/curl.h>

#include <array>
#include <utility>
#include <vector>

#include "sdk/transport/url.h"

namespace koine::sdk {
namespace {

using CurlHandle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;
using CurlUrl = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;
using CurlList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

struct Download {
  std::size_t size_max = 0;
  std::string body;
};

std::size_t append_to_download(char* bytes, std::size_t, std::size_t size, void* target) {
  auto& download = *static_cast<Download*>(target);
  if (download.body.size() + size > download.size_max) return 0;
  download.body.append(bytes, size);
  return size;
}

std::string url_part(const CurlUrl& url, CURLUPart which) {
  char* text = nullptr;
  if (curl_url_get(url.get(), which, &text, CURLU_DEFAULT_PORT) != CURLUE_OK) return {};
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

void set_tls_files(CURL* curl, const HttpSettings& settings) {
  if (!settings.authority_file.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, settings.authority_file.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  }
  if (!settings.certificate_file.empty())
    curl_easy_setopt(curl, CURLOPT_SSLCERT, settings.certificate_file.c_str());
  if (!settings.key_file.empty()) curl_easy_setopt(curl, CURLOPT_SSLKEY, settings.key_file.c_str());
}

void set_signing(CURL* curl, const AwsSigning& signing) {
  const std::string scope = fmt::format("aws:amz:{}:{}", signing.region, signing.service);
  curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, scope.c_str());
  curl_easy_setopt(curl, CURLOPT_USERNAME, signing.access_key.c_str());
  curl_easy_setopt(curl, CURLOPT_PASSWORD, signing.secret_key.c_str());
}

Outcome<void> append_header(CurlList& list, const std::string& header) {
  if (header.find_first_of("\r\n") != std::string::npos)
    return refused("an HTTP header cannot hold a line break");
  list.reset(curl_slist_append(list.release(), header.c_str()));
  KOINE_CHECK(list != nullptr);
  return {};
}

Fault to_fault(CURLcode code, std::string_view detail, std::string_view origin) {
  if (detail.empty()) detail = curl_easy_strerror(code);
  switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
      return refused("the certificate of {} is not trusted: {}", origin, detail);
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CACERT_BADFILE: return refused("a certificate file cannot be used: {}", detail);
    case CURLE_WRITE_ERROR: return refused("the answer of {} is too long", origin);
    default: break;
  }
  // The server's TLS alert about our own certificate has no code of its own.
  const bool is_unwelcome = detail.find("alert") != std::string_view::npos &&
                            (detail.find("certificate") != std::string_view::npos ||
                             detail.find("unknown ca") != std::string_view::npos);
  if (is_unwelcome) return refused("{} wants another client certificate: {}", origin, detail);
  return lost("no answer from {}: {}", origin, detail);
}

}  // namespace

struct HttpClient::State {
  std::array<char, CURL_ERROR_SIZE> error{};
  Download download;
  CurlHandle curl{curl_easy_init(), curl_easy_cleanup};
  std::string url;
  std::string origin;
  bool has_connected = false;
  Millis timeout{};
  std::vector<std::string> constant_headers;
};

Outcome<HttpClient> HttpClient::create(const HttpSettings& settings) {
  // Once, whichever thread comes first. It is never undone: the program may use libcurl too.
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) return refused("libcurl cannot start: {}", curl_easy_strerror(started));

  const CurlUrl url(curl_url(), curl_url_cleanup);
  const bool is_url = curl_url_set(url.get(), CURLUPART_URL, settings.url.c_str(), 0) == CURLUE_OK;
  const std::string scheme = url_part(url, CURLUPART_SCHEME);
  if (!is_url || (scheme != "http" && scheme != "https"))
    return refused("an HTTP endpoint is written as in http://localhost:8080 or https://host");
  const std::string host = url_part(url, CURLUPART_HOST);

  auto state = std::make_unique<State>();
  state->origin = fmt::format("{}://{}:{}", scheme, host, url_part(url, CURLUPART_PORT));
  state->url = settings.url;
  state->timeout = settings.timeout;
  state->download.size_max = settings.response_size_max;
  CURL* const curl = state->curl.get();
  KOINE_CHECK(curl != nullptr);
  // A name in a path may be `..`. No signed request has one, and libcurl 8 would refuse to sign it.
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, settings.signing ? 0L : 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(settings.timeout.count()));
  // A long body does not wait for a `100 Continue` that many servers never send.
  curl_easy_setopt(curl, CURLOPT_EXPECT_100_TIMEOUT_MS, 1L);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, state->error.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_to_download);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &state->download);
  if (is_loopback(host) || host == "[::1]") curl_easy_setopt(curl, CURLOPT_PROXY, "");
  set_tls_files(curl, settings);
  if (settings.signing) {
    set_signing(curl, *settings.signing);
    if (!settings.signing->session_token.empty())
      state->constant_headers = {"X-Amz-Security-Token: " + settings.signing->session_token};
  }
  return HttpClient(std::move(state));
}

HttpClient::HttpClient(std::unique_ptr<State> state) : state_(std::move(state)) {}
HttpClient::HttpClient(HttpClient&&) noexcept = default;
HttpClient& HttpClient::operator=(HttpClient&&) noexcept = default;
HttpClient::~HttpClient() = default;

const std::string& HttpClient::origin() const { return state_->origin; }

bool HttpClient::has_connected() const { return state_->has_connected; }

Outcome<HttpResponse> HttpClient::send(const HttpRequest& request) {
  CurlList list(nullptr, curl_slist_free_all);
  for (const std::string& header : state_->constant_headers) KOINE_TRY(append_header(list, header));
  for (const std::string& header : request.headers) KOINE_TRY(append_header(list, header));

  CURL* const curl = state_->curl.get();
  curl_easy_setopt(curl, CURLOPT_URL, (state_->url + std::string(request.target)).c_str());
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list.get());
  if (const auto& body = request.body) {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body->size()));
    // Given no pointer, libcurl would read the standard input.
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body->empty() ? "" : body->data());
  } else {
    curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
  }
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS,
                   static_cast<long>((state_->timeout + request.wait).count()));
  const CURLcode code = curl_easy_perform(curl);
  state_->has_connected = code != CURLE_COULDNT_CONNECT && code != CURLE_COULDNT_RESOLVE_HOST &&
                          code != CURLE_COULDNT_RESOLVE_PROXY;
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, nullptr);
  std::string answer = std::exchange(state_->download.body, {});
  if (code != CURLE_OK) return to_fault(code, state_->error.data(), state_->origin);

  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return HttpResponse{static_cast<int>(status), std::move(answer)};
}

}  // namespace koine::sdk
