/* SPDX-License-Identifier: BSD-3-Clause */

/* What the driver's tests share: EAL, one device at a time, its log, models and requests. */

#ifndef FIXTURE_H
#define FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <string.h>

#include <rte_mldev.h>

#include "rte_pmd_qdev.h"

#define DEV 0
#define DEV_NAME "ml_qdev0"
#define NB_MODELS 4
#define NB_QUEUES 2
#define NB_DESC 512
#define UNTOUCHED (-12345.0f)

#define assert_ok(call) assert_int_equal(call, 0)
#define assert_logged(text) assert_contains(log_text(), text)
#define assert_contains(text, part) \
	do { \
		if (strstr(text, part) == NULL) \
			fail_msg("no \"%s\" in:\n%s", part, text); \
	} while (0)

/* A test that leaves no device behind, and one that is given the device's arguments. */
#define DEVICE_TEST(test) cmocka_unit_test_teardown(test, device_teardown)
#define DEVICE_TEST_WITH(test, args) \
	{ \
#test " " args, test, NULL, device_teardown, (void *)(args) \
	}

/* An array of one list of one segment. */
#define SEG(data, size) \
	(&(struct rte_ml_buff_seg *){&(struct rte_ml_buff_seg){.addr = (data), .length = (size)}})

/* An op of one sample for affine.onnx or retrained.onnx, with its buffers. */
struct request {
	struct rte_ml_op op;
	struct rte_ml_buff_seg in, out, *in_list, *out_list;
	alignas(128) float x[4];
	alignas(128) float y[3];
};

/* A buffer cut into a chain of segments, each in a heap block of just its size. */
struct chain {
	struct rte_ml_buff_seg *first;
	struct rte_ml_buff_seg segs[80];
};

/* One more option for EAL, if it is set before fixture_run(). */
extern const char *fixture_eal_option;

/* Starts EAL and runs the tests. Returns the exit status. */
int fixture_run(const struct CMUnitTest *tests, size_t count, bool has_telemetry);

/* What has been logged since the last log_clear(). */
const char *log_text(void);
void log_clear(void);

/* Seeded: every run gives the same sequence. */
uint32_t random_below(uint32_t limit);

/* A file of models/, kept until the program ends. */
struct rte_ml_model_params model_file(const char *name);

void device_probe(const char *args);
void device_configure(uint32_t nb_desc, rte_ml_dev_stop_flush_t flush);
int device_teardown(void **state);

/* Loads and starts a model. */
uint16_t model_add(const char *name);

/* Both clear the log and return the call's result. The second replaces model 0. */
int try_load(const char *name);
int try_replace(const char *name);

struct rte_ml_model_info model_info(uint16_t model_id);

/* Probes, configures and starts the device, and adds a model with id 0. */
void device_open(const char *args, const char *model);

uint64_t xstat(const char *name);

/* The result is valid until the next call. */
const char *dump_text(void);

/* In DPDK's memory, for model 0, each with an input of its own. Valid until the test ends. */
struct request *requests_create(uint32_t count);
void request_init(struct request *request, uint16_t model_id, uint32_t number);

/* Whether y is the result for x. Gain is 1 for affine.onnx and 2 for retrained.onnx. */
bool is_affine_of(const float *x, const float *y, int gain);

uint16_t enqueue(uint16_t qp_id, struct request *requests, uint16_t count);

/* Waits for these requests to come back, in order. */
void collect(uint16_t qp_id, struct request *requests, uint16_t count);

/* Sends them as one burst on queue pair 0 and collects them. */
void run(struct request *requests, uint16_t count);

/* Runs one op of model 0 on queue pair 0 and returns its error code. */
uint64_t run_op(struct rte_ml_buff_seg **input, struct rte_ml_buff_seg **output,
		uint16_t nb_batches);

void assert_result(const struct request *request, int gain);
uint64_t errcode_of(struct rte_ml_op *op);

/* Cuts at random, with empty segments too. chain_join() reads the chain back and frees it. */
void chain_cut(struct chain *chain, const void *data, uint32_t size, uint32_t nb_segments);
void chain_join(struct chain *chain, void *data);

/* Installs a seccomp filter, for good, on this thread and its children; or skips the test. */
void refuse_membarrier(void);

/* Defines what a call linked with --wrap does. It can reach the real one as __real_NAME(). */
#define WRAP(type, name, parameters, result) \
	type __real_##name parameters; \
	type __wrap_##name parameters; \
	type __wrap_##name parameters \
	{ \
		return result; \
	}

#endif /* FIXTURE_H */
