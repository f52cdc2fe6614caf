/* SPDX-License-Identifier: BSD-3-Clause */

/* Linked beside an application, makes it need qdev's installed headers and libraries. */

#include <qdev_io.h>
#include <rte_pmd_qdev.h>

typeof(qdev_io_float32_to_int8) *const conversion_function = qdev_io_float32_to_int8;
typeof(rte_pmd_qdev_hold) *const driver_function = rte_pmd_qdev_hold;
