/* SPDX-License-Identifier: BSD-3-Clause */

/* Refuses operators and options that are newer than the reader. */

#include "tflite/version.h"

#include <errno.h>

#include "tflite/schema.h"

#define NEWEST_VERSION(NAME, VERSION) VERSION,
static const uint8_t newest_versions[] = {TFLITE_FOREACH_OP(NEWEST_VERSION)};

#define LAST_OPTIONS_TYPE 126

/*
 * How many fields the options of the supported operators have in TensorFlow 2.19, by their type.
 * Those that are not listed have none.
 */
static const uint8_t nb_known_fields[LAST_OPTIONS_TYPE + 1] = {
	[1] = 7,  [2] = 7,  [5] = 6,   [8] = 5,	  [9] = 1,   [10] = 2, [11] = 2, [12] = 1,
	[17] = 1, [19] = 1, [21] = 1,  [23] = 2,  [27] = 1,  [28] = 2, [29] = 1, [30] = 1,
	[32] = 6, [35] = 1, [37] = 2,  [40] = 1,  [55] = 1,  [57] = 1, [59] = 2, [61] = 1,
	[64] = 2, [71] = 6, [74] = 2,  [75] = 1,  [77] = 1,  [79] = 1, [87] = 2, [92] = 2,
	[93] = 2, [94] = 1, [101] = 3, [102] = 2, [116] = 1,
};

void
qnn_tflite_check_version(struct qnn_fb_table op, struct qnn_fb_table code_table, uint32_t code)
{
	struct qnn_graph *graph = op.file->graph;
	int32_t version = qnn_fb_i32(code_table, TFLITE_CODE_VERSION, 1);
	uint8_t type = qnn_fb_u8(op, TFLITE_OPERATOR_OPTIONS_TYPE);

	if (version > newest_versions[code])
		qnn_graph_fail(graph, -ENOTSUP,
			       "its version %d is newer than %u, the last that is supported",
			       version, newest_versions[code]);
	if (type > LAST_OPTIONS_TYPE || qnn_fb_u8(op, TFLITE_OPERATOR_LATER_OPTIONS_TYPE) != 0)
		qnn_graph_fail(graph, -ENOTSUP,
			       "its options are of a newer type than those that are supported");
	if (graph->status != 0 || type == TFLITE_OPTIONS_NONE)
		return;

	struct qnn_fb_table options = qnn_fb_table(op, TFLITE_OPERATOR_OPTIONS);

	for (uint32_t field = nb_known_fields[type];
	     field < options.nb_fields && qnn_graph_spend(graph, 1); field++)
		if (qnn_fb_has(options, field))
			qnn_graph_fail(
				graph, -ENOTSUP,
				"it sets option %u, which is newer than those that are supported",
				field);
}
