/* SPDX-License-Identifier: BSD-3-Clause */

/* The steps between the caller's buffers and scratch. */

#ifndef QNN_PLAN_PORTS_H
#define QNN_PLAN_PORTS_H

#include "ops/builder.h"

void qnn_pack_input(struct qnn_builder *builder, uint32_t port);

void qnn_pack_output(struct qnn_builder *builder, uint32_t port);

#endif /* QNN_PLAN_PORTS_H */
