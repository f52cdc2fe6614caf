/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Hands a file to the reader of its format, and makes sure that any axis that the file leaves free
 * is a batch. That takes a second reading; graph/free_axes.h says why.
 */

#include "qnn_read.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "graph/free_axes.h"
#include "qnn_format.h"

/* Longer than 1, and a length that a model's own axes seldom have. */
#define TRIAL_LENGTH 3
/* For a model that does not fit a length of 1: long enough for most stacks of windows. */
#define LONG_TRIAL_LENGTH 256

struct reading {
	struct qnn_graph *graph;
	const void *file;
	size_t size;
	int (*read)(struct qnn_graph *graph, const void *file, size_t size);
	struct qnn_free_axes free_axes;
	bool refuses_axis; /* The graph's error is about a free axis, whatever engine is to run it.
			    */
};

/* Empties the graph, and reads the file into it with free axes of this length. */
static void
read_with(struct reading *reading, uint32_t length)
{
	struct qnn_graph *graph = reading->graph;

	qnn_graph_reset(graph);
	reading->free_axes = (struct qnn_free_axes){.length = length};
	graph->free_axes = &reading->free_axes;
	reading->read(graph, reading->file, reading->size);
	graph->context = NULL;
}

struct axis_text {
	char title[QNN_NAME_SIZE + sizeof("dimension ''")];
	char remedy[QNN_NAME_SIZE + sizeof("dim=:N")];
};

static struct axis_text
describe_axis(const struct qnn_free_axis *axis)
{
	const char *name = axis->name;
	/* A list of devargs cannot hold every name, and a number there means an axis. */
	bool can_be_typed =
		strpbrk(name, ",:=[]? ") == NULL && name[strspn(name, "0123456789")] != '\0';
	struct axis_text text;

	if (name[0] != '\0')
		snprintf(text.title, sizeof(text.title), "dimension '%s'", name);
	else
		snprintf(text.title, sizeof(text.title), "dimension %u", axis->axis);
	if (can_be_typed)
		snprintf(text.remedy, sizeof(text.remedy), "dim=%s:N", name);
	else
		snprintf(text.remedy, sizeof(text.remedy), "dim=%u:N", axis->axis);
	return text;
}

/* Replaces any error that the graph has. */
static void
refuse_axis(struct reading *reading, const struct qnn_free_axis *axis, const char *subject,
	    const char *reason)
{
	struct axis_text text = describe_axis(axis);

	reading->refuses_axis = true;
	reading->graph->status = 0;
	qnn_graph_fail(reading->graph, -ENOTSUP,
		       "%s: %s is free, %s%s; set its length with the devarg %s", axis->input->name,
		       text.title, subject, reason, text.remedy);
}

/* Of an input with several free axes, names the last whose name does not make it the batch. */
static void
refuse_second_axis(struct reading *reading)
{
	const struct qnn_free_axes *list = &reading->free_axes;

	for (uint32_t i = 0; i < list->count; i++) {
		const struct qnn_free_axis *axis = &list->axes[i];

		if (axis->order == 0)
			continue;
		if (strcasestr(axis->name, "batch") != NULL)
			axis--;
		refuse_axis(reading, axis, "", "and only the batch may be");
		return;
	}
}

/* For a reading with long free axes. Returns whether the graph's error is now the final one. */
static bool
refuse_unless_batch(struct reading *reading)
{
	struct qnn_graph *graph = reading->graph;
	struct qnn_mixing mixing;

	if (graph->status == -ENOMEM)
		return true;
	if (qnn_free_axes_find_mixing(graph, &mixing) != 0) {
		graph->status = 0;
		qnn_graph_fail(graph, -ENOMEM, "out of memory");
		return true;
	}
	if (mixing.axis != NULL)
		refuse_axis(reading, mixing.axis, mixing.node->name,
			    " works along it, so it is not a batch");
	else
		refuse_second_axis(reading);
	return reading->refuses_axis;
}

/* The model does not fit free axes of length 1. It may be damaged, or need a longer one. */
static void
explain_misfit(struct reading *reading)
{
	struct qnn_graph *graph = reading->graph;
	struct axis_text text = describe_axis(&reading->free_axes.axes[0]);
	struct qnn_error misfit = *graph->error;

	read_with(reading, LONG_TRIAL_LENGTH);
	if (refuse_unless_batch(reading) || strcmp(graph->error->text, misfit.text) == 0)
		return;
	graph->status = 0;
	qnn_graph_fail(graph, -EINVAL,
		       "%s; %s is free and was taken as 1, so if it is not a batch, set its length "
		       "with the devarg %s",
		       misfit.text, text.title, text.remedy);
}

static void
read_model(struct reading *reading)
{
	read_with(reading, TRIAL_LENGTH);
	if (reading->free_axes.count == 0 || refuse_unless_batch(reading))
		return;
	/* The trial may have failed, as exporters build a length of 1 into some models. */
	read_with(reading, 1);
	if (reading->graph->status == -EINVAL && reading->free_axes.count > 0)
		explain_misfit(reading);
}

/*
 * Reads only the ports. With no operators to follow a free axis through, its position or its name
 * must suggest that it is the batch, and the engine that runs the model has to check that.
 */
static void
read_declarations(struct reading *reading)
{
	const struct qnn_free_axes *list = &reading->free_axes;
	struct qnn_graph *graph = reading->graph;

	read_with(reading, 1);
	if (graph->status == 0)
		refuse_second_axis(reading);
	for (uint32_t i = 0; i < list->count && graph->status == 0; i++)
		if (list->axes[i].axis > 0 && strcasestr(list->axes[i].name, "batch") == NULL)
			refuse_axis(reading, &list->axes[i], "", "and is not known to be a batch");
	for (uint32_t i = 0; i < list->count && graph->status == 0; i++)
		for (uint32_t port = 0; port < graph->signature.nb_inputs; port++)
			if (graph->inputs[port] == list->axes[i].input)
				graph->signature.inputs[port].unchecked_axis =
					1 + list->axes[i].axis;
}

/*
 * Files state their outputs' shapes loosely, so the declarations count only if the model cannot be
 * read in full. Another engine may run an ONNX model that the reader takes for damaged.
 */
static bool
needs_declarations(const struct reading *reading)
{
	const struct qnn_graph *graph = reading->graph;

	return !reading->refuses_axis &&
	       (graph->status == -ENOTSUP ||
		(graph->status == -EINVAL && graph->signature.format == QNN_FORMAT_ONNX));
}

static int
read_file(struct qnn_graph *graph, const void *file, size_t size, bool signature_is_enough)
{
	const struct qnn_reader *reader = qnn_format_find_reader(graph, file, size);

	if (reader == NULL)
		return graph->status;

	struct reading reading = {graph, file, size, .read = reader->read};

	read_model(&reading);
	if (signature_is_enough && needs_declarations(&reading)) {
		reading.read = reader->read_signature;
		read_declarations(&reading);
	}
	graph->free_axes = NULL;
	return graph->status;
}

int
qnn_read(struct qnn_graph *graph, const void *file, size_t size)
{
	return read_file(graph, file, size, false);
}

int
qnn_read_signature(struct qnn_graph *graph, const void *file, size_t size)
{
	return read_file(graph, file, size, true);
}
