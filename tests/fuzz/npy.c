/* SPDX-License-Identifier: BSD-3-Clause */

/* A file that parses is read to its last element, and its header must survive being rewritten. */

#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "npy.h"

static void
read_elements(const struct npy_array *array)
{
	uint8_t bytes[sizeof(uint64_t)];

	for (uint64_t i = 0; i < array->nb_elements; i++) {
		long double value = npy_element(array, i);

		if (!scalar_is_integer(array->type))
			scalar_write_integer((struct scalar_type){SCALAR_SIGNED, 8}, bytes, value);
		else if (!scalar_write_integer(array->type, bytes, value) ||
			 scalar_read(array->type, bytes, false) != value)
			abort();
	}
}

static void
rewrite(const struct npy_array *array)
{
	char error[NPY_ERROR_SIZE], *bytes;
	struct npy_array copy;
	size_t size;
	FILE *file = open_memstream(&bytes, &size);

	npy_write_header(file, array->type, &array->shape);
	fwrite(array->data, array->type.size, array->nb_elements, file);
	fclose(file);
	if (npy_parse((uint8_t *)bytes, size, &copy, error) < 0 ||
	    !scalar_same_type(copy.type, array->type) ||
	    copy.shape.nb_dims != array->shape.nb_dims ||
	    memcmp(copy.shape.dims, array->shape.dims, copy.shape.nb_dims * sizeof(uint64_t)) != 0)
		abort();
	free(bytes);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char error[NPY_ERROR_SIZE] = "";
	struct npy_array array;

	if (npy_parse(data, size, &array, error) == 0) {
		read_elements(&array);
		rewrite(&array);
	} else if (error[0] == '\0') {
		abort();
	}
	return 0;
}
