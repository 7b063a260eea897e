#include "client/tables/picture_file.hpp"

#include <stb/stb_image.h>
#include <webp/demux.h>

#include <memory>

namespace mkfan {
namespace {

std::size_t count_of(std::string_view marker, std::string_view bytes) {
  std::size_t count = 0;
  for (std::size_t at = bytes.find(marker); at != std::string_view::npos; at = bytes.find(marker, at + 1)) {
    ++count;
  }
  return count;
}

tl::expected<picture, std::string> inspect_webp(std::string_view bytes) {
  const WebPData data{reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
  const std::unique_ptr<WebPDemuxer, void (*)(WebPDemuxer*)> whole{WebPDemux(&data), WebPDemuxDelete};
  if (!whole) {
    return tl::unexpected<std::string>{"it is not a whole WebP picture"};
  }
  return picture{.media_type = "image/webp",
                 .width = WebPDemuxGetI(whole.get(), WEBP_FF_CANVAS_WIDTH),
                 .height = WebPDemuxGetI(whole.get(), WEBP_FF_CANVAS_HEIGHT)};
}

}  // namespace

tl::expected<picture, std::string> inspect_picture(std::string_view bytes) {
  constexpr std::string_view jpeg_start = "\xFF\xD8\xFF";
  picture found;
  bool has_end = false;
  if (bytes.starts_with("RIFF")) {
    return inspect_webp(bytes);
  }
  if (bytes.starts_with("\x89PNG")) {
    found.media_type = "image/png";
    has_end = bytes.rfind("IEND\xAE\x42\x60\x82") != std::string_view::npos;
  } else if (bytes.starts_with(jpeg_start)) {
    found.media_type = "image/jpeg";
    // A thumbnail inside it has a start and an end of its own, and phones put more after the end.
    has_end = bytes.ends_with("\xFF\xD9") || count_of("\xFF\xD9", bytes) >= count_of(jpeg_start, bytes);
  } else if (bytes.starts_with("GIF8")) {
    found.media_type = "image/gif";
    has_end = bytes[bytes.find_last_not_of('\0')] == ';';
  } else {
    return tl::unexpected<std::string>{"it is no PNG, JPEG, GIF or WebP picture"};
  }
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()),
                            &width, &height, &channels) == 0) {
    return tl::unexpected<std::string>{"the picture's header cannot be read"};
  }
  if (!has_end) {
    return tl::unexpected<std::string>{"the picture's end is missing"};
  }
  found.width = width;
  found.height = height;
  return found;
}

}  // namespace mkfan
