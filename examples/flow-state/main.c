/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Runs a recurrent model one packet per op, with each flow's state updated in place:
 *
 *     qdev-flow-state EAL_OPTIONS -- MODEL < PACKETS
 *
 * The model takes a packet's features and a state, and gives a score and the new state. Each line
 * of the input is a flow's number and the features; each line of the output is its score.
 */

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <rte_eal.h>

#include "device.h"
#include "require.h"

#define MAX_FLOWS 65536
#define BLANKS " \t\r\n"

struct flow {
	struct rte_ml_buff_seg state; /* Zeros before the first packet. */
	bool is_in_burst;
};

struct request {
	struct rte_ml_op op;
	struct rte_ml_buff_seg features, score, *inputs[2], *outputs[2];
	struct flow *flow;
};

static struct rte_ml_model_info model;
static struct flow flows[MAX_FLOWS];
static struct request requests[MAX_BURST];
static uint16_t nb_requests;

static void
run_burst(void)
{
	struct rte_ml_op *ops[MAX_BURST];

	for (uint16_t i = 0; i < nb_requests; i++)
		ops[i] = &requests[i].op;
	device_run(ops, nb_requests);
	for (struct request *request = requests; request < requests + nb_requests; request++) {
		struct rte_ml_op_error error;

		CHECK(rte_ml_op_error_get(DEV, &request->op, &error));
		REQUIRE(request->op.status == RTE_ML_OP_STATUS_SUCCESS, "The op failed: %s\n",
			error.message);
		printf("%.9g\n", *(float *)request->score.addr);
		request->flow->is_in_burst = false;
	}
	nb_requests = 0;
}

/* Returns where the packet's features go. */
static float *
add_request(struct flow *flow)
{
	struct request *request;

	/* A flow's second packet needs the state that its first leaves, so it must wait. */
	if (flow->is_in_burst || nb_requests == MAX_BURST)
		run_burst();
	flow->is_in_burst = true;

	request = &requests[nb_requests++];
	request->flow = flow;
	request->inputs[1] = request->outputs[1] = &flow->state;
	/* The packed layout has one list for each side, so there the state is chained on. */
	if (model.io_layout == RTE_ML_IO_LAYOUT_PACKED)
		request->features.next = request->score.next = &flow->state;
	return request->features.addr;
}

static void
handle_line(char *line)
{
	char *word = strtok(line, BLANKS), *end;
	unsigned long number;
	float *features;

	if (word == NULL)
		return;
	number = strtoul(word, &end, 10);
	REQUIRE(*end == '\0' && number < MAX_FLOWS,
		"A line must begin with a flow's number below %d\n", MAX_FLOWS);
	if (flows[number].state.addr == NULL)
		device_allocate(&flows[number].state, model.input_info[1].size);

	features = add_request(&flows[number]);
	for (uint32_t i = 0;
	     (word = strtok(NULL, BLANKS)) != NULL || i < model.input_info->nb_elements; i++) {
		REQUIRE(word != NULL && i < model.input_info->nb_elements,
			"The model takes %" PRIu64 " features\n", model.input_info->nb_elements);
		features[i] = require_number(word);
	}
}

static bool
is_step_model(void)
{
	const struct rte_ml_io_info *in = model.input_info, *out = model.output_info;

	return model.nb_inputs == 2 && model.nb_outputs == 2 && in[0].type == RTE_ML_IO_TYPE_FP32 &&
	       out[0].type == RTE_ML_IO_TYPE_FP32 && in[1].type == RTE_ML_IO_TYPE_FP32 &&
	       out[1].type == RTE_ML_IO_TYPE_FP32 && out[0].nb_elements == 1 &&
	       in[1].size == out[1].size;
}

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);
	char *line = NULL;
	size_t capacity;

	REQUIRE(used >= 0 && argc - used == 2,
		"Usage: qdev-flow-state EAL_OPTIONS -- MODEL < PACKETS\n");
	device_open(argv[used + 1], &model);
	REQUIRE(is_step_model(),
		"The model must turn features and a state into a score and a state, all float32\n");
	for (struct request *request = requests; request < requests + MAX_BURST; request++) {
		device_allocate(&request->features, model.input_info->size);
		device_allocate(&request->score, model.output_info->size);
		request->inputs[0] = &request->features;
		request->outputs[0] = &request->score;
		request->op = (struct rte_ml_op){model.model_id, 1, .input = request->inputs,
						 .output = request->outputs};
	}

	while (getline(&line, &capacity, stdin) >= 0)
		handle_line(line);
	run_burst();
	free(line);
	device_close(&model);
	return rte_eal_cleanup() != 0;
}
