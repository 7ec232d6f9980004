#include "admin/rabbitmq/upload.h"

#include <re2/re2.h>

namespace koine::admin::rabbitmq {

Handled<ByteView> uploaded_file(const http::Incoming& request) {
  constexpr std::string_view multipart = "multipart/form-data";
  constexpr std::size_t part_count_max = 100;
  static const RE2 boundary_form(R"re((?i);\s*boundary="?([^";]{1,70}))re");
  static const RE2 file_form(R"re((?i)\ncontent-disposition:[^\n]*;\s*name="?file"?[;\r])re",
                             RE2::Latin1);

  const std::string type(request.find("content-type").value_or(""));
  if (!http::equals_in_any_case(type.substr(0, multipart.size()), multipart)) return request.body;
  std::string boundary;
  if (!RE2::PartialMatch(type, boundary_form, &boundary))
    return bad_request("The Content-Type names no boundary.");
  const std::string delimiter = "\r\n--" + boundary;
  const ByteView body = request.body;
  // The first delimiter need not follow a line break.
  std::size_t start = body.find(delimiter.substr(2));
  for (std::size_t count = 0; count < part_count_max && start != ByteView::npos; ++count) {
    const std::size_t end = body.find(delimiter, start + 1);
    const ByteView part = body.substr(start, end - start);
    const std::size_t gap = part.find("\r\n\r\n");
    if (end != ByteView::npos && gap != ByteView::npos &&
        RE2::PartialMatch(std::string(part.substr(0, gap + 1)), file_form))
      return part.substr(gap + 4);
    start = end;
  }
  return bad_request("The form has no whole field called file.");
}

}  // namespace koine::admin::rabbitmq
