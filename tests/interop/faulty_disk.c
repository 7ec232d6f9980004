// Preloaded into the broker, so that a test can break its disk by creating files in the directory
// that KOINE_TEST_FAULTS names:
//
//   stall  Every fdatasync waits until this file is gone. One that waits creates `stalled`.
//   fail   The next fdatasync of a segment fails with EIO, and removes this file.
//   full   No file can grow.

#define _GNU_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int faults;

__attribute__((constructor)) static void open_faults(void) {
  faults = open(getenv("KOINE_TEST_FAULTS"), O_DIRECTORY | O_CLOEXEC);
  if (faults < 0) abort();
}

static bool is_set(const char* fault) { return faccessat(faults, fault, F_OK, 0) == 0; }

static bool is_segment(int file) {
  char link[64];
  char path[PATH_MAX] = {0};
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  return readlink(link, path, sizeof path - 1) > 0 && fnmatch("*.segment", path, 0) == 0;
}

int fdatasync(int file) {
  if (is_set("stall")) close(openat(faults, "stalled", O_CREAT | O_WRONLY, S_IRUSR | S_IWUSR));
  while (is_set("stall")) usleep(1000);
  if (is_segment(file) && unlinkat(faults, "fail", 0) == 0) {
    errno = EIO;
    return -1;
  }
  int (*const real)(int) = dlsym(RTLD_NEXT, "fdatasync");
  return real(file);
}

int posix_fallocate(int file, off_t offset, off_t length) {
  struct stat status;
  if (is_set("full") && fstat(file, &status) == 0 && offset + length > status.st_size) {
    return ENOSPC;
  }
  int (*const real)(int, off_t, off_t) = dlsym(RTLD_NEXT, "posix_fallocate");
  return real(file, offset, length);
}
