/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * How samples get from the caller's buffers to the steps, and results back.
 *
 * Usually a tile's inputs are copied into scratch first, and its outputs copied out last. Then only
 * those two copies have to stay exactly inside the caller's buffers, and an output may overwrite an
 * input. There are two ways around a copy:
 *
 * - An algorithm that can, reads or writes the port itself.
 * - A tile of one sample runs in place, if its outputs do not overlap its inputs. A port's buffer
 *   that only exact steps use is then the caller's own.
 */

#ifndef QNN_PLAN_PORTS_H
#define QNN_PLAN_PORTS_H

#include "plan/planner.h"

/* The sizes that a run needs to tell whether a sample can run in place. */
struct qnn_ports {
	uint32_t nb_inputs, nb_outputs;
	uint32_t *input_sizes, *output_sizes;
	size_t saved_size; /* Bytes that running in place does not copy. If 0, no sample does. */
};

/* After the choice of algorithms: gives ports to those that can read or write them. */
void qnn_ports_grant(struct qnn_planner *planner);

void qnn_pack_input(struct qnn_builder *builder, uint32_t port);
void qnn_pack_output(struct qnn_builder *builder, uint32_t port);

/* After all steps: finds the buffers that can be the caller's own. */
void qnn_ports_finish(struct qnn_builder *builder, struct qnn_ports *ports);

/* Whether an output of the sample overlaps one of its inputs. */
bool qnn_ports_overlap(const struct qnn_ports *ports, const struct qnn_batch *batch,
		       uint32_t sample);

#endif /* QNN_PLAN_PORTS_H */
