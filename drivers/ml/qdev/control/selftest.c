/* SPDX-License-Identifier: BSD-3-Clause */

/* A real inference on a private model, so the test works in any state and disturbs nothing. */

#include <errno.h>
#include <stdlib.h>

#include "control/control.h"

/* More than one batch, and a part of another. */
#define NB_SAMPLES (QNN_MAX_BATCH + 3)

/* An ONNX file of y = x * [[1, 2], [3, 4]]. */
static const char matmul_model[] =
	/* ir_version 7, opset_import 13, and a graph of 93 bytes named "t" */
	"\x08\x07\x42\x02\x10\x0d\x3a\x5d\x12\x01t"
	/* node */
	"\x0a\x11\x0a\x01x\x0a\x01w\x12\x01y\x22\x06MatMul"
	/* initializer w, float[2, 2], and its raw_data */
	"\x2a\x1b\x08\x02\x08\x02\x10\x01\x42\x01w"
	"\x4a\x10\0\0\x80\x3f\0\0\0\x40\0\0\x40\x40\0\0\x80\x40"
	/* input x, float[1, 2] */
	"\x5a\x13\x0a\x01x\x12\x0e\x0a\x0c\x08\x01\x12\x08\x0a\x02\x08\x01\x0a\x02\x08\x02"
	/* output y, float[1, 2] */
	"\x62\x13\x0a\x01y\x12\x0e\x0a\x0c\x08\x01\x12\x08\x0a\x02\x08\x01\x0a\x02\x08\x02";

struct bench {
	struct qdev_runner runner;
	struct qdev_model_table table;
	struct qdev_scratch_pool pool;
	float x[NB_SAMPLES][2];
	float y[NB_SAMPLES][2];
};

static int
run_and_check(struct qdev *qdev, struct bench *bench)
{
	struct rte_ml_buff_seg in = {.addr = bench->x, .length = sizeof(bench->x)}, *inputs = &in;
	struct rte_ml_buff_seg out = {.addr = bench->y, .length = sizeof(bench->y)},
			       *outputs = &out;
	struct rte_ml_op op = {.nb_batches = NB_SAMPLES, .input = &inputs, .output = &outputs};
	struct rte_ml_op *ops = &op;

	for (int s = 0; s < NB_SAMPLES; s++) {
		bench->x[s][0] = s;
		bench->x[s][1] = 7 - 2 * s;
	}
	if (qdev_runner_run(&bench->runner, &ops, 1))
		return QDEV_FAIL(qdev, EIO, "selftest: %s", qdev_error_text(qdev_op_error(&op)));

	/* Small integers are exact in float32, in any order of summing. */
	for (int s = 0; s < NB_SAMPLES; s++) {
		const float *x = bench->x[s], *y = bench->y[s];

		if (y[0] != x[0] + 3 * x[1] || y[1] != 2 * x[0] + 4 * x[1])
			return QDEV_FAIL(qdev, EIO, "selftest: sample %d gives %g, %g", s, y[0],
					 y[1]);
	}
	return 0;
}

static int
load_and_check(struct qdev *qdev, struct bench *bench)
{
	struct qdev_program_config config = {
		.engine = qdev->args.engine == QDEV_ENGINE_NULL ? QDEV_ENGINE_NATIVE :
								  qdev->args.engine,
		.qnn = {.isa = qdev_choose_isa(qdev), .precise = qdev->args.precise},
		.socket_id = SOCKET_ID_ANY,
	};
	struct qdev_program *program;
	struct qdev_model *model;
	struct qnn_error error;
	int ret = qdev_program_load(&config, matmul_model, sizeof(matmul_model) - 1, &program,
				    &error);

	if (ret != 0)
		return QDEV_FAIL(qdev, -ret, "selftest: %s", error.text);
	qdev_scratch_pool_init(&bench->pool, 1, SOCKET_ID_ANY);
	model = qdev_model_create(&(struct qdev_model_config){.pool = &bench->pool, .nb_queues = 1},
				  program);
	if (model == NULL)
		return QDEV_FAIL(qdev, ENOMEM, "selftest: out of memory");

	bench->runner.table = &bench->table;
	qdev_store(&bench->table.started[0], program);
	ret = run_and_check(qdev, bench);
	qdev_model_free(model);
	return ret;
}

int
qdev_dev_selftest(struct rte_ml_dev *dev)
{
	struct bench *bench = calloc(1, sizeof(*bench));
	int ret;

	if (bench == NULL)
		return QDEV_FAIL(qdev_of(dev), ENOMEM, "selftest: out of memory");
	ret = load_and_check(qdev_of(dev), bench);
	free(bench);
	return ret;
}
