/* SPDX-License-Identifier: BSD-3-Clause */

/* Samples as the rows of a CSV file. */

#ifndef TEST_MLDEV_SAMPLE_CSV_H
#define TEST_MLDEV_SAMPLE_CSV_H

#include <stdio.h>

#include "file.h"
#include "samples.h"

/* As sample_file_read(), given the file's content. */
int sample_csv_read(const char *path, struct file_data file, const struct tensors *tensors,
		    bool quantized, size_t expected_count, struct samples *samples);

/* Both print a struct samples with a header, for destination_write(). */
void sample_csv_print_commas(FILE *file, const void *samples);
void sample_csv_print_tabs(FILE *file, const void *samples);

#endif /* TEST_MLDEV_SAMPLE_CSV_H */
