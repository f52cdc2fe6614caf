/* SPDX-License-Identifier: BSD-3-Clause */

/* NumPy's .npy format, versions 1.0 to 3.0, for arrays of real numbers. */

#ifndef TEST_MLDEV_NPY_H
#define TEST_MLDEV_NPY_H

#include <stddef.h>
#include <stdio.h>

#include "scalar.h"

#define NPY_MAX_DIMS 64 /* NumPy's own limit. */
#define NPY_ERROR_SIZE 160

struct npy_shape {
	unsigned int nb_dims;
	uint64_t dims[NPY_MAX_DIMS];
};

struct npy_array {
	struct scalar_type type;
	bool big_endian;
	bool fortran_order;
	struct npy_shape shape;
	uint64_t nb_elements;
	const uint8_t *data; /* Points into the file. */
};

bool npy_has_magic(const uint8_t *file, size_t size);

/* Returns 0, or -1 with the reason in error, which may quote bytes of the file. */
int npy_parse(const uint8_t *file, size_t size, struct npy_array *array,
	      char error[NPY_ERROR_SIZE]);

/* The element at a row-major index, whatever the order in the file. */
long double npy_element(const struct npy_array *array, uint64_t index);

/* Writes all that precedes a little-endian, row-major array. */
void npy_write_header(FILE *file, struct scalar_type type, const struct npy_shape *shape);

#endif /* TEST_MLDEV_NPY_H */
