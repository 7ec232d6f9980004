// Stands in for libpq and libcurl, and loads each when it is first called. With the thirty
// libraries that they need in turn, they would take a quarter of an idle broker's memory.

#include <boost/callable_traits/args.hpp>
#include <boost/callable_traits/return_type.hpp>
#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <curl/curl.h>
#include <dlfcn.h>
#include <fmt/core.h>
#include <libpq-fe.h>

#include <cstdarg>
#include <cstdlib>

namespace koine::cli {
namespace {

constexpr const char* libpq = "libpq.so.5";
constexpr const char* libcurl = "libcurl.so.4";

template <typename Function>
Function* load_function(const char* library, const char* name) {
  void* const handle = dlopen(library, RTLD_NOW);
  void* const function = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (function == nullptr) {
    fmt::print(stderr, "koine: this needs {}: {}\n", library, dlerror());
    std::_Exit(EXIT_FAILURE);
  }
  return reinterpret_cast<Function*>(function);
}

template <typename Function, std::size_t index>
using ParameterOf = std::tuple_element_t<index, boost::callable_traits::args_t<Function>>;

}  // namespace
}  // namespace koine::cli

#define KOINE_LOAD(library, name) \
  static const auto function = koine::cli::load_function<decltype(name)>(koine::cli::library, #name)
#define KOINE_PARAMETER(z, index, name) koine::cli::ParameterOf<decltype(name), index> a##index
#define KOINE_LATE(library, name, parameter_count)                        \
  extern "C" boost::callable_traits::return_type_t<decltype(name)>(name)( \
      BOOST_PP_ENUM(parameter_count, KOINE_PARAMETER, name)) {            \
    KOINE_LOAD(library, name);                                            \
    return function(BOOST_PP_ENUM_PARAMS(parameter_count, a));            \
  }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
KOINE_LATE(libpq, PQclear, 1)
KOINE_LATE(libpq, PQclientEncoding, 1)
KOINE_LATE(libpq, PQconnectdbParams, 3)
KOINE_LATE(libpq, PQconninfo, 1)
KOINE_LATE(libpq, PQconninfoFree, 1)
KOINE_LATE(libpq, PQconninfoParse, 2)
KOINE_LATE(libpq, PQconsumeInput, 1)
KOINE_LATE(libpq, PQenterPipelineMode, 1)
KOINE_LATE(libpq, PQerrorMessage, 1)
KOINE_LATE(libpq, PQfinish, 1)
KOINE_LATE(libpq, PQflush, 1)
KOINE_LATE(libpq, PQgetResult, 1)
KOINE_LATE(libpq, PQgetlength, 3)
KOINE_LATE(libpq, PQgetvalue, 3)
KOINE_LATE(libpq, PQisBusy, 1)
KOINE_LATE(libpq, PQnfields, 1)
KOINE_LATE(libpq, PQntuples, 1)
KOINE_LATE(libpq, PQpipelineSync, 1)
KOINE_LATE(libpq, PQresultErrorField, 2)
KOINE_LATE(libpq, PQresultErrorMessage, 1)
KOINE_LATE(libpq, PQresultStatus, 1)
KOINE_LATE(libpq, PQsendPrepare, 5)
KOINE_LATE(libpq, PQsendQueryParams, 8)
KOINE_LATE(libpq, PQsendQueryPrepared, 7)
KOINE_LATE(libpq, PQsetNoticeProcessor, 3)
KOINE_LATE(libpq, PQsetNoticeReceiver, 3)
KOINE_LATE(libpq, PQsetnonblocking, 2)
KOINE_LATE(libpq, PQsocket, 1)
KOINE_LATE(libpq, PQstatus, 1)
KOINE_LATE(libpq, pg_encoding_to_char, 1)

KOINE_LATE(libcurl, curl_easy_cleanup, 1)
KOINE_LATE(libcurl, curl_easy_init, 0)
KOINE_LATE(libcurl, curl_easy_perform, 1)
KOINE_LATE(libcurl, curl_easy_strerror, 1)
KOINE_LATE(libcurl, curl_free, 1)
KOINE_LATE(libcurl, curl_global_init, 1)
KOINE_LATE(libcurl, curl_slist_append, 2)
KOINE_LATE(libcurl, curl_slist_free_all, 1)
KOINE_LATE(libcurl, curl_url, 0)
KOINE_LATE(libcurl, curl_url_cleanup, 1)
KOINE_LATE(libcurl, curl_url_get, 4)
KOINE_LATE(libcurl, curl_url_set, 4)

// These two take one more argument, whose type follows from the one before.

// libcurl has chosen to put an enumeration before the dots. It is as large as an int.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wvarargs"

extern "C" CURLcode(curl_easy_getinfo)(CURL* curl, CURLINFO info, ...) {
  KOINE_LOAD(libcurl, curl_easy_getinfo);
  std::va_list rest;
  va_start(rest, info);
  void* const target = va_arg(rest, void*);
  va_end(rest);
  return function(curl, info, target);
}

extern "C" CURLcode(curl_easy_setopt)(CURL* curl, CURLoption option, ...) {
  KOINE_LOAD(libcurl, curl_easy_setopt);
  std::va_list rest;
  va_start(rest, option);
  CURLcode code = CURLE_OK;
  if (option < CURLOPTTYPE_OBJECTPOINT) {
    const auto number = va_arg(rest, long);
    code = function(curl, option, number);
  } else if (option >= CURLOPTTYPE_OFF_T && option < CURLOPTTYPE_BLOB) {
    const auto size = va_arg(rest, curl_off_t);
    code = function(curl, option, size);
  } else {
    code = function(curl, option, va_arg(rest, void*));
  }
  va_end(rest);
  return code;
}

#pragma GCC diagnostic pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
