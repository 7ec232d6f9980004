#include "base/buffer.h"

#include <sys/mman.h>

#include <algorithm>

namespace koine {

Buffer Buffer::of_huge_pages(std::size_t count) {
  // Not from the heap, where the advice would outlast the buffer.
  const std::size_t size = count * huge_page_size;
  void* const mapped = ::mmap(nullptr, size + huge_page_size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Buffer buffer;
  if (mapped == MAP_FAILED) return buffer;
  const std::size_t skipped = (0 - reinterpret_cast<std::uintptr_t>(mapped)) % huge_page_size;
  if (skipped > 0) ::munmap(mapped, skipped);
  buffer.storage_ =
      Storage(static_cast<char*>(mapped) + skipped, {size + huge_page_size - skipped});
  buffer.capacity_ = size;
  ::madvise(buffer.data(), size, MADV_HUGEPAGE);
  return buffer;
}

void Buffer::Release::operator()(char* bytes) const {
  if (mapped_size > 0) {
    ::munmap(bytes, mapped_size);
  } else {
    delete[] bytes;
  }
}

void Buffer::insert(std::size_t index, ByteView bytes) {
  KOINE_CHECK(index <= size());
  const std::size_t moved = size() - index;
  extend(bytes.size());
  std::copy_backward(data() + index, data() + index + moved, data() + size());
  store_bytes(data() + index, bytes);
}

void Buffer::make_room(std::size_t count) {
  constexpr std::size_t capacity_min = 64;
  const std::size_t kept = size();
  // Sliding only when it moves no more than was consumed keeps appends linear.
  if (kept + count <= capacity_ && kept <= begin_) {
    std::copy_n(data(), kept, storage_.get());
  } else {
    const std::size_t capacity = std::max({capacity_min, 2 * kept, kept + count});
    Storage grown(std::make_unique_for_overwrite<char[]>(capacity).release());
    std::copy_n(data(), kept, grown.get());
    storage_ = std::move(grown);
    capacity_ = capacity;
  }
  begin_ = 0;
  end_ = kept;
}

}  // namespace koine
