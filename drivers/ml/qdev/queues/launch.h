/* SPDX-License-Identifier: BSD-3-Clause */

/* Where workers run: on the application's service cores if it has any, else on threads. */

#ifndef QDEV_LAUNCH_H
#define QDEV_LAUNCH_H

struct qdev;

/* Returns 0, or a negative errno with no worker left running. */
int qdev_workers_launch(struct qdev *qdev);

/* Returns once no worker runs. Ops that none has claimed stay posted. */
void qdev_workers_halt(struct qdev *qdev);

#endif /* QDEV_LAUNCH_H */
