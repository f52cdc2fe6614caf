/* SPDX-License-Identifier: BSD-3-Clause */

/* A CSV file is refused with a reason, or each field of each row that was counted arrives once. */

#include <stdlib.h>

#include "csv_table.h"
#include "fuzz.h"

struct progress {
	size_t nb_fields;
	size_t nb_values;
};

static const char *
check_order(void *context, size_t row, size_t field, long double value)
{
	struct progress *progress = context;

	if (field >= progress->nb_fields ||
	    row * progress->nb_fields + field != progress->nb_values++)
		abort();
	return value == -1 ? "unsigned" : NULL;
}

static void
read_file(const uint8_t *data, size_t size, struct csv_request request)
{
	struct progress progress = {.nb_fields = request.nb_fields};
	struct csv_table table;

	if (csv_table_open(&table, data, size, &request) == 0) {
		size_t nb_rows = table.nb_rows;
		int ret = csv_table_read(&table, check_order, &progress);

		if (nb_rows == 0 || progress.nb_values > nb_rows * request.nb_fields ||
		    (ret == 0 ? progress.nb_values != nb_rows * request.nb_fields :
				table.error[0] == '\0'))
			abort();
	} else if (table.error[0] == '\0') {
		abort();
	}
	csv_table_close(&table);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	json_t *categories = json_pack("[s, i, i, b, n]", "tcp", 443, 0, true);
	const struct csv_field fields[] = {{"a b", NULL}, {"a b.1", NULL}, {"port", categories}};

	read_file(data, size, (struct csv_request){fields, 1, false, 2});
	read_file(data, size, (struct csv_request){fields, 2, false, 0});
	read_file(data, size, (struct csv_request){fields, 3, true, 0});
	json_decref(categories);
	return 0;
}
