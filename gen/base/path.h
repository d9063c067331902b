/* The parts of a path. */
#ifndef GEN_BASE_PATH_H
#define GEN_BASE_PATH_H

/* The path up to and including its last slash; "" if it has none. */
const char *folder_part(const char *path);
/* The path after its last slash. */
const char *base_name(const char *path);
/* "mail" for "src/mail.h": what the outputs' names start with. */
const char *header_stem(const char *path);

#endif
