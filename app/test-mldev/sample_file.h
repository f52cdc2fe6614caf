/* SPDX-License-Identifier: BSD-3-Clause */

/* Samples in raw, .npy and CSV files. Each function gives 0, or -1 after reporting the error. */

#ifndef TEST_MLDEV_SAMPLE_FILE_H
#define TEST_MLDEV_SAMPLE_FILE_H

#include "samples.h"

/*
 * With quantized, the file holds the model's own types instead of real values. expected_count, if
 * not 0, only helps to tell a header from a sample.
 */
int sample_file_read(const char *path, const struct tensors *tensors, bool quantized,
		     size_t expected_count, struct samples *samples);

/*
 * Writes PATH, as .npy, .csv or .tsv if so named, and beside it PATH.q, raw and in the model's
 * own types. The suffix follows both names.
 */
int sample_file_write(const char *path, const char *suffix, const struct samples *samples);

#endif /* TEST_MLDEV_SAMPLE_FILE_H */
