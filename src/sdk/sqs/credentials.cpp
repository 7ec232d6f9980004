#include "sdk/sqs/credentials.h"

#include <boost/property_tree/ini_parser.hpp>
#include <unistd.h>

#include <sstream>

#include "base/ambient.h"
#include "base/text.h"
#include "base/text_file.h"

namespace koine::sdk {
namespace {

constexpr std::size_t credentials_file_size_max = mebibyte;

Outcome<boost::property_tree::ptree> read_profiles(const std::string& path) {
  boost::property_tree::ptree profiles;
  if (access(path.c_str(), F_OK) != 0) return profiles;
  const Result<std::string> text = read_text_file(path, credentials_file_size_max);
  if (!text) return refused("{}", text.error().message);
  try {
    std::istringstream lines(*text);
    read_ini(lines, profiles);
  } catch (const boost::property_tree::ini_parser_error& error) {
    return refused("{}, line {}: {}", path, error.line(), error.message());
  }
  return profiles;
}

Outcome<std::optional<AwsSigning>> keys_in_shared_file() {
  std::string path = environment_variable("AWS_SHARED_CREDENTIALS_FILE");
  if (path.empty()) path = environment_variable("HOME") + "/.aws/credentials";
  const auto profiles = read_profiles(path);
  KOINE_TRY(profiles);
  const std::string chosen = environment_variable("AWS_PROFILE");
  if (const auto found = profiles->find(chosen.empty() ? "default" : chosen);
      found != profiles->not_found()) {
    AwsSigning keys{.access_key = found->second.get("aws_access_key_id", ""),
                    .secret_key = found->second.get("aws_secret_access_key", ""),
                    .session_token = found->second.get("aws_session_token", "")};
    if (!keys.access_key.empty() && !keys.secret_key.empty()) return keys;
  }
  if (chosen.empty()) return std::nullopt;
  return refused("{} has no keys for the profile {}", path, in_quotes(chosen));
}

}  // namespace

Outcome<std::optional<AwsSigning>> find_aws_keys(const Url& url) {
  if (url.user) {
    if (url.user->empty() || url.password.value_or("").empty())
      return refused("the login of an sqs:// URL is ACCESS_KEY:SECRET_KEY");
    return AwsSigning{.access_key = *url.user, .secret_key = *url.password};
  }
  AwsSigning keys{.access_key = environment_variable("AWS_ACCESS_KEY_ID"),
                  .secret_key = environment_variable("AWS_SECRET_ACCESS_KEY"),
                  .session_token = environment_variable("AWS_SESSION_TOKEN")};
  if (keys.access_key.empty() != keys.secret_key.empty())
    return refused("only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set");
  if (keys.access_key.empty()) return keys_in_shared_file();
  return keys;
}

}  // namespace koine::sdk
