/* SPDX-License-Identifier: BSD-3-Clause */

/* io_quantize and io_dequantize: the converters of a model's tensors, applied to segment lists. */

#include <errno.h>
#include <inttypes.h>

#include <rte_branch_prediction.h>

#include "control/control.h"

/* The buffers on one end of a conversion. */
struct end {
	const struct qdev_layout *layout;
	struct rte_ml_buff_seg *const *lists;
};

/* Converts elements between two cursors; only one that straddles segments is copied. */
static void
convert_run(const struct qdev_io_converter *converter, struct qdev_cursor *from, size_t from_size,
	    struct qdev_cursor *to, size_t to_size, uint64_t count)
{
	while (count != 0) {
		uint64_t readable = qdev_cursor_span(from), writable = qdev_cursor_span(to);
		uint64_t part = count;

		if (readable < count * from_size || writable < count * to_size)
			part = RTE_MIN(readable / from_size, writable / to_size);
		if (part != 0) {
			qdev_io_converter_run(converter, qdev_cursor_take(from, part * from_size),
					      qdev_cursor_take(to, part * to_size), part);
		} else {
			uint64_t in, out;

			part = 1;
			qdev_cursor_read(from, &in, from_size);
			qdev_io_converter_run(converter, &in, &out, part);
			qdev_cursor_write(to, &out, to_size);
		}
		count -= part;
	}
}

static void
convert_samples(const struct qdev_side *side, struct end from, struct end to, uint64_t nb_samples)
{
	struct qdev_cursor sources[QNN_MAX_IO], targets[QNN_MAX_IO];
	uint32_t nb_tensors = side->layout.nb_tensors;
	/* A tensor that has a list to itself is one run over all samples. */
	uint64_t step = side->layout.nb_lists == nb_tensors ? nb_samples : 1;

	qdev_layout_seek(from.layout, from.lists, 0, sources);
	qdev_layout_seek(to.layout, to.lists, 0, targets);
	for (uint64_t done = 0; done < nb_samples; done += step) {
		for (uint32_t t = 0; t < nb_tensors; t++) {
			uint64_t count = side->info[t].nb_elements;
			uint32_t list = side->layout.places[t].list;

			convert_run(&side->converters[t], &sources[list],
				    from.layout->places[t].size / count, &targets[list],
				    to.layout->places[t].size / count, count * step);
		}
	}
}

static int
count_samples(struct qdev *qdev, const struct qdev_side *side, struct end end, uint64_t *nb_samples)
{
	const char *name = end.layout == &side->layout ? "quantized" : "float32";
	enum rte_pmd_qdev_error error = qdev_layout_measure(end.layout, end.lists, nb_samples);

	if (error != RTE_PMD_QDEV_ERROR_NONE)
		return QDEV_FAIL(qdev, EINVAL, "cannot convert: on the %s side, %s", name,
				 qdev_error_text(error));
	if (*nb_samples != 0)
		return 0;
	return QDEV_FAIL(qdev, EINVAL,
			 "cannot convert: the %s side is too short for one sample of %" PRIu64
			 " bytes",
			 name, qdev_layout_sample_size(end.layout));
}

static __rte_noinline int
convert_any(struct qdev *qdev, const struct qdev_side *side, struct end from, struct end to)
{
	uint64_t nb_readable, nb_writable;

	if (count_samples(qdev, side, from, &nb_readable) != 0 ||
	    count_samples(qdev, side, to, &nb_writable) != 0)
		return -EINVAL;
	convert_samples(side, from, to, RTE_MIN(nb_readable, nb_writable));
	return 0;
}

/* The buffers on one end as a board's driver sees them: first segments that hold one sample. */
struct board_end {
	struct rte_ml_buff_seg segs[QNN_MAX_IO];
	struct rte_ml_buff_seg *lists[QNN_MAX_IO];
};

/* A length may be unset. One that is too short is kept, as the board would overrun the buffer. */
static struct end
as_on_board(struct end end, struct board_end *board)
{
	for (uint32_t i = 0; i < end.layout->nb_lists; i++) {
		const struct rte_ml_buff_seg *seg = end.lists[i];
		uint64_t size = end.layout->places[i].stride;

		board->lists[i] = seg != NULL ? &board->segs[i] : NULL;
		if (seg != NULL)
			board->segs[i] = (struct rte_ml_buff_seg){
				.addr = seg->addr,
				.length =
					seg->length != 0 && seg->length < size ? seg->length : size,
			};
	}
	return (struct end){end.layout, board->lists};
}

static __rte_noinline int
convert_as_board(struct qdev *qdev, const struct qdev_side *side, struct end from, struct end to)
{
	struct board_end source, target;

	return convert_any(qdev, side, as_on_board(from, &source), as_on_board(to, &target));
}

static __rte_always_inline bool
holds_unbroken_sample(const struct rte_ml_buff_seg *seg, uint64_t stride)
{
	return likely(seg != NULL) && likely(seg->addr != NULL) && likely(seg->next == NULL) &&
	       likely(seg->length >= stride);
}

/* The arguments of rte_ml_io_quantize() or rte_ml_io_dequantize(), in the model's terms. */
struct request {
	const struct qdev_side *side;
	struct end from, to;
};

static __rte_always_inline struct request
request_of(const struct qdev_model *model, enum qdev_io_direction direction,
	   struct rte_ml_buff_seg **from, struct rte_ml_buff_seg **to)
{
	const struct qdev_side *inputs = &model->inputs, *outputs = &model->outputs;

	if (direction == QDEV_IO_FROM_FLOAT32)
		return (struct request){
			inputs, {&inputs->float_layout, from}, {&inputs->layout, to}};
	return (struct request){outputs, {&outputs->layout, from}, {&outputs->float_layout, to}};
}

/* One sample in unbroken packed buffers, the call made for each op, needs no division or cursor. */
static __rte_always_inline bool
is_one_unbroken_sample(struct request request)
{
	const struct rte_ml_buff_seg *source = request.from.lists[0], *target = request.to.lists[0];
	uint64_t in_size = request.from.layout->places->stride;
	uint64_t out_size = request.to.layout->places->stride;

	return likely(holds_unbroken_sample(source, in_size)) &&
	       likely(holds_unbroken_sample(target, out_size)) &&
	       (likely(source->length < 2 * in_size) || target->length < 2 * out_size);
}

static __rte_noinline int
convert_request(struct rte_ml_dev *dev, uint16_t model_id, struct rte_ml_buff_seg **from,
		struct rte_ml_buff_seg **to, enum qdev_io_direction direction)
{
	struct qdev *qdev = qdev_of(dev);
	const struct qdev_model *model = qdev_model_get(qdev, model_id);

	if (model == NULL)
		return -EINVAL;

	struct request request = request_of(model, direction, from, to);
	const struct qdev_side *side = request.side;

	if (side->layout.nb_lists != 1 || !is_one_unbroken_sample(request))
		return qdev->profile->converts_one_sample ?
			       convert_as_board(qdev, side, request.from, request.to) :
			       convert_any(qdev, side, request.from, request.to);
	for (uint32_t t = 0; t < side->layout.nb_tensors; t++)
		qdev_io_converter_run(&side->converters[t],
				      (char *)from[0]->addr + request.from.layout->places[t].offset,
				      (char *)to[0]->addr + request.to.layout->places[t].offset,
				      side->info[t].nb_elements);
	return 0;
}

/* Both ways out are jumps, so one small tensor reaches its kernel without a stack frame. */
static __rte_always_inline int
convert(struct rte_ml_dev *dev, uint16_t model_id, struct rte_ml_buff_seg **from,
	struct rte_ml_buff_seg **to, enum qdev_io_direction direction)
{
	const struct qdev_model *model = qdev_loaded_model(&qdev_of(dev)->models, model_id);

	if (likely(model != NULL)) {
		struct request request = request_of(model, direction, from, to);
		const struct qdev_side *side = request.side;

		if (likely(side->layout.nb_tensors == 1) && is_one_unbroken_sample(request))
			return qdev_io_converter_run(side->converters, from[0]->addr, to[0]->addr,
						     side->info->nb_elements);
	}
	return convert_request(dev, model_id, from, to, direction);
}

int
qdev_quantize(struct rte_ml_dev *dev, uint16_t model_id, struct rte_ml_buff_seg **dbuffer,
	      struct rte_ml_buff_seg **qbuffer)
{
	return convert(dev, model_id, dbuffer, qbuffer, QDEV_IO_FROM_FLOAT32);
}

int
qdev_dequantize(struct rte_ml_dev *dev, uint16_t model_id, struct rte_ml_buff_seg **qbuffer,
		struct rte_ml_buff_seg **dbuffer)
{
	return convert(dev, model_id, qbuffer, dbuffer, QDEV_IO_TO_FLOAT32);
}
