/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Runs a model on one sample, given as all its values in order or by the names of its inputs:
 *
 *     qdev-minimal EAL_OPTIONS -- MODEL VALUE...
 *     qdev-minimal EAL_OPTIONS -- MODEL NAME=VALUE,VALUE... NAME=VALUE...
 */

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <rte_eal.h>
#include <rte_malloc.h>
#include <rte_mldev.h>

#define DEV 0
#define QP 0

#define REQUIRE(condition, ...) ((condition) ? (void)0 : rte_exit(EXIT_FAILURE, __VA_ARGS__))
#define CHECK(call) REQUIRE((call) == 0, #call " failed\n")

/* The model's inputs or its outputs, back to back, as floats and in its own types. */
struct side {
	struct rte_ml_buff_seg floats, quantized;
	size_t nb_values;
};

static void
load_model(const char *path, struct rte_ml_model_info *model)
{
	struct rte_ml_model_params params;
	FILE *file = fopen(path, "rb");
	struct stat status;
	uint16_t id;

	REQUIRE(file != NULL && fstat(fileno(file), &status) == 0, "Cannot open %s\n", path);
	params = (struct rte_ml_model_params){malloc(status.st_size), status.st_size};
	REQUIRE(params.addr && fread(params.addr, params.size, 1, file), "Cannot read %s\n", path);
	fclose(file);
	CHECK(rte_ml_model_load(DEV, &params, &id));
	free(params.addr);
	CHECK(rte_ml_model_start(DEV, id));
	CHECK(rte_ml_model_info_get(DEV, id, model));
	REQUIRE(model->io_layout == RTE_ML_IO_LAYOUT_PACKED, "Only the packed layout is handled\n");
}

static struct side
allocate_side(const struct rte_ml_io_info *tensors, uint32_t count)
{
	struct rte_ml_dev_info device;
	struct side side = {0};

	CHECK(rte_ml_dev_info_get(DEV, &device));
	for (uint32_t i = 0; i < count; i++) {
		side.nb_values += tensors[i].nb_elements;
		side.quantized.length += tensors[i].size;
	}
	side.floats.length = side.nb_values * sizeof(float);
	side.floats.addr = rte_malloc(NULL, side.floats.length, 0);
	side.quantized.addr = rte_malloc(NULL, side.quantized.length, device.align_size);
	REQUIRE(side.floats.addr != NULL && side.quantized.addr != NULL, "Out of memory\n");
	side.quantized.iova_addr = rte_malloc_virt2iova(side.quantized.addr);
	return side;
}

static void
infer(const struct rte_ml_model_info *model, struct side *in, struct side *out)
{
	struct rte_ml_buff_seg *inputs[] = {&in->quantized}, *outputs[] = {&out->quantized};
	struct rte_ml_buff_seg *in_floats[] = {&in->floats}, *out_floats[] = {&out->floats};
	struct rte_ml_op op = {model->model_id, model->min_batches, .input = inputs,
			       .output = outputs};
	struct rte_ml_op *burst[] = {&op};
	struct rte_ml_op_error error;

	CHECK(rte_ml_io_quantize(DEV, op.model_id, in_floats, inputs));
	while (rte_ml_enqueue_burst(DEV, QP, burst, 1) == 0)
		rte_pause();
	while (rte_ml_dequeue_burst(DEV, QP, burst, 1) == 0)
		rte_pause();
	if (op.status != RTE_ML_OP_STATUS_SUCCESS) {
		CHECK(rte_ml_op_error_get(DEV, &op, &error));
		rte_exit(EXIT_FAILURE, "The op failed: %s\n", error.message);
	}
	CHECK(rte_ml_io_dequantize(DEV, op.model_id, outputs, out_floats));
}

static float
parse_value(const char *text)
{
	char *end;
	float value = strtof(text, &end);

	REQUIRE(end != text && *end == '\0', "Not a number: %s\n", text);
	return value;
}

/* Returns the text after "NAME=", from a list of arguments that ends with NULL. */
static char *
find_argument(char **arguments, const char *name)
{
	size_t length = strlen(name);

	for (; *arguments != NULL; arguments++)
		if (strncmp(*arguments, name, length) == 0 && (*arguments)[length] == '=')
			return *arguments + length + 1;
	rte_exit(EXIT_FAILURE, "No values for the input %s\n", name);
}

/* The order of the inputs is the exporter's, and need not be the order in the training code. */
static void
bind_by_name(const struct rte_ml_model_info *model, char **arguments, float *values)
{
	for (uint32_t i = 0; i < model->nb_inputs; i++) {
		const struct rte_ml_io_info *input = &model->input_info[i];
		char *list = find_argument(arguments, input->name);
		uint32_t count = 0;

		while (list != NULL && count < input->nb_elements)
			values[count++] = parse_value(strsep(&list, ","));
		REQUIRE(list == NULL && count == input->nb_elements,
			"%s takes %" PRIu64 " values\n", input->name, input->nb_elements);
		values += count;
	}
}

static void
print_outputs(const struct rte_ml_model_info *model, const float *values, bool has_names)
{
	for (uint32_t i = 0; i < model->nb_outputs; i++) {
		const struct rte_ml_io_info *output = &model->output_info[i];

		if (has_names)
			printf("%s=", output->name);
		for (uint32_t left = output->nb_elements; left > 0; left--)
			printf("%g%c", *values++, has_names && left > 1 ? ',' : '\n');
	}
}

int
main(int argc, char **argv)
{
	struct rte_ml_dev_config config = {SOCKET_ID_ANY, .nb_models = 1, .nb_queue_pairs = 1};
	struct rte_ml_dev_qp_conf queue = {.nb_desc = 1};
	int used = rte_eal_init(argc, argv);
	struct rte_ml_model_info model;
	struct side in, out;
	size_t nb_arguments;
	char **arguments;
	bool has_names;

	REQUIRE(used >= 0 && argc - used > 1,
		"Usage: qdev-minimal EAL_OPTIONS -- MODEL VALUE...|NAME=VALUE,VALUE...\n");
	REQUIRE(rte_ml_dev_count() > 0, "No ML device: add --vdev=ml_qdev\n");
	CHECK(rte_ml_dev_configure(DEV, &config));
	CHECK(rte_ml_dev_queue_pair_setup(DEV, QP, &queue, SOCKET_ID_ANY));
	CHECK(rte_ml_dev_start(DEV));
	load_model(argv[used + 1], &model);
	in = allocate_side(model.input_info, model.nb_inputs);
	out = allocate_side(model.output_info, model.nb_outputs);

	arguments = argv + used + 2;
	nb_arguments = argc - used - 2;
	has_names = nb_arguments > 0 && strchr(arguments[0], '=') != NULL;
	if (has_names) {
		bind_by_name(&model, arguments, in.floats.addr);
		REQUIRE(nb_arguments == model.nb_inputs, "The model has %u inputs\n",
			model.nb_inputs);
	} else {
		REQUIRE(nb_arguments == in.nb_values, "The model takes %zu values\n", in.nb_values);
		for (size_t i = 0; i < in.nb_values; i++)
			((float *)in.floats.addr)[i] = parse_value(arguments[i]);
	}
	infer(&model, &in, &out);
	print_outputs(&model, out.floats.addr, has_names);

	CHECK(rte_ml_model_stop(DEV, model.model_id));
	CHECK(rte_ml_model_unload(DEV, model.model_id));
	CHECK(rte_ml_dev_stop(DEV));
	CHECK(rte_ml_dev_close(DEV));
	return rte_eal_cleanup() != 0;
}
