/* SPDX-License-Identifier: BSD-3-Clause */

/* How an op fails, and how the failure is named. */

#ifndef QDEV_ERROR_H
#define QDEV_ERROR_H

#include <rte_mldev.h>

#include "rte_pmd_qdev.h"

#define QDEV_NB_ERRORS (RTE_PMD_QDEV_ERROR_BAD_IOVA + 1)

static inline void
qdev_op_fail(struct rte_ml_op *op, enum rte_pmd_qdev_error error)
{
	op->status = RTE_ML_OP_STATUS_ERROR;
	op->impl_opaque = error;
}

static inline enum rte_pmd_qdev_error
qdev_op_error(const struct rte_ml_op *op)
{
	if (op->status != RTE_ML_OP_STATUS_ERROR || op->impl_opaque >= QDEV_NB_ERRORS)
		return RTE_PMD_QDEV_ERROR_NONE;
	return (enum rte_pmd_qdev_error)op->impl_opaque;
}

/* The name of the xstat that counts an error. */
const char *qdev_error_xstat(enum rte_pmd_qdev_error error);

const char *qdev_error_text(enum rte_pmd_qdev_error error);

#endif /* QDEV_ERROR_H */
