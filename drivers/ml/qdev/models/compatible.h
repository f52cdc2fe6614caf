/* SPDX-License-Identifier: BSD-3-Clause */

/* Whether a new program can take the place of a loaded one without misleading the application. */

#ifndef QDEV_COMPATIBLE_H
#define QDEV_COMPATIBLE_H

#include "models/program.h"

/* Both return 0, or -EINVAL with a message that names the difference. */

/* For a stopped model: the application's buffers must still fit. */
int qdev_check_same_shapes(const struct qdev_program *old, const struct qdev_program *new,
			   struct qnn_error *error);

/* For a model under traffic: each byte in those buffers must also keep its meaning. */
int qdev_check_same_meaning(const struct qdev_program *old, const struct qdev_program *new,
			    struct qnn_error *error);

#endif /* QDEV_COMPATIBLE_H */
