/* SPDX-License-Identifier: BSD-3-Clause */

/* A classifier's ZipMap and string labels, in the order in which the file lists its classes. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <jansson.h>

#include "engines/onnxruntime/session.h"

#define INT64_TEXT_SIZE sizeof("-9223372036854775808")

OrtValue *
qdev_ort_zipmap_part(const struct ort_model *model, const OrtValue *zipmap, enum zipmap_part part)
{
	OrtValue *map = NULL, *tensor = NULL;

	if (is_ok(qdev_ort->GetValue(zipmap, 0, model->allocator, &map)))
		is_ok(qdev_ort->GetValue(map, part, model->allocator, &tensor));
	qdev_ort->ReleaseValue(map);
	return tensor;
}

/* Returns a copy to free, or NULL past the last element. */
static char *
string_at(const OrtValue *tensor, size_t index)
{
	size_t length;
	char *text;

	if (tensor == NULL ||
	    !is_ok(qdev_ort->GetStringTensorElementLength(tensor, index, &length)))
		return NULL;
	text = calloc(1, length + 1);
	if (text != NULL && !is_ok(qdev_ort->GetStringTensorElement(tensor, length, index, text))) {
		free(text);
		return NULL;
	}
	return text;
}

/* A table from the text of each class in the metadata to its place in that list. */
static json_t *
index_classes(const struct ort_model *model)
{
	const char *text = qnn_signature_metadata(qnn_model_signature(model->inspected), "classes");
	json_t *list = json_loads(text ?: "[]", 0, NULL), *table = json_object(), *class;
	char digits[INT64_TEXT_SIZE];
	size_t place;

	json_array_foreach(list, place, class) {
		snprintf(digits, sizeof(digits), "%" PRId64, (int64_t)json_integer_value(class));
		json_object_set_new(table, json_string_value(class) ?: digits,
				    json_integer((json_int_t)place));
	}
	json_decref(list);
	return table;
}

/* What the table holds for one of a ZipMap's keys, which are strings or int64. */
static const json_t *
look_up_key(const json_t *table, OrtValue *keys, size_t index)
{
	char digits[INT64_TEXT_SIZE] = "", *name = string_at(keys, index);
	const json_t *place;
	int64_t *numbers;

	if (name == NULL && is_ok(qdev_ort->GetTensorMutableData(keys, (void **)&numbers)))
		snprintf(digits, sizeof(digits), "%" PRId64, numbers[index]);
	place = json_object_get(table, name ?: digits);
	free(name);
	return place;
}

/*
 * A ZipMap sorts its keys, while the metadata and the native engine keep the file's order of the
 * classes. Returns each key's place in that order, or NULL if the metadata lists other classes.
 */
static uint32_t *
find_places(const struct ort_model *model, const OrtValue *zipmap, size_t count)
{
	OrtValue *keys = qdev_ort_zipmap_part(model, zipmap, ZIPMAP_KEYS);
	json_t *table = index_classes(model);
	uint32_t *places = calloc(count, sizeof(*places));
	bool ok = places != NULL && qdev_ort_measure(keys, NULL) == count;

	for (size_t i = 0; ok && i < count; i++) {
		const json_t *place = look_up_key(table, keys, i);

		ok = place != NULL && (size_t)json_integer_value(place) < count;
		places[i] = json_integer_value(place);
	}
	json_decref(table);
	qdev_ort->ReleaseValue(keys);
	if (ok)
		return places;
	free(places);
	return NULL;
}

void
qdev_ort_order_classes(struct ort_model *model, OrtValue *const *values)
{
	for (uint32_t i = model->nb_inputs; i < model->nb_ports; i++)
		if (model->own[i].is_zipmap)
			model->own[i].places =
				find_places(model, values[i], model->ports[i].nb_elements);
}

bool
qdev_ort_copy_label(const struct ort_model *model, OrtValue *const *values, uint32_t index,
		    void *to)
{
	OrtValue *keys = qdev_ort_zipmap_part(model, values[model->zipmap], ZIPMAP_KEYS);
	char *label = string_at(values[index], 0), *key;
	const uint32_t *places = model->own[model->zipmap].places;
	bool is_found = false;

	for (int64_t i = 0; label != NULL && !is_found && (key = string_at(keys, i)) != NULL; i++) {
		int64_t place = places != NULL ? places[i] : i;

		is_found = strcmp(key, label) == 0;
		memcpy(to, &place, sizeof(place));
		free(key);
	}
	free(label);
	qdev_ort->ReleaseValue(keys);
	return is_found;
}
