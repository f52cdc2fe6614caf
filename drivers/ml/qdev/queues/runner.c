/* SPDX-License-Identifier: BSD-3-Clause */

/* Gathers the samples of ops into batches, and calls the engine on each. */

#include <string.h>

#include <rte_branch_prediction.h>
#include <rte_cycles.h>
#include <rte_prefetch.h>

#include "base/error.h"
#include "queues/runner.h"

/* Reading the clock twice costs as much as a small inference, so short calls are sampled. */
#define SHORT_CALL_CYCLES 8192
#define SHORT_CALLS_PER_TIMED 61 /* A prime, to stay out of step with an application's pattern. */

static __rte_noinline void
fail_op(struct qdev_runner *runner, struct rte_ml_op *op, enum rte_pmd_qdev_error error)
{
	qdev_op_fail(op, error);
	runner->has_failed_op = true;
}

/* The engine adds to plain counters, so it gets this runner's own. */
static uint64_t
call_engine_by_steps(struct qdev_program *program, char *scratch, const struct qnn_batch *batch)
{
	uint64_t *cycles = memset(scratch + program->step_times_at, 0,
				  program->nb_timed_steps * sizeof(*cycles));
	uint64_t failed = program->engine->run_timed(program->handle, scratch, batch, cycles);

	for (uint32_t i = 0; i < program->nb_timed_steps; i++)
		qdev_count_shared(&program->step_cycles[i], cycles[i]);
	qdev_count_shared(&program->nb_timed_samples, batch->nb_samples);
	return failed;
}

static __rte_noinline uint64_t
call_engine_timed(struct qdev_program *program, char *scratch, struct qdev_run_stats *stats,
		  const struct qnn_batch *batch)
{
	bool is_by_steps = program->nb_timed_steps != 0;
	uint64_t start = rte_rdtsc();
	uint64_t failed = is_by_steps ? call_engine_by_steps(program, scratch, batch) :
					program->engine->run(program->handle, scratch, batch);
	uint64_t cycles = rte_rdtsc() - start;
	uint32_t weight = cycles < SHORT_CALL_CYCLES && !is_by_steps ? SHORT_CALLS_PER_TIMED : 1;

	qdev_summary_record(&stats->run_time, cycles, weight);
	qdev_histogram_record(&program->model->run_times, cycles, weight);
	qdev_store(&stats->until_timed, weight - 1);
	return failed;
}

static __rte_noinline void
finish_batch(struct qdev_runner *runner, uint64_t failed)
{
	for (; failed != 0; failed &= failed - 1)
		fail_op(runner, runner->owners[rte_ctz64(failed)], RTE_PMD_QDEV_ERROR_INFERENCE);
	for (uint32_t i = 0; i < runner->nb_copies; i++) {
		struct qdev_copy_out *copy = &runner->copies[i];

		qdev_cursor_write(&copy->to, copy->from, copy->size);
	}
	runner->nb_copies = 0;
	runner->bounce_used = 0;
}

static __rte_always_inline void
run_batch(struct qdev_runner *runner, struct qdev_program *program, uint32_t nb_samples)
{
	const struct qdev_workspace *space = &program->workspaces[runner->index];
	struct qnn_batch batch = {nb_samples, space->inputs, (void *)space->outputs};
	struct qdev_run_stats *stats = space->stats;
	uint32_t until_timed = qdev_load(&stats->until_timed);
	char *scratch = space->scratch;
	uint64_t failed;

	qdev_count(&stats->calls[nb_samples], 1);
	if (likely(until_timed != 0)) {
		qdev_store(&stats->until_timed, until_timed - 1);
		failed = program->engine->run(program->handle, scratch, &batch);
	} else {
		failed = call_engine_timed(program, scratch, stats, &batch);
	}
	if (unlikely((failed | runner->bounce_used) != 0))
		finish_batch(runner, failed);
}

/* Which samples of an op go to which columns of the batch. */
struct slice {
	uint32_t nb_batches; /* Of the whole op. */
	uint32_t first;
	uint32_t count;
	uint32_t column;
};

/* Points the batch at one side of an op. Fails unless the first segments hold all of that side. */
static __rte_always_inline bool
point_side(const struct qdev_place *places, uint32_t nb_tensors,
	   struct rte_ml_buff_seg *const *lists, qdev_sample_row *rows, struct slice slice)
{
	if (unlikely(lists == NULL))
		return false;
	for (uint32_t t = 0; t < nb_tensors; t++) {
		const struct rte_ml_buff_seg *seg = lists[places[t].list];
		uint64_t stride = places[t].stride;
		const char *data;

		if (unlikely(seg == NULL || seg->addr == NULL ||
			     seg->length < slice.nb_batches * stride))
			return false;
		data = (const char *)seg->addr + places[t].offset + slice.first * stride;
		for (uint32_t s = 0; s < slice.count; s++)
			rows[t][slice.column + s] = data + s * stride;
	}
	return true;
}

static __rte_always_inline bool
point_op(struct qdev_workspace space, const struct qdev_model *model, const struct rte_ml_op *op,
	 struct slice slice)
{
	const struct qdev_layout *in = &model->inputs.layout, *out = &model->outputs.layout;

	return point_side(in->places, in->nb_tensors, op->input, space.inputs, slice) &&
	       point_side(out->places, out->nb_tensors, op->output, space.outputs, slice);
}

/* Points one column at the next sample of chained lists, bouncing only what straddles a break. */
static void
point_chained_side(struct qdev_runner *runner, const struct qdev_program *program,
		   const struct qdev_side *side, struct qdev_cursor *cursors, uint32_t column)
{
	bool is_input = side == &program->model->inputs;
	const struct qdev_workspace *space = &program->workspaces[runner->index];
	qdev_sample_row *rows = is_input ? space->inputs : space->outputs;

	for (uint32_t t = 0; t < side->layout.nb_tensors; t++) {
		struct qdev_cursor *cursor = &cursors[side->layout.places[t].list];
		uint64_t size = side->layout.places[t].size;
		char *bounce = space->scratch + program->bounce_at + runner->bounce_used;

		if (qdev_cursor_span(cursor) >= size) {
			rows[t][column] = qdev_cursor_take(cursor, size);
			continue;
		}
		rows[t][column] = bounce;
		runner->bounce_used += size;
		if (is_input) {
			qdev_cursor_read(cursor, bounce, size);
		} else {
			runner->copies[runner->nb_copies++] =
				(struct qdev_copy_out){*cursor, bounce, size};
			qdev_cursor_skip(cursor, size);
		}
	}
}

static enum rte_pmd_qdev_error
check_side(const struct qdev_side *side, struct rte_ml_buff_seg *const *lists, uint32_t nb_batches,
	   enum rte_pmd_qdev_error too_short)
{
	uint64_t nb_samples;
	enum rte_pmd_qdev_error error = qdev_layout_measure(&side->layout, lists, &nb_samples);

	return error == RTE_PMD_QDEV_ERROR_NONE && nb_samples < nb_batches ? too_short : error;
}

static enum rte_pmd_qdev_error
check_op(const struct qdev_model *model, const struct rte_ml_op *op)
{
	enum rte_pmd_qdev_error error;

	if (op->nb_batches == 0)
		return RTE_PMD_QDEV_ERROR_BAD_BATCHES;
	error = check_side(&model->inputs, op->input, op->nb_batches,
			   RTE_PMD_QDEV_ERROR_SHORT_INPUT);
	if (error != RTE_PMD_QDEV_ERROR_NONE)
		return error;
	return check_side(&model->outputs, op->output, op->nb_batches,
			  RTE_PMD_QDEV_ERROR_SHORT_OUTPUT);
}

static bool
has_room_to_bounce(const struct qdev_runner *runner, const struct qdev_model *model)
{
	return (runner->bounce_used == 0 ||
		runner->bounce_used + model->sample_size <= QDEV_BOUNCE_SIZE) &&
	       runner->nb_copies + model->outputs.layout.nb_tensors <= RTE_DIM(runner->copies);
}

/* As add_samples(), for an op that is chained or bad. */
static __rte_noinline uint32_t
add_chained_samples(struct qdev_runner *runner, struct qdev_program *program, struct rte_ml_op *op,
		    struct slice slice)
{
	const struct qdev_model *model = program->model;
	struct qdev_cursor inputs[QNN_MAX_IO], outputs[QNN_MAX_IO];
	enum rte_pmd_qdev_error error = check_op(model, op);
	uint32_t column = slice.column;

	if (error != RTE_PMD_QDEV_ERROR_NONE) {
		fail_op(runner, op, error);
		return column;
	}
	qdev_layout_seek(&model->inputs.layout, op->input, slice.first, inputs);
	qdev_layout_seek(&model->outputs.layout, op->output, slice.first, outputs);
	for (uint32_t s = 0; s < slice.count; s++) {
		if (column == QNN_MAX_BATCH || !has_room_to_bounce(runner, model)) {
			run_batch(runner, program, column);
			column = 0;
		}
		point_chained_side(runner, program, &model->inputs, inputs, column);
		point_chained_side(runner, program, &model->outputs, outputs, column);
		runner->owners[column++] = op;
	}
	return column;
}

/* Adds samples of any op to the batch, which runs whenever it is full. Returns its new size. */
static __rte_noinline uint32_t
add_samples(struct qdev_runner *runner, struct qdev_program *program, struct rte_ml_op *op,
	    struct slice slice)
{
	op->status = RTE_ML_OP_STATUS_SUCCESS;
	for (;;) {
		struct slice part = slice;

		part.count = RTE_MIN(slice.count, QNN_MAX_BATCH - slice.column);
		if (slice.nb_batches == 0 ||
		    !point_op(program->workspaces[runner->index], program->model, op, part))
			return add_chained_samples(runner, program, op, slice);
		for (uint32_t s = 0; s < part.count; s++)
			runner->owners[slice.column++] = op;
		if (part.count == slice.count)
			return slice.column;
		run_batch(runner, program, QNN_MAX_BATCH);
		slice.first += part.count;
		slice.count -= part.count;
		slice.column = 0;
	}
}

/*
 * Adds the usual ops, of one sample in unbroken buffers, until it meets another kind or another
 * model. Returns how many it took. With is_one_to_one constant, the loops over tensors fold away.
 */
static __rte_always_inline uint32_t
add_plain_ops(struct qdev_runner *runner, const struct qdev_program *program, uint16_t model_id,
	      struct rte_ml_op *const *ops, uint32_t nb_ops, uint32_t column, bool is_one_to_one)
{
	const struct qdev_model *model = program->model;
	const struct qdev_workspace space = program->workspaces[runner->index];
	const struct qdev_place input = {.stride = model->input_size};
	const struct qdev_place output = {.stride = model->output_size};
	uint32_t i;

	for (i = 0; i < nb_ops; i++) {
		const struct slice one = {.nb_batches = 1, .count = 1, .column = column + i};
		struct rte_ml_op *op = ops[i];

		if (unlikely(op->model_id != model_id || op->nb_batches != 1))
			break;
		if (is_one_to_one) {
			if (unlikely(!point_side(&input, 1, op->input, space.inputs, one) ||
				     !point_side(&output, 1, op->output, space.outputs, one)))
				break;
		} else if (unlikely(!point_op(space, model, op, one))) {
			break;
		}
		runner->owners[one.column] = op;
		op->status = RTE_ML_OP_STATUS_SUCCESS;
	}
	return i;
}

/* Runs the first op's model on all its ops. Returns how many others it has left in deferred. */
static __rte_always_inline uint32_t
run_model(struct qdev_runner *runner, struct qdev_program *program, struct rte_ml_op *const *ops,
	  uint32_t nb_ops, bool is_one_to_one)
{
	uint16_t model_id = ops[0]->model_id;
	uint32_t column = 0, nb_deferred = 0;

	for (uint32_t i = 0; i < nb_ops;) {
		uint32_t room = RTE_MIN(nb_ops - i, QNN_MAX_BATCH - column);
		uint32_t added = add_plain_ops(runner, program, model_id, ops + i, room, column,
					       is_one_to_one);
		struct rte_ml_op *op;

		column += added;
		i += added;
		if (likely(i == nb_ops))
			break;

		op = ops[i];
		if (op->model_id != model_id) {
			runner->deferred[nb_deferred++] = op;
			i++;
		} else if (column == QNN_MAX_BATCH) {
			run_batch(runner, program, column);
			column = 0;
		} else {
			struct slice all = {op->nb_batches, 0, op->nb_batches, column};

			column = add_samples(runner, program, op, all);
			i++;
		}
	}
	if (likely(column != 0))
		run_batch(runner, program, column);
	return nb_deferred;
}

/* Looks a program up once for all its ops, so no op straddles a replacement. */
static __rte_always_inline void
run_window(struct qdev_runner *runner, struct rte_ml_op *const *ops, uint32_t nb_ops)
{
	/* The loop that checks ops is too long for the CPU to wait for many cache misses at once.
	 */
	for (uint32_t i = 0; i < RTE_MIN(nb_ops, (uint32_t)QNN_MAX_BATCH); i++) {
		rte_prefetch0(ops[i]->input);
		rte_prefetch0(ops[i]->output);
	}
	while (nb_ops != 0) {
		uint16_t model_id = ops[0]->model_id;
		struct qdev_program *program = qdev_started_program(runner->table, model_id);

		if (unlikely(program == NULL)) {
			fail_op(runner, *ops++, qdev_why_not_started(runner->table, model_id));
			nb_ops--;
			continue;
		}
		if (program->model->is_one_to_one)
			nb_ops = run_model(runner, program, ops, nb_ops, true);
		else
			nb_ops = run_model(runner, program, ops, nb_ops, false);
		ops = runner->deferred;
	}
}

bool
qdev_runner_run(struct qdev_runner *runner, struct rte_ml_op *const *ops, uint32_t nb_ops)
{
	runner->has_failed_op = false;
	for (uint32_t done = 0; done < nb_ops; done += QDEV_RUNNER_WINDOW)
		run_window(runner, ops + done,
			   RTE_MIN(nb_ops - done, (uint32_t)QDEV_RUNNER_WINDOW));
	return runner->has_failed_op;
}

bool
qdev_runner_run_one(struct qdev_runner *runner, struct rte_ml_op *const *op)
{
	uint16_t model_id = (*op)->model_id;
	struct qdev_program *program = qdev_started_program(runner->table, model_id);

	if (unlikely(program == NULL || !program->model->is_one_to_one ||
		     add_plain_ops(runner, program, model_id, op, 1, 0, true) == 0))
		return qdev_runner_run(runner, op, 1);
	runner->has_failed_op = false;
	run_batch(runner, program, 1);
	return runner->has_failed_op;
}

void
qdev_runner_run_bound(struct qdev_runner *runner, struct qdev_program *program,
		      struct rte_ml_op *const *ops, uint32_t nb_ops)
{
	if (program->model->is_one_to_one)
		run_model(runner, program, ops, nb_ops, true);
	else
		run_model(runner, program, ops, nb_ops, false);
}

enum rte_pmd_qdev_error
qdev_runner_run_part(struct qdev_runner *runner, struct qdev_program *program,
		     const struct rte_ml_op *op, uint32_t first, uint32_t count)
{
	struct slice part = {op->nb_batches, first, count, 0};
	struct rte_ml_op copy = *op;
	uint32_t nb_samples = add_samples(runner, program, &copy, part);

	if (nb_samples != 0)
		run_batch(runner, program, nb_samples);
	return qdev_op_error(&copy);
}
