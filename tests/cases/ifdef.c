#include <stdio.h>

#define SWAP(a, b) do { \
    int swapped = (a); \
    (a) = (b); (b) = swapped; \
} while (0)

/* Opens the log. */
int open_log(const char *path) {
#ifdef _WIN32
    if (is_reserved_name(path)) {
#else
    if (path[0] == '\0') {
#endif
        return -1;
    }
    return fileno(fopen(path, "a"));
}

static void close_log(int descriptor) {
    flush_everything(descriptor, "/* closing");
    close(descriptor);
}

int main(void) {
    int descriptor = open_log("out.log");
    close_log(descriptor);
    return descriptor < 0;
}
