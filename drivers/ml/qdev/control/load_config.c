/* SPDX-License-Identifier: BSD-3-Clause */

/* How a device has its models loaded: with its arguments, and with the vectors that it may use. */

#include <errno.h>

#include <rte_vect.h>

#include "control/control.h"

static bool is_eal_bitwidth_forced;

/*
 * EAL shows that its command line has forced the width only by refusing to set one. Asking for the
 * width that it has already changes nothing.
 */
static void
ask_whether_forced(void)
{
	is_eal_bitwidth_forced =
		rte_vect_set_max_simd_bitwidth(rte_vect_get_max_simd_bitwidth()) == -EPERM;
}

/*
 * EAL's default on x86 is 256 bits for the sake of old CPUs, so the CPU may overrule it. Any other
 * width has been chosen by the user or the application, and is obeyed.
 */
static unsigned int
allowed_bitwidth(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	unsigned int eal = rte_vect_get_max_simd_bitwidth(), cpu = simd_isa_default_bitwidth();

	if (eal != RTE_VECT_DEFAULT_SIMD_BITWIDTH || cpu <= eal)
		return eal;
	pthread_once(&once, ask_whether_forced);
	return is_eal_bitwidth_forced ? eal : cpu;
}

enum simd_isa
qdev_choose_isa(struct qdev *qdev)
{
	unsigned int bitwidth = allowed_bitwidth(), cap = qdev_args_simd_bits(&qdev->args);
	enum simd_isa isa = simd_isa_best(RTE_MIN(bitwidth, cap)), before;

	pthread_rwlock_wrlock(&qdev->query_lock);
	before = qdev->isa;
	qdev->isa = isa;
	pthread_rwlock_unlock(&qdev->query_lock);
	if (isa != before)
		QDEV_LOG(INFO, qdev, "device %d uses %s kernels", qdev->id, simd_isa_name(isa));
	return isa;
}

int
qdev_load_program(struct qdev *qdev, const void *file, size_t size, struct qdev_program **program,
		  struct qnn_error *error)
{
	const struct qdev_dim_list *given = &qdev->args.dim;
	struct qnn_dim dims[RTE_DIM(given->dims)];
	struct qdev_program_config config = {
		.engine = qdev->args.engine,
		.qnn.isa = qdev_choose_isa(qdev),
		.qnn.precise = qdev->args.precise,
		.qnn.dims = dims,
		.qnn.nb_dims = given->count,
		.socket_id = qdev_load(&qdev->socket_id),
		.qnn.describes_steps = qdev->args.layer_stats,
	};

	for (uint32_t i = 0; i < given->count; i++)
		dims[i] = (struct qnn_dim){given->dims[i].name, given->dims[i].size};
	return qdev_program_load(&config, file, size, program, error);
}
