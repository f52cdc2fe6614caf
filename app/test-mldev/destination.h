/* SPDX-License-Identifier: BSD-3-Clause */

/* The files that the tool writes. A function that returns int gives 0, or -1 after an error. */

#ifndef TEST_MLDEV_DESTINATION_H
#define TEST_MLDEV_DESTINATION_H

#include <stdbool.h>
#include <stdio.h>

/*
 * Has print() produce the content, and delivers it. A stream gets it after what it already holds.
 * A file gets it instead of its old content, which stays if there is no room for the new.
 */
int destination_write(const char *path, void (*print)(FILE *file, const void *content),
		      const void *content);

/* Finds out before a long run that its results would have nowhere to go. */
int destination_check(const char *path);

/* True for a device, a pipe, and a file that one of our descriptors writes to, such as a log. */
bool destination_is_stream(const char *path);

bool destination_is_stdout(const char *path);

/* Whether writing to one path would replace what was written to the other. Neither need exist. */
bool destination_is_same(const char *path, const char *other);

#endif /* TEST_MLDEV_DESTINATION_H */
