/* SPDX-License-Identifier: BSD-3-Clause */

/* Starts EAL for the driver's tests, and sets up their devices, models and requests. */

#include <ftw.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <rte_bus_vdev.h>
#include <rte_cycles.h>
#include <rte_eal.h>
#include <rte_malloc.h>

#include "fixture.h"

#define PATIENCE_S 30

const char *fixture_eal_option;

static char log_buffer[16384];
static FILE *log_file;
static struct request *live_requests;

static int
remove_entry(const char *path, const struct stat *stat __rte_unused, int kind __rte_unused,
	     struct FTW *position __rte_unused)
{
	return remove(path);
}

int
fixture_run(const struct CMUnitTest *tests, size_t count, bool has_telemetry)
{
	char runtime[] = "/tmp/qdev-XXXXXX", lcores[64];
	char *argv[] = {"test",
			"--no-huge",
			"-m64",
			"--no-pci",
			"--no-shconf",
			lcores,
			has_telemetry ? "--telemetry" : "--no-telemetry",
			(char *)fixture_eal_option,
			NULL};
	rte_cpuset_t cpus;
	int first = 0, last = CPU_SETSIZE - 1, nb_failed;

	/* Two lcores that float over two of our CPUs, or share the only one. */
	sched_getaffinity(0, sizeof(cpus), &cpus);
	while (!CPU_ISSET(first, &cpus))
		first++;
	while (!CPU_ISSET(last, &cpus) || (last >= RTE_MAX_LCORE && last > first))
		last--;
	snprintf(lcores, sizeof(lcores), "--lcores=(0,1)@(%d,%d)", first, last);
	if (mkdtemp(runtime) == NULL || setenv("RUNTIME_DIRECTORY", runtime, 1) != 0 ||
	    rte_eal_init(RTE_DIM(argv) - (fixture_eal_option != NULL ? 1 : 2), argv) < 0)
		return EXIT_FAILURE;

	log_file = fmemopen(log_buffer, sizeof(log_buffer) - 1, "w");
	rte_openlog_stream(log_file);
	nb_failed = _cmocka_run_group_tests("driver", tests, count, NULL, NULL);
	rte_openlog_stream(NULL);
	fclose(log_file);
	nb_failed += rte_eal_cleanup() != 0;
	nftw(runtime, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	return nb_failed != 0;
}

const char *
log_text(void)
{
	fflush(log_file);
	log_buffer[ftell(log_file)] = '\0';
	return log_buffer;
}

void
log_clear(void)
{
	rewind(log_file);
}

uint32_t
random_below(uint32_t limit)
{
	static unsigned short state[3] = {1, 2, 3};

	return nrand48(state) % limit;
}

struct rte_ml_model_params
model_file(const char *name)
{
	static struct {
		const char *name;
		char data[72 * 1024];
		size_t size;
	} files[32], *entry;
	char path[PATH_MAX];
	FILE *file;

	for (entry = files; entry->name != NULL; entry++)
		if (strcmp(entry->name, name) == 0)
			return (struct rte_ml_model_params){entry->data, entry->size};

	snprintf(path, sizeof(path), "%s/%s", MODELS_DIR, name);
	file = fopen(path, "rb");
	assert_non_null(file);
	entry->name = name;
	entry->size = fread(entry->data, 1, sizeof(entry->data), file);
	assert_true(feof(file));
	fclose(file);
	return (struct rte_ml_model_params){entry->data, entry->size};
}

void
device_probe(const char *args)
{
	log_clear();
	if (rte_vdev_init(DEV_NAME, args) != 0)
		fail_msg("%s", log_text());
}

void
device_configure(uint32_t nb_desc, rte_ml_dev_stop_flush_t flush)
{
	struct rte_ml_dev_config config = {.nb_models = NB_MODELS, .nb_queue_pairs = NB_QUEUES};
	struct rte_ml_dev_qp_conf conf = {.nb_desc = nb_desc, .cb = flush};

	assert_ok(rte_ml_dev_configure(DEV, &config));
	for (uint16_t i = 0; i < NB_QUEUES; i++)
		assert_ok(rte_ml_dev_queue_pair_setup(DEV, i, &conf, SOCKET_ID_ANY));
}

int
device_teardown(void **state __rte_unused)
{
	rte_vdev_uninit(DEV_NAME);
	rte_free(live_requests);
	live_requests = NULL;
	return rte_ml_dev_count();
}

uint16_t
model_add(const char *name)
{
	struct rte_ml_model_params params = model_file(name);
	uint16_t id;

	if (rte_ml_model_load(DEV, &params, &id) != 0)
		fail_msg("%s", log_text());
	assert_ok(rte_ml_model_start(DEV, id));
	return id;
}

void
device_open(const char *args, const char *model)
{
	device_probe(args);
	device_configure(NB_DESC, NULL);
	assert_ok(rte_ml_dev_start(DEV));
	assert_int_equal(model_add(model), 0);
}

uint64_t
xstat(const char *name)
{
	uint64_t value = 0;

	if (rte_ml_dev_xstats_by_name_get(DEV, name, NULL, &value) != 0)
		fail_msg("no xstat %s", name);
	return value;
}

const char *
dump_text(void)
{
	static char text[65536];
	FILE *file = fmemopen(text, sizeof(text) - 1, "w");

	assert_ok(rte_ml_dev_dump(DEV, file));
	fclose(file);
	return text;
}

static rte_iova_t
iova_of(const void *data)
{
	return rte_eal_iova_mode() == RTE_IOVA_VA ? (uintptr_t)data : rte_mem_virt2iova(data);
}

void
request_init(struct request *request, uint16_t model_id, uint32_t number)
{
	request->op = (struct rte_ml_op){
		.model_id = model_id,
		.nb_batches = 1,
		.input = &request->in_list,
		.output = &request->out_list,
		.status = RTE_ML_OP_STATUS_NOT_PROCESSED,
	};
	request->in = (struct rte_ml_buff_seg){.addr = request->x, .length = sizeof(request->x)};
	request->out = (struct rte_ml_buff_seg){.addr = request->y, .length = sizeof(request->y)};
	request->in.iova_addr = iova_of(request->x);
	request->out.iova_addr = iova_of(request->y);
	request->in_list = &request->in;
	request->out_list = &request->out;
	for (int i = 0; i < 4; i++)
		request->x[i] = number >> 8 * i & 0xff;
	for (int j = 0; j < 3; j++)
		request->y[j] = UNTOUCHED;
}

struct request *
requests_create(uint32_t count)
{
	rte_free(live_requests);
	live_requests = rte_calloc(NULL, count, sizeof(*live_requests), alignof(struct request));
	assert_non_null(live_requests);
	for (uint32_t i = 0; i < count; i++)
		request_init(&live_requests[i], 0, i + 1);
	return live_requests;
}

bool
is_affine_of(const float *x, const float *y, int gain)
{
	float sum = x[0] + 2 * x[1] + 3 * x[2] + 4 * x[3];

	for (int j = 0; j < 3; j++)
		if (y[j] != gain * sum * (j + 1) + j)
			return false;
	return true;
}

uint16_t
enqueue(uint16_t qp_id, struct request *requests, uint16_t count)
{
	struct rte_ml_op *ops[NB_DESC];

	for (uint16_t i = 0; i < count; i++)
		ops[i] = &requests[i].op;
	return rte_ml_enqueue_burst(DEV, qp_id, ops, count);
}

void
collect(uint16_t qp_id, struct request *requests, uint16_t count)
{
	uint64_t deadline = rte_get_timer_cycles() + PATIENCE_S * rte_get_timer_hz();
	struct rte_ml_op *ops[NB_DESC];

	for (uint16_t got = 0; got < count;) {
		got += rte_ml_dequeue_burst(DEV, qp_id, ops + got, count - got);
		assert_true(rte_get_timer_cycles() < deadline);
		if (got < count)
			rte_delay_us_sleep(10);
	}
	for (uint16_t i = 0; i < count; i++)
		assert_ptr_equal(ops[i], &requests[i].op);
}

void
run(struct request *requests, uint16_t count)
{
	assert_int_equal(enqueue(0, requests, count), count);
	collect(0, requests, count);
}

uint64_t
run_op(struct rte_ml_buff_seg **input, struct rte_ml_buff_seg **output, uint16_t nb_batches)
{
	struct request request;

	request_init(&request, 0, 0);
	request.op.input = input;
	request.op.output = output;
	request.op.nb_batches = nb_batches;
	run(&request, 1);
	return errcode_of(&request.op);
}

void
assert_result(const struct request *request, int gain)
{
	assert_int_equal(request->op.status, RTE_ML_OP_STATUS_SUCCESS);
	assert_true(is_affine_of(request->x, request->y, gain));
}

uint64_t
errcode_of(struct rte_ml_op *op)
{
	struct rte_ml_op_error error;

	assert_ok(rte_ml_op_error_get(DEV, op, &error));
	assert_int_equal(op->status,
			 error.errcode != 0 ? RTE_ML_OP_STATUS_ERROR : RTE_ML_OP_STATUS_SUCCESS);
	return error.errcode;
}

void
chain_cut(struct chain *chain, const void *data, uint32_t size, uint32_t nb_segments)
{
	uint32_t done = 0;

	chain->first = chain->segs;
	for (uint32_t i = 0; i < nb_segments; i++) {
		uint32_t left = nb_segments - i, rest = size - done;
		uint32_t length =
			left == 1 ? rest : random_below(RTE_MIN(rest, 2 * rest / left + 1) + 1);

		chain->segs[i] = (struct rte_ml_buff_seg){
			.addr = length != 0 ?
					memcpy(malloc(length), (const char *)data + done, length) :
					NULL,
			.length = length,
			.next = left > 1 ? &chain->segs[i + 1] : NULL,
		};
		done += length;
	}
}

void
chain_join(struct chain *chain, void *data)
{
	for (const struct rte_ml_buff_seg *seg = chain->first; seg != NULL; seg = seg->next) {
		if (seg->length != 0)
			data = mempcpy(data, seg->addr, seg->length);
		free(seg->addr);
	}
}

void
refuse_membarrier(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		  &(struct sock_fprog){RTE_DIM(filter), filter}) != 0) {
		print_message("this system has no seccomp filters\n");
		skip();
	}
}

int
try_load(const char *name)
{
	struct rte_ml_model_params file = model_file(name);
	uint16_t id;

	log_clear();
	return rte_ml_model_load(DEV, &file, &id);
}

int
try_replace(const char *name)
{
	struct rte_ml_model_params file = model_file(name);

	log_clear();
	return rte_pmd_qdev_model_replace(DEV, 0, file.addr, file.size);
}

struct rte_ml_model_info
model_info(uint16_t model_id)
{
	struct rte_ml_model_info info;

	assert_ok(rte_ml_model_info_get(DEV, model_id, &info));
	return info;
}
