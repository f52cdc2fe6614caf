/* SPDX-License-Identifier: BSD-3-Clause */

/* A real inference on a private model, so the test works in any state and disturbs nothing. */

#include <errno.h>
#include <stdlib.h>

#include "control/control.h"

/* More than one batch, and a part of another. */
#define NB_SAMPLES (QNN_MAX_BATCH + 3)

/* An ONNX file of y = x * [[1, 2], [3, 4]], one protobuf field on each line. */
static const char matmul_model[] =
	"\x08\x07"						 /* ir_version 7 */
	"\x42\x02\x10\x0d"					 /* opset_import 13 */
	"\x3a\x5d"						 /* graph, of 93 bytes: */
	"\x12\x01t"						 /* name */
	"\x0a\x11\x0a\x01x\x0a\x01w\x12\x01y\x22\x06MatMul"	 /* node */
	"\x2a\x1b\x08\x02\x08\x02\x10\x01\x42\x01w"		 /* initializer, float[2, 2]: */
	"\x4a\x10\0\0\x80\x3f\0\0\0\x40\0\0\x40\x40\0\0\x80\x40" /* raw_data */
	"\x5a\x13\x0a\x01x\x12\x0e\x0a\x0c\x08\x01\x12\x08\x0a\x02\x08\x01\x0a\x02"
	"\x08\x02" /* input
		    */
	"\x62\x13\x0a\x01y\x12\x0e\x0a\x0c\x08\x01\x12\x08\x0a\x02\x08\x01\x0a\x02"
	"\x08\x02"; /* output
		     */

struct bench {
	struct qdev_runner runner;
	struct qdev_model_table table;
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

int
qdev_dev_selftest(struct rte_ml_dev *dev)
{
	struct qdev *qdev = qdev_of(dev);
	struct qdev_model_config config = {
		.engine = qdev->args.engine == QDEV_ENGINE_NULL ? QDEV_ENGINE_NATIVE :
								  qdev->args.engine,
		.qnn = {.isa = qdev->isa, .precise = qdev->args.precise},
		.nb_lanes = 1,
		.nb_tallies = 1,
	};
	struct qdev_model *model;
	struct qnn_error error;
	struct bench *bench;
	int ret =
		qdev_model_create(&config, matmul_model, sizeof(matmul_model) - 1, &model, &error);

	if (ret != 0)
		return QDEV_FAIL(qdev, -ret, "selftest: %s", error.text);

	bench = calloc(1, sizeof(*bench));
	if (bench != NULL) {
		bench->runner.table = &bench->table;
		qdev_store(&bench->table.started[0], model);
		ret = run_and_check(qdev, bench);
	} else {
		ret = QDEV_FAIL(qdev, ENOMEM, "selftest: out of memory");
	}
	free(bench);
	qdev_model_free(model);
	return ret;
}
