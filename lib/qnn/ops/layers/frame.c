/* SPDX-License-Identifier: BSD-3-Clause */

/* The steps that pad a layer's input and turn it into operands, from scratch or from a port. */

#include "ops/layers/frame.h"

#include "kernels/layers/stage.h"
#include "ops/quantized.h"

/* Cycles for each vector of a frame, and for each line. */
#define VECTOR_COST 1.2
#define LINE_COST 5
/* A smaller input is copied faster along with the rest of its tile. */
#define MIN_SIZE_FROM_PORT 256

struct frame_step {
	struct qnn_step step;
	qnn_frame_fn *kernel;
	struct qnn_buffer *in, *out;
	int port;
	size_t nb_images; /* Of one sample. */
	struct qnn_frame frame;
};

struct port_copy_step {
	struct qnn_step step;
	const struct qnn_kernels *kernels;
	struct qnn_buffer *out;
	int port;
	uint8_t bias;
};

static void
run_frame(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct frame_step *self = (const void *)step;

	self->kernel(&self->frame, qnn_tile_at(tile, self->in), qnn_tile_at(tile, self->out),
		     self->nb_images * tile->nb_samples);
}

/* Without padding, a whole tile is one line. */
static void
run_unpadded_frame(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct frame_step *self = (const void *)step;
	struct qnn_frame frame = {.nb_lines = 1, .line = self->in->sample_size * tile->nb_samples};

	self->kernel(&frame, qnn_tile_at(tile, self->in), qnn_tile_at(tile, self->out), 1);
}

static void
run_frame_from_port(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct frame_step *self = (const void *)step;
	const void *const *samples = &tile->batch->inputs[self->port][tile->first];
	char *out = qnn_tile_at(tile, self->out);

	for (uint32_t i = 0; i < tile->nb_samples; i++, out += self->out->sample_size)
		self->kernel(&self->frame, samples[i], out, self->nb_images);
}

static void
run_gather(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct port_copy_step *self = (const void *)step;

	self->kernels->gather_rows(&tile->batch->inputs[self->port][tile->first],
				   qnn_tile_at(tile, self->out), self->out->sample_size,
				   tile->nb_samples, self->out->sample_size, self->bias);
}

struct qnn_buffer *
qnn_read_anywhere(struct qnn_builder *builder, const struct qnn_node *x, uint8_t bias)
{
	const int port = qnn_builder_input_port(builder, x);

	if (port < 0)
		return qnn_builder_read(builder, x);

	const struct port_copy_step step = {{.run = run_gather},
					    builder->kernels,
					    qnn_builder_temporary(builder, qnn_node_size(x), 0),
					    port,
					    bias};

	qnn_builder_add_step(builder, &step.step, sizeof(step));
	return step.out;
}

static double
count_operands(const struct qnn_layer *layer)
{
	return (double)qnn_padded_length(&layer->y, layer->height) *
	       (double)qnn_padded_length(&layer->x, layer->width) * layer->channels *
	       layer->nb_images;
}

bool
qnn_frame_fits(const struct qnn_layer *layer)
{
	return count_operands(layer) <= QNN_MAX_SCRATCH;
}

/* If not, at most a bias is missing, which the input's writer can add. */
static bool
needs_step(const struct qnn_layer *layer)
{
	return qnn_layer_is_padded(layer) || layer->group == 2;
}

static bool
can_frame_port(const struct qnn_layer *layer)
{
	const struct qnn_node *x = layer->node->inputs[0];

	return needs_step(layer) && qnn_node_size(x) >= MIN_SIZE_FROM_PORT &&
	       (size_t)layer->width * layer->channels * qdev_io_type_size(x->type) >=
		       layer->kernels->lanes * QNN_WORD_SIZE;
}

void
qnn_frame_wish(const struct qnn_layer *layer, struct qnn_match *match)
{
	if (!layer->is_float && !needs_step(layer))
		match->wants_biased = layer->node->inputs[0];
	if (can_frame_port(layer))
		match->can_read_port = layer->node->inputs[0];
}

double
qnn_frame_cost(const struct qnn_layer *layer)
{
	const double nb_lines =
		qnn_layer_is_padded(layer) ? (double)layer->nb_images * layer->height : 0;

	if (!needs_step(layer))
		return 0;
	return count_operands(layer) / (layer->group * layer->kernels->lanes) * VECTOR_COST +
	       nb_lines * LINE_COST + QNN_STEP_COST;
}

static struct qnn_frame
describe_frame(const struct qnn_layer *layer)
{
	const size_t channels = layer->channels;
	const size_t line = qnn_padded_length(&layer->x, layer->width) * channels;

	return (struct qnn_frame){
		.nb_lines = layer->height,
		.line = layer->width * channels,
		.before = layer->y.pad_before * line + layer->x.pad_before * channels,
		.gap = line - layer->width * channels,
		.after = layer->y.pad_after * line + layer->x.pad_after * channels,
		.zero_point =
			(int8_t)(layer->is_float ? 0 : qnn_zero_point(layer->node->inputs[0])),
	};
}

struct qnn_buffer *
qnn_frame_read(struct qnn_builder *builder, const struct qnn_layer *layer)
{
	const struct qnn_stage_kernels *kernels = SIMD_TABLE(qnn_stage_kernels, builder->isa);
	const struct qnn_node *x = layer->node->inputs[0];
	const uint8_t bias = layer->is_float ? 0 : builder->kernels->dot_bias;
	struct frame_step step = {
		.step.run = qnn_layer_is_padded(layer) ? run_frame : run_unpadded_frame,
		.kernel = layer->is_float ? kernels->frame_f32 : kernels->frame_s8,
		.port = qnn_builder_input_port(builder, x),
		.nb_images = layer->nb_images,
		.frame = describe_frame(layer),
	};

	if (!needs_step(layer) && (step.port >= 0 || qnn_builder_bias(builder, x) == bias))
		return qnn_read_anywhere(builder, x, bias);
	if (step.port >= 0 && can_frame_port(layer))
		step.step.run = run_frame_from_port;
	else
		step.in = qnn_read_anywhere(builder, x, 0);
	step.out = qnn_builder_temporary(
		builder, (size_t)count_operands(layer) * qnn_layer_operand_size(layer), 0);
	qnn_builder_add_step(builder, &step.step, sizeof(step));
	return step.out;
}
