#include "workers/http/blocking.hpp"

#include <exception>

#include "workers/http/transfer.hpp"

namespace mkfan {
namespace {

using form_parts = std::unique_ptr<curl_mime, decltype(&curl_mime_free)>;

std::size_t read_stream(char* buffer, std::size_t, std::size_t size, void* stream) {
  auto* file = static_cast<std::FILE*>(stream);
  const std::size_t count = std::fread(buffer, 1, size, file);
  return std::ferror(file) != 0 ? CURL_READFUNC_ABORT : count;
}

void send_file(CURL* easy, temporary_file& file) {
  curl_easy_setopt(easy, CURLOPT_POSTFIELDS, nullptr);
  curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(file.seek_end()));
  curl_easy_setopt(easy, CURLOPT_READFUNCTION, read_stream);
  curl_easy_setopt(easy, CURLOPT_READDATA, file.from(0));
}

void send_form(CURL* easy, curl_mime* form, const blocking_request& request) {
  for (const auto& [name, content] : request.fields) {
    curl_mimepart* field = curl_mime_addpart(form);
    curl_mime_name(field, name.c_str());
    curl_mime_data(field, content.data(), content.size());
  }
  curl_mimepart* part = curl_mime_addpart(form);
  curl_mime_name(part, "file");
  curl_mime_filename(part, request.file_name.c_str());
  const auto size = static_cast<curl_off_t>(request.file->seek_end());
  curl_mime_data_cb(part, size, read_stream, nullptr, nullptr, request.file->from(0));
  curl_easy_setopt(easy, CURLOPT_MIMEPOST, form);
}

}  // namespace

http_reply perform(http_endpoint endpoint, const blocking_request& request, std::chrono::seconds patience) {
  if (request.method != "POST") {
    endpoint.content_type.clear();
  } else if (!request.file_name.empty()) {
    endpoint.content_type = "multipart/form-data";  // libcurl adds the boundary.
  }
  socket_poller sockets;
  http_transfer transfer{endpoint, sockets, nullptr};
  CURL* easy = transfer.handle();
  http_reply reply;
  transfer.begin(
      {.body = request.body, .deadline = patience, .done = [&](const http_reply& got) { reply = got; }});
  curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, 0L);
  curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, static_cast<long>(patience.count()));

  const form_parts form{curl_mime_init(easy), curl_mime_free};
  if (request.method != "POST") {
    curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  } else if (!request.file_name.empty()) {
    send_form(easy, form.get(), request);
  } else if (request.file != nullptr) {
    send_file(easy, *request.file);
  }

  std::exception_ptr unsaved;  // It must not pass through libcurl.
  if (request.save_to != nullptr) {
    request.save_to->seek_end();
    transfer.divert([&](std::string_view bytes) {
      try {
        request.save_to->append(bytes);
      } catch (const std::system_error&) {
        unsaved = std::current_exception();
      }
      return unsaved == nullptr;
    });
  }
  transfer.finish(curl_easy_perform(easy));
  if (unsaved != nullptr) {
    std::rethrow_exception(unsaved);
  }
  return reply;
}

}  // namespace mkfan
