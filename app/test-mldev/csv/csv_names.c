/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Matches names exactly if it can, and otherwise loosely, because they change on the way from a
 * file to a model: LightGBM turns " Bytes/s" into "_Bytes/s", skl2onnx into "_Bytes_s", and pandas
 * calls a second column "Length" "Length.1". JSON objects serve as hash tables.
 */

#include <ctype.h>
#include <string.h>

#include "csv_names.h"

/*
 * Folds case, turns spaces and punctuation into underscores, and drops those at either end. That
 * also removes the '#' that starts NumPy's header. Returns where the changed name now starts.
 */
static char *
loosen(char *name)
{
	size_t length = strlen(name);

	for (size_t i = 0; i < length; i++) {
		unsigned char byte = name[i];

		name[i] = (char)(isspace(byte) || ispunct(byte) ? '_' : tolower(byte));
	}
	while (length > 0 && name[length - 1] == '_')
		name[--length] = '\0';
	return name + strspn(name, "_");
}

/* The array that the table holds under the name. If there is none, may_add makes an empty one. */
static json_t *
look_up(json_t *table, const char *name, bool is_loose, bool may_add)
{
	char *copy = strdup(name);
	const char *key = is_loose && copy != NULL ? loosen(copy) : name;
	json_t *found;

	if (may_add && json_object_get(table, key) == NULL)
		json_object_set_new_nocheck(table, key, json_array());
	found = json_object_get(table, key);
	free(copy);
	return found;
}

/* Whether the model has "NAME.1", and so tells the columns called NAME apart as pandas does. */
static bool
numbers_repeats(json_t *wanted, const char *name)
{
	bool found;
	char *second;

	if (asprintf(&second, "%s.1", name) < 0)
		return false;
	found = look_up(wanted, second, true, false) != NULL;
	free(second);
	return found;
}

/* A table from each name in the row that the model may want to the columns that have it. */
static json_t *
index_row(const struct csv_rows *row, json_t *wanted, bool is_loose)
{
	json_t *table = json_object(), *seen = json_object();

	for (size_t column = 0; column < row->nb_cells; column++) {
		const char *name = csv_rows_cell(row, column);
		bool is_numbered = numbers_repeats(wanted, name);
		char *numbered = NULL;
		size_t nb_earlier;

		if (*name == '\0' || (!is_numbered && look_up(wanted, name, true, false) == NULL))
			continue;
		nb_earlier = json_array_size(look_up(seen, name, false, true));
		json_array_append_new(look_up(seen, name, false, true), json_null());
		if (nb_earlier > 0 && is_numbered &&
		    asprintf(&numbered, "%s.%zu", name, nb_earlier) < 0)
			numbered = NULL;
		json_array_append_new(
			look_up(table, numbered != NULL ? numbered : name, is_loose, true),
			json_integer((json_int_t)column));
		free(numbered);
	}
	json_decref(seen);
	return table;
}

size_t
csv_names_match(const struct csv_rows *row, const struct csv_request *request, size_t *columns)
{
	json_t *wanted = json_object(), *exact, *loose;
	size_t nb_found = 0;

	for (size_t f = 0; f < request->nb_fields; f++)
		json_array_append_new(look_up(wanted, request->fields[f].name, true, true),
				      json_null());
	exact = index_row(row, wanted, false);
	loose = index_row(row, wanted, true);
	for (size_t f = 0; f < request->nb_fields; f++) {
		const char *name = request->fields[f].name;
		const json_t *found = look_up(exact, name, false, false);

		/* Two fields that differ only in spelling must not share a column. */
		if (found == NULL && json_array_size(look_up(wanted, name, true, false)) == 1)
			found = look_up(loose, name, true, false);
		if (json_array_size(found) == 1)
			columns[f] = json_integer_value(json_array_get(found, 0));
		else
			columns[f] = found == NULL ? CSV_NAME_MISSING : CSV_NAME_REPEATED;
		nb_found += found != NULL;
	}
	json_decref(wanted);
	json_decref(exact);
	json_decref(loose);
	return nb_found;
}
